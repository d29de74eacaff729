"""A line diagram as plain data, and its layout. Lengths are in points; y points up."""

import contextlib
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fcakit.data.arrays import Floats
from fcakit.engine.watch import watch
from fcakit.errors import FcaError, optional
from fcakit.views.text import printable

FONT, FONT_SIZE, LINE_HEIGHT = "DejaVu Sans", 9.0, 11.5
PADDING, GAP = 3.0, 1.5  # inside a label, and between it and its node
LEAST_RADIUS, GREATEST_RADIUS = 4.0, 11.0
LINE_LENGTH = 30
BOUNDED = "Dashed: stability is only bounded."
DISCS = "Larger nodes have more objects; darker ones are more stable."
QUICK_EDGES = 200
_LAYOUT = """import sys, pygraphviz
graph = pygraphviz.AGraph(sys.argv[1])
graph.layout("dot")
graph.write(sys.argv[1])"""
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
    shade_title: str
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
    shown = [printable(" ".join(name.split())) for name in names[:room]]
    texts, height = (shown, 2) if joiner is None else ([joiner.join(shown)], 5)
    wrapper = textwrap.TextWrapper(
        LINE_LENGTH, max_lines=height, placeholder="…", break_on_hyphens=False
    )
    lines = [line for text in texts for line in wrapper.wrap(text)]
    if len(shown) < len(names):
        lines.append(f"and {len(names) - len(shown):,} more")
    return lines


def text_width(text: str) -> float:
    font = optional("matplotlib.font_manager", "draw").FontProperties(family=[FONT], size=FONT_SIZE)
    ruler = optional("matplotlib.textpath", "draw").text_to_path
    narrow = "".join(letter for letter in text if unicodedata.east_asian_width(letter) not in "WF")
    with warnings.catch_warnings(action="ignore"):  # a missing glyph is reported once, on drawing
        width, _, _ = ruler.get_text_width_height_descent(narrow, font, False)
    return float(width) + 1.2 * FONT_SIZE * (len(text) - len(narrow))


@one_at_a_time
def lay_out(picture: Picture) -> Layout:
    """Graphviz places each node with its labels as one box, so nothing can overlap."""
    graph = optional("pygraphviz", "draw").AGraph(
        directed=True, nodesep=0.2, ranksep=0.5 + len(picture.edges) / 400, mclimit=4
    )
    graph.node_attr.update(shape="box", fixedsize=True, label="")
    graph.edge_attr.update(dir="none", tailport="s", headport="n")
    sizes = [(_size(node.attributes), _radius(node), _size(node.objects)) for node in picture.nodes]
    for number, (above, radius, below) in enumerate(sizes):
        graph.add_node(
            number,
            width=max(above[0], 2 * radius, below[0]) / 72,
            height=(above[1] + 2 * radius + below[1]) / 72,
        )
    levels = _levels(picture)
    for upper, lower in picture.edges:
        graph.add_edge(upper, lower, minlen=levels[lower] - levels[upper])
    graph = _laid_out(graph)
    discs, labels, ends = [], [], []
    for number, (node, (above, radius, below)) in enumerate(zip(picture.nodes, sizes, strict=True)):
        x, y = _points(graph.get_node(number).attr["pos"])[0]
        y += (below[1] - above[1]) / 2
        discs.append(Box(x - radius, y - radius, x + radius, y + radius))
        top, bottom = y + radius + above[1], y - radius - below[1]
        ends.append(((x, top if node.attributes else y), (x, bottom if node.objects else y)))
        upper_box = Box(x - above[0] / 2, y + radius + GAP, x + above[0] / 2, top)
        lower_box = Box(x - below[0] / 2, bottom, x + below[0] / 2, y - radius - GAP)
        labels.append(Label(number, "attributes", node.attributes, upper_box))
        labels.append(Label(number, "objects", node.objects, lower_box))
    labels = [label for label in labels if label.lines]
    owners = np.array([*range(len(discs)), *(label.node for label in labels)])
    boxes = np.array([*discs, *(label.box for label in labels)])
    routes = [
        _route(
            ends[upper][1],
            ends[lower][0],
            graph.get_edge(upper, lower),
            boxes[(owners != upper) & (owners != lower)],
        )
        for upper, lower in picture.edges
    ]
    width, height = _points(graph.graph_attr["bb"])[0][2:]
    return Layout(width, height, discs, labels, routes)


def _laid_out(graph: Any) -> Any:
    """Graphviz cannot be interrupted, so a large graph gets a process that can be ended."""
    if graph.number_of_edges() <= QUICK_EDGES:
        graph.layout("dot")
        return graph
    with tempfile.TemporaryDirectory() as folder:
        graph.write(file := f"{folder}/graph.dot")
        with subprocess.Popen(
            [sys.executable, "-P", "-c", _LAYOUT, file], stderr=subprocess.DEVNULL
        ) as child:
            try:
                while child.poll() is None:
                    watch.check()
                    time.sleep(0.02)
            finally:
                child.kill()
        if child.returncode:
            raise FcaError("Graphviz could not lay out the diagram. Draw fewer concepts.")
        return type(graph)(file)


def _levels(picture: Picture) -> list[int]:
    """Each node as high as it can be, where Graphviz alone would let general concepts sink."""
    levels = [0] * len(picture.nodes)
    while too_high := [edge for edge in picture.edges if levels[edge[1]] <= levels[edge[0]]]:
        for upper, lower in too_high:
            levels[lower] = max(levels[lower], levels[upper] + 1)
    return levels


def _radius(node: Node) -> float:
    return float(LEAST_RADIUS + (GREATEST_RADIUS - LEAST_RADIUS) * node.support**0.5)


def _size(lines: list[str]) -> tuple[float, float]:
    if not lines:
        return 0.0, 0.0
    return max(map(text_width, lines)) + 2 * PADDING, len(lines) * LINE_HEIGHT + PADDING + GAP


def _points(text: str) -> Floats:
    return np.array([list(map(float, point.split(","))) for point in text.split()])


def _route(
    start: tuple[float, float], end: tuple[float, float], edge: Any, obstacles: Floats
) -> Floats:
    """A straight line where that keeps off other nodes, and Graphviz's curve where not."""
    watch.check()
    x, y = np.linspace(start, end, int(np.hypot(*np.subtract(start, end))) + 2).T[:, :, None]
    left, bottom, right, top = (obstacles + np.array([-3, -3, 3, 3])).T
    if not np.any((left < x) & (x < right) & (bottom < y) & (y < top)):
        return np.linspace(start, end, 4)
    return np.array([start, *_points(edge.attr["pos"])[1:-1], end])
