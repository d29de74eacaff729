"""The scales that a user can ask for."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fcakit.errors import InputError

KINDS = (
    "nominal",
    "ordinal",
    "interordinal",
    "intervals",
    "bins",
    "boolean",
    "positive",
    "split",
    "labels",
    "ignore",
)
DEFAULT_BINS = 3


@dataclass(frozen=True)
class Scale:
    """How a column is to become attributes. `bins`, `nominal`, `ordinal` and the like make one.

    Wherever a scale is asked for, the command's spelling does too, such as "cuts:18,65".

    Attributes
    ----------
    kind, values, count
        Its name; its cut points, or categories in their order; its number of bins.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.bins(4).kind
    'bins'
    """

    kind: str
    values: tuple[Any, ...] | None = None
    count: int = DEFAULT_BINS

    @classmethod
    def _of(cls, text: "Scale | str") -> "Scale":
        """From the command line's form: `nominal`, `bins:4`, `cuts:18,65`, `ordinal:low,mid,high`."""
        if isinstance(text, Scale):
            return text
        kind, _, rest = str(text).strip().partition(":")
        kind = kind.lower()
        if kind == "split":
            return split(str(text).partition(":")[2] or ";")
        values = tuple(value.strip() for value in rest.split(",") if value.strip())
        if kind == "intervals" and (not values or rest.strip().isdecimal()):
            return intervals(int(rest) if values else None)
        if kind == "bins" and rest.strip().isdecimal():
            return bins(int(rest))
        if kind in ("bins", "cuts") and values:
            return bins(values)
        if kind not in KINDS or (values and not kind.endswith("ordinal")):
            raise InputError(
                f"{text!r} is not a scale. "
                f"Use {', '.join(KINDS)}, bins:N, cuts:A,B or ordinal:A,B,C."
            )
        return cls(kind, values or None)


def nominal() -> Scale:
    """One attribute for each value: `colour=red`.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": [1, 2]})
    >>> fca.Context.from_table(table, {"size": fca.nominal()}).attributes
    ('size=1', 'size=2')
    """
    return Scale("nominal")


def ordinal(values: Iterable[Any] | None = None) -> Scale:
    """An attribute `size>=v` for each value.

    Parameters
    ----------
    values
        The thresholds, in place of all values. Text needs its values here, in rising order.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": ["S", "L"]})
    >>> fca.Context.from_table(table, {"size": fca.ordinal(["S", "M", "L"])}).attributes
    ('size>=S', 'size>=M', 'size>=L')
    """
    return Scale("ordinal", None if values is None else tuple(values))


def interordinal(values: Iterable[Any] | None = None) -> Scale:
    """Like `ordinal`, with both `size<=v` and `size>=v`, so that intents are intervals.

    Parameters
    ----------
    values
        The thresholds, in place of all values. Text needs its values here, in rising order.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": [1, 2]})
    >>> fca.Context.from_table(table, {"size": fca.interordinal()}).attributes
    ('size<=1', 'size<=2', 'size>=1', 'size>=2')
    """
    return Scale("interordinal", None if values is None else tuple(values))


def intervals(quantiles: int | None = None) -> Scale:
    """For interval patterns: a column of numbers or dates, with bounds on both sides.

    Parameters
    ----------
    quantiles
        If the column has more values than this, it is cut at the ends of so many equal parts. By
        default it is cut at every value.

    Returns
    -------
    Scale
        Bounds on one column are shown as one, such as `2<=x<=5`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> ctx = fca.Context.from_table(pl.DataFrame({"x": [2, 3, 5, 9]}), {"x": fca.intervals()})
    >>> print(ctx.concept(objects=["0", "2"]))
    2<=x<=5: 3 objects
    """
    if quantiles is not None and (not isinstance(quantiles, numbers.Integral) or quantiles < 1):
        raise InputError(f"Give a number of quantiles from 1, or none; not {quantiles!r}.")
    return Scale("intervals", count=int(quantiles or 0))


def bins(bins: int | Iterable[Any] = DEFAULT_BINS) -> Scale:
    """An attribute for each of some ranges, each of which holds its lower end.

    Parameters
    ----------
    bins
        How many, of about equal frequency; or the cut points between them.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": [1, 9]})
    >>> fca.Context.from_table(table, {"size": fca.bins([3, 5])}).attributes
    ('size<3', '3<=size<5', 'size>=5')
    """
    if isinstance(bins, Iterable) and not isinstance(bins, str):
        return Scale("bins", tuple(bins))
    if not isinstance(bins, numbers.Integral) or not 2 <= int(bins) <= 10_000:
        raise InputError(
            f"Give a number of bins from 2 to 10,000, or a list of cut points; not {bins!r}."
        )
    return Scale("bins", count=int(bins))


def boolean() -> Scale:
    """One attribute, named as the column, that the true rows have.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": ["y", "n"]})
    >>> fca.Context.from_table(table, {"size": fca.boolean()}).extent("size")
    ('0',)
    """
    return Scale("boolean")


def positive() -> Scale:
    """For quantities: one attribute, named as the column, that the rows above 0 have.

    Returns
    -------
    Scale
        An empty cell counts as 0.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> fca.Context.from_table(pl.DataFrame({"tea": [2, 0]}), {"*": fca.positive()}).extent("tea")
    ('0',)
    """
    return Scale("positive")


def split(separator: str = ";") -> Scale:
    """For cells that list several answers: an attribute `drinks=tea` for each.

    Parameters
    ----------
    separator
        What stands between the answers.

    Returns
    -------
    Scale
        An empty cell lists none.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> meals = pl.DataFrame({"eats": ["jam;rye", "jam"]})
    >>> fca.Context.from_table(meals, {"eats": fca.split(";")}).attributes
    ('eats=jam', 'eats=rye')
    """
    if not isinstance(separator, str) or not separator:
        raise InputError(f"Give the text between the answers, such as ';'; not {separator!r}.")
    return Scale("split", (separator,))


def labels() -> Scale:
    """Use the column as the objects' names.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": [7, 9]})
    >>> fca.Context.from_table(table, {"size": fca.labels()}).objects
    ('7', '9')
    """
    return Scale("labels")


def ignore() -> Scale:
    """Leave the column out.

    Returns
    -------
    Scale
        For `scales`.

    Examples
    --------
    >>> import polars as pl
    >>> import fcakit as fca
    >>> table = pl.DataFrame({"size": [1, 2]})
    >>> fca.Context.from_table(table, {"size": fca.ignore()}).attributes
    ()
    """
    return Scale("ignore")
