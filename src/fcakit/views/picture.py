"""A line diagram and its layout, as plain data. Lengths are in points; y points up."""

import contextlib
import re
import textwrap
import threading
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fcakit.data.arrays import Floats
from fcakit.errors import optional
from fcakit.views.text import printable

FONT, FONT_SIZE, LINE_HEIGHT = "DejaVu Sans", 9.0, 11.5
PADDING, GAP = 3.0, 1.5  # inside a label, and between it and its node
LEAST_RADIUS, GREATEST_RADIUS = 4.0, 11.0
LINE_LENGTH = 30
HALF = LINE_LENGTH - 4  # what is kept at each end of a long name
BOUNDED = "Dashed: stability is only bounded."
DISCS = "Larger nodes have more objects; darker ones are more stable."
_LOCK = threading.Lock()


@contextlib.contextmanager
def _turn() -> Iterator[None]:
    with _LOCK:
        yield


one_at_a_time = _turn()
"""For what calls Graphviz or Matplotlib, which keep their state in globals."""


class Node(NamedTuple):
    attributes: list[str]  # the lines of the label above it
    objects: list[str]  # and below
    support: float
    shade: float | None  # None where stability is only bounded


@dataclass(frozen=True)
class Picture:
    nodes: list[Node]
    edges: list[tuple[int, int]]  # upper, lower
    scope: str  # in words, which concepts these are
    is_reduced: bool
    names_objects: bool
    shade_title: str  # empty where there is no stability
    shade_range: tuple[float, float]

    def caption(
        self, colours: tuple[str, str] = (" (blue)", " (white)"), key: str = DISCS
    ) -> list[str]:
        """The scope, how to read the labels, and the key."""
        attributes, objects = (f"attributes{colours[0]}", f"objects{colours[1]}")
        if self.is_reduced:
            above = f"A concept has the {attributes} at it and at all concepts above it"
            below = f"the {objects} at it and at all below it"
        else:
            above, below = f"Each concept lists its {attributes}", f"its {objects}"
        if not self.names_objects:
            below = f"the number of {objects} that have them"
        if not self.shade_title:
            return [self.scope, f"{above}, and {below}." if self.names_objects else f"{above}."]
        is_exact = all(node.shade is not None for node in self.nodes)
        return [self.scope, f"{above}, and {below}.", key if is_exact else f"{key} {BOUNDED}"]


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


class Label(NamedTuple):
    node: int
    kind: str  # "attributes" or "objects"
    lines: list[str]
    box: Box


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    discs: list[Box]
    labels: list[Label]
    routes: list[Floats]  # for each edge, the points of cubic Bézier curves end to end


def label_lines(names: tuple[str, ...], most: int, joiner: str | None = None) -> list[str]:
    """One name a line, or with a joiner as many as fit."""
    room = most if len(names) <= most else most - 1
    shown = [_shortened(printable(" ".join(name.split()))) for name in names[:room]]
    texts, height = (shown, 4) if joiner is None else ([joiner.join(shown)], 5)
    wrapper = textwrap.TextWrapper(
        LINE_LENGTH, max_lines=height, placeholder="…", break_on_hyphens=False
    )
    lines = [line for text in texts for line in wrapper.wrap(text)]
    if len(shown) < len(names):
        lines.append(f"and {len(names) - len(shown):,} more")
    return lines


def told_apart(names: Iterable[str]) -> dict[str, str]:
    """For long names that would be shortened alike, short forms that keep where they differ."""
    alike = defaultdict(list)
    for name in names:
        alike[_shortened(name)].append(name)
    forms = {}
    for short, rivals in alike.items():
        if len(rivals) > 1:
            middles = [re.findall(r"[^\W_]+", name[HALF // 2 : -HALF // 2]) for name in rivals]
            shared = set(middles[0]).intersection(*middles)
            for name, words in zip(rivals, middles, strict=True):
                own = " ".join(word for word in words if word not in shared)[:LINE_LENGTH]
                forms[name] = f"{short[:HALF]}… {own} …{short[-HALF:]}"
    return forms


def _shortened(name: str) -> str:
    """In the middle, since answers to one question differ at the end."""
    return name if len(name) <= 2 * HALF + 1 or "… " in name else f"{name[:HALF]}…{name[-HALF:]}"


def text_width(text: str) -> float:
    font = optional("matplotlib.font_manager", "draw").FontProperties(family=[FONT], size=FONT_SIZE)
    ruler = optional("matplotlib.textpath", "draw").text_to_path
    narrow = "".join(letter for letter in text if unicodedata.east_asian_width(letter) not in "WF")
    with warnings.catch_warnings(action="ignore"):  # a missing glyph is reported once, on drawing
        width, _, _ = ruler.get_text_width_height_descent(narrow, font, False)
    return float(width) + 1.2 * FONT_SIZE * (len(text) - len(narrow))


def radius_of(node: Node) -> float:
    return float(LEAST_RADIUS + (GREATEST_RADIUS - LEAST_RADIUS) * node.support**0.5)


def size_of(lines: list[str]) -> tuple[float, float]:
    """Of a label, with its gap."""
    if not lines:
        return 0.0, 0.0
    return max(map(text_width, lines)) + 2 * PADDING, len(lines) * LINE_HEIGHT + PADDING + GAP
