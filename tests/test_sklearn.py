import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import PENGUINS

from fcakit.sklearn import FindingsClassifier, PatternFeatures


@parametrize_with_checks([FindingsClassifier(), PatternFeatures(), PatternFeatures("concepts")])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        ([FindingsClassifier()], {"findingsclassifier__top": [3, 10]}),
        (
            [PatternFeatures(), LogisticRegression()],
            {"patternfeatures__patterns": ["findings", "concepts"]},
        ),
    ],
)
def test_raw_frames_in_a_grid_search(steps, grid):
    rows = pd.read_csv(PENGUINS).sample(frac=1, random_state=0)
    species = rows.pop("species")
    search = GridSearchCV(make_pipeline(*steps), grid, cv=3, error_score="raise").fit(rows, species)
    assert search.best_score_ > 0.9


def test_features_have_names():
    rows = pd.read_csv(PENGUINS).dropna(subset="body_mass_g")
    features = (
        PatternFeatures()
        .set_output(transform="pandas")
        .fit_transform(rows, rows.pop("body_mass_g"))
    )
    assert features["species=Gentoo"].tolist() == (rows["species"] == "Gentoo").tolist()
