"""Conditions on the values of a raw table, such as `age>=50`, and the round numbers to cut at."""

import re
from collections.abc import Iterable, Iterator
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.errors import InputError
from fcakit.scaling.fitted import FittedScale, parse_levels
from fcakit.scaling.values import BLANKS, CROSSES, Column, as_texts, as_truths

_TESTS: dict[str, Any] = dict(
    zip((">=", "<=", "!=", ">", "<", "="), (ge, le, ne, gt, lt, eq), strict=True)
)
_TURNED = {"<=": ">=", "<": ">"}
_SIGN = "|".join(_TESTS)


class Condition(NamedTuple):
    column: str
    tests: list[tuple[str, str]]  # a sign and a value

    def rows(self, scale: FittedScale, column: Column, is_strict: bool = True) -> Bools:
        """Those that meet it. One whose value is missing does not."""
        holds = np.ones(len(column.values), bool)
        for sign, text in self.tests:
            values, value = column.values, self._value(text, sign, scale, is_strict)
            if scale.reading == "text" and sign not in ("=", "!="):
                values, value = (
                    values.cast(pl.Enum(scale.levels)).to_physical(),
                    scale.levels.index(text),
                )
            holds &= _TESTS[sign](values, value).fill_null(False).to_numpy()
        return holds[column.codes]

    def _value(self, text: str, sign: str, scale: FittedScale, is_strict: bool) -> object:
        try:
            if scale.reading in ("number", "date"):
                return parse_levels((text,), scale.reading)[0]
            if scale.kind == "boolean" and sign in ("=", "!="):
                return as_truths(pl.Series([text]), CROSSES, BLANKS).drop_nulls()[0]
            if sign in ("=", "!=") and (text in scale.levels or not is_strict):
                return text
            if text in scale.levels and scale.kind.endswith("ordinal"):
                return text
        except (ValueError, IndexError):
            pass
        raise InputError(
            f"Column {self.column!r} cannot be compared by {sign} with {text!r}. It became "
            f"{scale._outcome}."
        )


def parse(name: str, columns: Iterable[str]) -> Condition | None:
    """Such as `age>=50`, `18<=age<65` or `town!=Ely`."""
    for column in sorted((each for each in columns if each in name), key=len, reverse=True):
        form = rf"(?s)(?:(.+?) ?(<=|<) ?)?{re.escape(column)} ?({_SIGN}) ?(.+)"
        if found := re.fullmatch(form, name):
            lower = [(_TURNED[found[2]], found[1])] if found[1] else []
            return Condition(column, [*lower, (found[3], found[4])])
    return None


def points_of(column: Column) -> Floats:
    """Numbers, or dates in microseconds, for each row; NaN where missing."""
    return column.values.to_physical().cast(pl.Float64).to_numpy()[column.codes]


def spelled(point: float, reading: str) -> str:
    cut = pl.Series([point])
    return str(
        as_texts(cut.cast(pl.Int64).cast(pl.Datetime("us")) if reading == "date" else cut)[0]
    )


def roundest(points: Floats, places: Ints, merits: Floats, reading: str) -> float:
    """The roundest cut that falls just before one of some places among distinct, rising points.

    Of equally round ones, that of the greatest merit.
    """
    lows, highs = points[places - 1], points[places]
    if len(places) == 1 and reading == "number" and abs(highs[0]) < 10 and highs[0] % 1 == 0:
        return float(highs[0]) + 0.0  # between 4 and 6 cylinders, 5 would be no rounder
    for cuts in _roundings(highs, float(np.abs([lows, highs]).max()), reading):
        if (fits := (lows < cuts) & (cuts <= highs)).any():
            return float(cuts[fits][merits[fits].argmax()]) + 0.0
    return float(highs[merits.argmax()])


def _roundings(points: Floats, greatest: float, reading: str) -> Iterator[Floats]:
    """Rounded down, coarsest first."""
    if reading == "date":
        for unit in "YMDhms":
            moments = points.astype(np.int64).astype("datetime64[us]")
            yield (
                moments.astype(f"datetime64[{unit}]")
                .astype("datetime64[us]")
                .astype(np.int64)
                .astype(float)
            )
        return
    highest = int(np.clip(np.floor(np.log10(greatest)), -280, 280))
    for power in range(highest + 1, highest - 15, -1):
        for step in (5, 1):
            # Dividing by a whole power of ten gives the float that prints shortest.
            up, down = 10.0 ** max(-power, 0), 10.0 ** max(power, 0)
            yield np.floor(points * up / down / step + 1e-9) * step * down / up
