"""Implications as a person types them, one a line: `a, b -> c`."""

import re

from fcakit.data.names import NEVER_TOGETHER
from fcakit.errors import at_line

_ARROW = re.compile(r"(?<!\\)(?:==>|->|=>|→)(?!=)")
_FINDING = re.compile(r" rows? \(\S+ overall\)")
_NAME = re.compile(r"(?:\\.|[^,\\])+")

Sides = tuple[list[str], list[str] | None]


def parse(text: str) -> list[Sides]:
    """A backslash makes the next character part of a name. `None` is "never together"."""
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [_sides(line, number) for number, line in lines if line and not line.startswith("#")]


def _sides(line: str, number: int) -> Sides:
    arrows = list(_ARROW.finditer(line))
    if _FINDING.search(line) or (not arrows and line.split()[-2:] == ["premise", "conclusion"]):
        raise at_line(number, "a result saved as text is for reading only. Save it as .json.")
    # A name may hold => too, so an arrow before a space outranks the others.
    arrows = [arrow for arrow in arrows if line.startswith(" ", arrow.end())] or arrows
    if len(arrows) != 1:
        problem = "a rule needs one arrow, as in `a, b -> c` or `a, b -> never together`."
        raise at_line(number, problem)
    premise, conclusion = (
        split_names(line[: arrows[0].start()]),
        split_names(line[arrows[0].end() :]),
    )
    if not conclusion:
        problem = "the rule concludes nothing. Put attributes after the arrow, or `never together`."
        raise at_line(number, problem)
    is_never = [name.lower() for name in conclusion] == [NEVER_TOGETHER]
    return premise, None if is_never else conclusion


def split_names(text: str) -> list[str]:
    names = (re.sub(r"\\(.)", r"\1", name.strip()) for name in _NAME.findall(text))
    return [name for name in names if name not in ("", "∅")]
