"""Rows that break what holds almost without exception."""

import dataclasses
from dataclasses import dataclass

from fcakit.data.sheet import Sheet
from fcakit.results.base import Tabled


@dataclass(frozen=True, slots=True)
class Suspect:
    """A row that is an exception to a strong rule.

    Attributes
    ----------
    object, line
        Its name, and its line in the file; `None` if there was no file of rows.
    reason
        In words, where the row is and what it breaks.
    premise, conclusion
        The rule that it breaks.
    count, covered
        The rows that keep the rule, and those with its premise whose conclusion is known.
    surprise
        How many times rarer such an exception is than the rest of the data would suggest.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.Context.from_baskets([["car", "wheels"]] * 300 + [["boat"]] * 300 + [["car"]])
    >>> ctx.suspects()[0].object
    '600'
    """

    object: str
    line: int | None
    reason: str
    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    count: int
    covered: int
    surprise: float

    def __str__(self) -> str:
        return self.reason


class Suspects(Tabled[Suspect]):
    """A sequence of `Suspect`s, from `Context.suspects`; the most surprising first.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.suspects()
    0 suspects.
    No row breaks a pattern that is strong enough to cast doubt on it.
    """

    _kind, _record = "suspects", Suspect

    def _sheet(self, stability: bool | None = None, extent: bool = False) -> Sheet:
        return dataclasses.replace(
            super()._sheet(stability, extent), sentences=[(str(each), "") for each in self]
        )
