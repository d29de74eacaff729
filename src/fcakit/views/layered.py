"""A layout in layers, by Graphviz, for diagrams that are large or are no lattice."""

import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np

from fcakit.data.arrays import Floats
from fcakit.engine.watch import watch
from fcakit.errors import FcaError, optional
from fcakit.views.picture import GAP, Box, Label, Layout, Picture, one_at_a_time, radius_of, size_of

QUICK_EDGES = 200
_LAYOUT = """import sys, pygraphviz
graph = pygraphviz.AGraph(sys.argv[1])
graph.layout("dot")
graph.write(sys.argv[1])"""


@one_at_a_time
def lay_out(picture: Picture) -> Layout:
    """Graphviz places each node with its labels as one box, so nothing can overlap."""
    graph = optional("pygraphviz", "draw").AGraph(
        directed=True, nodesep=0.2, ranksep=0.5 + len(picture.edges) / 400, mclimit=4
    )
    graph.node_attr.update(shape="box", fixedsize=True, label="")
    graph.edge_attr.update(dir="none", tailport="s", headport="n")
    sizes = [
        (size_of(node.attributes), radius_of(node), size_of(node.objects)) for node in picture.nodes
    ]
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
    discs, labels = [], []
    for number, (node, (above, radius, below)) in enumerate(zip(picture.nodes, sizes, strict=True)):
        x, y = _points(graph.get_node(number).attr["pos"])[0]
        y += (below[1] - above[1]) / 2
        discs.append(Box(x - radius, y - radius, x + radius, y + radius))
        top, bottom = y + radius + above[1], y - radius - below[1]
        upper_box = Box(x - above[0] / 2, y + radius + GAP, x + above[0] / 2, top)
        lower_box = Box(x - below[0] / 2, bottom, x + below[0] / 2, y - radius - GAP)
        labels.append(Label(number, "attributes", node.attributes, upper_box))
        labels.append(Label(number, "objects", node.objects, lower_box))
    labels = [label for label in labels if label.lines]
    routes = [
        _route(
            discs[upper].centre,
            discs[lower].centre,
            graph.get_edge(upper, lower),
            np.delete(discs, [upper, lower], axis=0),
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


def _points(text: str) -> Floats:
    return np.array([list(map(float, point.split(","))) for point in text.split()])


def _route(
    start: tuple[float, float], end: tuple[float, float], edge: Any, obstacles: Floats
) -> Floats:
    """A straight line where that keeps off other circles, and Graphviz's curve where not."""
    watch.check()
    x, y = np.linspace(start, end, int(np.hypot(*np.subtract(start, end))) + 2).T[:, :, None]
    left, bottom, right, top = (obstacles + np.array([-3, -3, 3, 3])).T
    if not np.any((left < x) & (x < right) & (bottom < y) & (y < top)):
        return np.linspace(start, end, 4)
    return np.array([start, *_points(edge.attr["pos"])[1:-1], end])
