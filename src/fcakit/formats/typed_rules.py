"""Implications as a person types them, one a line: `a, b -> c`."""

import re

from fcakit.errors import at_line
from fcakit.names import NEVER_TOGETHER

_ARROW = re.compile(r"(?<!\\)(?:==>|->|=>|→)(?!=)")
_NAME = re.compile(r"(?:\\.|[^,\\])+")


def parse(text: str) -> list[tuple[list[str], list[str] | None]]:
    """A backslash makes the next character part of a name. `None` is "never together"."""
    pairs: list[tuple[list[str], list[str] | None]] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        arrows = list(_ARROW.finditer(line))
        spaced = [
            arrow for arrow in arrows if line[arrow.end() :].startswith(" ")
        ]  # a name may hold => too
        if not arrows and line.split()[-2:] == ["premise", "conclusion"]:
            raise at_line(number, "a table saved as text is for reading only. Save it as .json.")
        if len(spaced or arrows) != 1:
            raise at_line(
                number, "a rule needs one arrow, as in `a, b -> c` or `a, b -> never together`."
            )
        arrow = (spaced or arrows)[0]
        premise, conclusion = split_names(line[: arrow.start()]), split_names(line[arrow.end() :])
        if not conclusion:
            raise at_line(
                number,
                "the rule concludes nothing. Put attributes after the arrow, or `never together`.",
            )
        pairs.append(
            (
                premise,
                None if [name.lower() for name in conclusion] == [NEVER_TOGETHER] else conclusion,
            )
        )
    return pairs


def split_names(text: str) -> list[str]:
    names = (re.sub(r"\\(.)", r"\1", name.strip()) for name in _NAME.findall(text))
    return [name for name in names if name not in ("", "∅")]
