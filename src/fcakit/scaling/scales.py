"""The scales that a user can ask for."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fcakit.errors import InputError

KINDS = ("nominal", "ordinal", "interordinal", "bins", "boolean", "labels", "ignore")
DEFAULT_BINS = 3


@dataclass(frozen=True)
class Scale:
    kind: str
    values: tuple[Any, ...] | None = None  # cut points, or categories in their order
    count: int = DEFAULT_BINS

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """From the command line's form: `nominal`, `bins:4`, `cuts:18,65`, `ordinal:low,mid,high`."""
        kind, _, rest = text.strip().partition(":")
        kind = kind.lower()
        values = tuple(value.strip() for value in rest.split(",") if value.strip())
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
    """One attribute for each value: `colour=red`."""
    return Scale("nominal")


def ordinal(values: Iterable[Any] | None = None) -> Scale:
    """`size>=v` for each value, or for those given; text needs its values, in rising order."""
    return Scale("ordinal", None if values is None else tuple(values))


def interordinal(values: Iterable[Any] | None = None) -> Scale:
    """Like `ordinal`, with both `size<=v` and `size>=v`, so that intents are intervals."""
    return Scale("interordinal", None if values is None else tuple(values))


def bins(bins: int | Iterable[Any] = DEFAULT_BINS) -> Scale:
    """So many bins of about equal frequency, or bins between cut points; each holds its lower end."""
    if isinstance(bins, Iterable) and not isinstance(bins, str):
        return Scale("bins", tuple(bins))
    if not isinstance(bins, numbers.Integral) or not 2 <= int(bins) <= 10_000:
        raise InputError(
            f"Give a number of bins from 2 to 10,000, or a list of cut points; not {bins!r}."
        )
    return Scale("bins", count=int(bins))


def boolean() -> Scale:
    """One attribute, named as the column, that the true rows have."""
    return Scale("boolean")


def labels() -> Scale:
    """Use the column as the objects' names."""
    return Scale("labels")


def ignore() -> Scale:
    return Scale("ignore")
