import itertools
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path as Curve
from support import CAFE, SHARED, WATER, needs_shared, shared_table

import fcakit as fca
from fcakit.views.canvas import make_figure

HOSTILE = ["</text>", "a&b", "$x^2$", 'q"\\N', "50%_#{", "bell\a"]


def assert_readable(diagram):
    """By the extents of what is really drawn."""
    figure = make_figure(diagram._picture, diagram._layout)
    renderer = FigureCanvasAgg(figure).get_renderer()
    drawn = {each.get_gid(): each for each in figure.axes[0].get_children() if each.get_gid()}
    boxes = {
        name: each.get_window_extent(renderer)
        for name, each in drawn.items()
        if not name.startswith("edge")
    }
    solid = [name for name in boxes if not name.startswith("text")]
    assert not [
        pair for pair in itertools.combinations(solid, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])
    ]
    for name in boxes.keys() - solid:
        label = boxes["label-" + "-".join(name.split("-")[1:3])]
        assert all(label.padded(1).contains(*corner) for corner in boxes[name].corners()), name
    for edge in diagram._picture.edges:
        curve = drawn["edge-{}-{}".format(*edge)].get_path()
        points = np.concatenate(
            [
                piece(np.linspace(0, 1, 40))
                for piece, code in curve.iter_bezier()
                if code != Curve.MOVETO
            ]
        )
        for node, disc in enumerate(diagram._layout.discs):
            assert (
                node in edge
                or np.hypot(*(points - disc.centre).T).min() > (disc.right - disc.left) / 2
            )


@pytest.mark.parametrize("labels", ["reduced", "full"])
def test_the_examples_are_readable(labels):
    for path in (WATER, CAFE):
        assert_readable(fca.read(path).draw(labels=labels))


@needs_shared
def test_every_real_lattice_of_up_to_60_concepts_is_readable():
    drawn = 0
    for entry in shared_table("files/manifest.tsv"):
        if entry["objects"]:
            format = {"basket": "baskets", "long": "pairs"}.get(entry["path"].split("/")[0])
            ctx = fca.read(
                SHARED / "files" / entry["path"],
                format,
                encoding="latin-1" if "latin1" in entry["path"] else None,
            )
            if ctx.count_concepts() <= 60:
                assert_readable(ctx.draw())
                drawn += 1
    assert drawn > 50


def test_a_whole_lattice_has_its_covers_and_reduced_labels(water):
    lattice = water.lattice()
    picture = lattice.draw()._picture
    assert set(picture.edges) == set(map(tuple, lattice.covers.tolist()))
    labels = [lattice.labels(position) for position in range(len(lattice))]
    assert [(tuple(node.attributes), tuple(node.objects)) for node in picture.nodes] == labels


def test_a_selection_shows_what_each_node_adds_and_says_what_it_is():
    diagram = fca.read(CAFE).lattice().draw(max_concepts=12)
    assert "12 most stable" in diagram._repr_svg_()
    for concept, node in zip(diagram.concepts, diagram._picture.nodes, strict=True):
        above = {name for other in diagram.concepts if concept < other for name in other.intent}
        assert set(concept.intent) - above <= set(node.attributes) <= set(concept.intent)
        assert not node.attributes or len(fca.read(CAFE).extent(node.attributes)) == concept.count
        assert node.objects == [f"{concept.count} objects"]


@pytest.mark.parametrize(
    ("ctx", "directions"),
    [
        (fca.standard_scale("contranominal", 3), 3),
        (fca.Context([[a > 0, a > 1, b > 0, b > 1, b > 2] for a in range(3) for b in range(4)]), 2),
    ],
)
def test_a_cube_and_a_grid_have_parallel_edges(ctx, directions):
    routes = ctx.draw()._layout.routes
    assert len({tuple((route[-1] - route[0]).round(3)) for route in routes}) == directions


def test_long_names_keep_their_ends():
    names = [
        f"{'How often do you come by bicycle ' * 3}={answer}" for answer in ("never", "always")
    ]
    labels = [
        node.attributes[-1]
        for node in fca.Context(np.eye(2), None, names).draw()._picture.nodes
        if node.attributes
    ]
    assert sorted(label.rpartition("=")[2] for label in labels) == ["always", "never"]


def test_long_names_that_differ_in_the_middle_stay_apart():
    question = (
        "How satisfied were you with the {} that you received at our {} when you last came to "
        "see us=Very"
    )
    names = [
        question.format(*pair)
        for pair in itertools.product(["service", "advice"], ["branch", "office"])
    ]
    nodes = fca.Context(np.eye(4, dtype=bool), attributes=names).draw()._picture.nodes
    assert len({" ".join(node.attributes) for node in nodes if node.attributes}) == 4


def test_names_stay_text_in_every_format(tmp_path):
    diagram = fca.Context(np.eye(len(HOSTILE), dtype=bool), attributes=HOSTILE).draw()
    for ending, opening in [
        ("png", b"\x89PNG"),
        ("pdf", b"%PDF"),
        ("svg", b"<?xml"),
        ("dot", b"digraph"),
        ("tex", b"\\begin"),
    ]:
        diagram.save(tmp_path / f"out.{ending}")
        assert (tmp_path / f"out.{ending}").read_bytes().startswith(opening)
    from_dot = pygraphviz.AGraph(tmp_path / "out.dot").draw(format="svg", prog="dot")
    for svg in ((tmp_path / "out.svg").read_bytes(), from_dot):
        assert set(HOSTILE[:-1]) <= set(ElementTree.fromstring(svg).itertext())
    assert r"50\%\_\#\{" in (tmp_path / "out.tex").read_text()
