"""Findings and stable concepts as scikit-learn estimators, on raw frames with text and missing values."""

import dataclasses
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fcakit.context import Context
from fcakit.discovery.targeted import about_target
from fcakit.engine.checks import one_of, whole_number
from fcakit.errors import optional
from fcakit.results.findings import Findings
from fcakit.scaling.frames import as_polars

optional("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.utils import check_consistent_length, column_or_1d, multiclass, validation  # noqa: E402

__all__ = ["FindingsClassifier", "PatternFeatures"]

MOST_CLASSES = 20
Patterns = Literal["findings", "concepts"]


class _OnRawFrames(BaseEstimator):  # type: ignore[misc]
    top: int
    max_premise: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _frame(self, X: Any, *, reset: bool) -> pl.DataFrame:
        if hasattr(X, "columns") and min(X.shape):
            validation.validate_data(self, X, reset=reset, skip_check_array=True)
            frame = as_polars(X)[0]
        else:
            cells = validation.validate_data(
                self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan"
            )
            frame = pl.DataFrame(
                {
                    str(n): pl.Series(column.tolist(), strict=False)
                    for n, column in enumerate(cells.T)
                }
            )
        frame.columns = list(
            getattr(self, "feature_names_in_", [f"x{n}" for n in range(frame.width)])
        )
        return frame

    def _findings(self, frame: pl.DataFrame, y: NDArray[Any], *, is_numeric: bool) -> Findings:
        """A column that restates the target is kept, as it is what predicts best."""
        target = "y"
        while target in frame.columns:
            target += "_"
        values = pl.Series(target, y.astype(float) if is_numeric else list(map(str, y)))
        context = Context.from_table(
            frame.with_columns(values), {target: "ordinal:0" if is_numeric else "nominal"}
        )
        top, size = (
            whole_number("top", self.top, 1),
            whole_number("max_premise", self.max_premise, 1),
        )
        return about_target(context._origin, target, top or 10, size or 3, sets_aside=False)


class FindingsClassifier(ClassifierMixin, _OnRawFrames):  # type: ignore[misc]
    """The small model behind the findings: a logistic regression on them and their conditions.

    Parameters
    ----------
    top, max_premise
        As for `Context.findings`.

    Attributes
    ----------
    findings_
        The `Findings` about `y`.
    classes_
        The values of `y`.

    Examples
    --------
    >>> import polars as pl
    >>> from fcakit.sklearn import FindingsClassifier
    >>> people = pl.DataFrame({"age": range(100)})
    >>> model = FindingsClassifier().fit(people, people["age"] >= 60)
    >>> print(model.findings_[0])
    age>=60 → y=True: 100.0% of 40 rows (40.0% overall)
    """

    def __init__(self, top: int = 10, max_premise: int = 3) -> None:
        self.top, self.max_premise = top, max_premise

    def fit(self, X: Any, y: Any) -> Self:
        """Find the findings about the classes `y` of the rows `X`, and weigh them."""
        frame, y = self._frame(X, reset=True), _target(y)
        check_consistent_length(frame, y)
        multiclass.check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        self.findings_ = self._findings(frame, y, is_numeric=False)
        self.model_ = LogisticRegression(max_iter=1000).fit(self._features(frame), places)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row of `X`, the chance of each of `classes_`."""
        validation.check_is_fitted(self)
        return np.asarray(self.model_.predict_proba(self._features(self._frame(X, reset=False))))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row of `X`."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _features(self, frame: pl.DataFrame) -> NDArray[np.float64]:
        if not self.findings_:
            return np.zeros((len(frame), 1))
        premises = [frozenset(each.premise) for each in self.findings_]
        terms = dict.fromkeys(
            [*premises, *(frozenset([name]) for each in self.findings_ for name in each.premise)]
        )
        parts = [dataclasses.replace(self.findings_[0], premise=tuple(term)) for term in terms]
        return Findings(self.findings_._origin, parts).matches(frame).astype(float)


class PatternFeatures(TransformerMixin, _OnRawFrames):  # type: ignore[misc]
    """Turns rows into one column of 0 and 1 for each finding, or for each of the most stable concepts.

    Parameters
    ----------
    patterns
        "findings" are about `y`, if `fit` is given one.
    top
        The most columns.
    max_premise
        The most conditions in a finding.

    Attributes
    ----------
    patterns_
        The `Findings` or the `Concepts`.

    Examples
    --------
    >>> import polars as pl
    >>> from fcakit.sklearn import PatternFeatures
    >>> people = pl.DataFrame({"age": range(100)})
    >>> PatternFeatures().fit(people, people["age"] >= 60).get_feature_names_out()
    array(['age>=60'], dtype=object)
    """

    def __init__(
        self, patterns: Patterns = "findings", top: int = 10, max_premise: int = 3
    ) -> None:
        self.patterns, self.top, self.max_premise = patterns, top, max_premise

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the patterns in the rows `X`. A `y` of many numbers is explained by its means."""
        frame = self._frame(X, reset=True)
        self.patterns_: Any
        if one_of("patterns", self.patterns, Patterns) == "concepts":
            stable = Context.from_table(frame).most_stable(self.top + 1)
            self.patterns_ = stable[stable.counts < len(frame)][: self.top]
        elif y is None:
            self.patterns_ = Context.from_table(frame).findings(
                top=self.top, max_premise=self.max_premise
            )
        else:
            check_consistent_length(frame, y := _target(y))
            is_numeric = y.dtype.kind in "iuf" and len(np.unique(y)) > MOST_CLASSES
            self.patterns_ = self._findings(frame, y, is_numeric=is_numeric)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """For each row of `X`, 1 for each pattern that it has."""
        validation.check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return (
            np.asarray(self.patterns_.matches(frame), float)
            if self.patterns_
            else np.zeros((len(frame), 0))
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each pattern's conditions, joined by " & ". `input_features` must be those that were fitted."""
        validation.check_is_fitted(self)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise ValueError("input_features should have length equal to the number of features.")
        if input_features is not None and list(input_features) != list(
            getattr(self, "feature_names_in_", input_features)
        ):
            raise ValueError("input_features is not equal to feature_names_in_.")
        names = [
            " & ".join(getattr(each, "intent", None) or each.premise) for each in self.patterns_
        ]
        return np.array(names, object)


def _target(y: Any) -> NDArray[Any]:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    return np.asarray(
        validation.check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
    )
