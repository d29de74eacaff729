"""Line diagrams of lattices and of selections of concepts."""

from pathlib import Path
from typing import Unpack

import numpy as np

from fcakit.algorithms.concepts import has_few_concepts
from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.stability import Bounds
from fcakit.arrays import Bools, Floats, Ints
from fcakit.concepts import Concepts
from fcakit.context import Context
from fcakit.errors import InputError
from fcakit.files import Location, writing
from fcakit.names import plural
from fcakit.options import Limits, least_count, one_of, watching, whole_number, within
from fcakit.setlist import SetList
from fcakit.views import canvas, sources
from fcakit.views.picture import BOUNDED, Node, Picture, label_lines, lay_out
from fcakit.watch import current, salvaging

WHOLE, SELECTED, MOST = 60, 25, 500  # concepts: drawn whole, chosen from more, and the limit
NAMED_OBJECTS = 60
MOST_NAMES = 8  # in a reduced label
MOST_IN_FULL = 40, NAMED_OBJECTS  # attributes and objects in a full label
FORMATS = {
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
    ".dot": "dot",
    ".gv": "dot",
    ".tex": "tikz",
    ".tikz": "tikz",
}


class Diagram:
    """Shows itself in a notebook, and can be saved."""

    def __init__(self, concepts: Concepts, picture: Picture) -> None:
        self.concepts = concepts
        """Those that are drawn, in the order of the picture's nodes."""
        self.picture, self.layout = picture, lay_out(picture)

    def render(self, format: str = "svg") -> bytes:
        """As svg, png, pdf, dot or tikz."""
        if one_of("The format", format, tuple(dict.fromkeys(FORMATS.values()))) == "dot":
            return sources.dot(self.picture).encode()
        if format == "tikz":
            return sources.tikz(self.picture, self.layout).encode()
        return within({}, lambda _: canvas.render(self.picture, self.layout, format))

    def save(self, path: Location) -> None:
        content = self.render(format_for(path))
        with writing(path) as stream:
            stream.write(content)

    def _repr_svg_(self) -> str:
        return self.render().decode()

    def __repr__(self) -> str:
        return f"Diagram({plural(len(self.concepts), 'concept')})"


def format_for(path: Location) -> str:
    if (ending := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: a diagram is saved as one of {', '.join(FORMATS)}.")
    return FORMATS[ending]


def draw(
    concepts: Concepts,
    path: Location | None = None,
    *,
    labels: str = "reduced",
    max_concepts: int | None = None,
    **limits: Unpack[Limits],
) -> Diagram:
    """`labels` is "reduced" or "full". Of more than `max_concepts`, the most stable are drawn.

    By default up to 60 concepts are drawn whole, and of more, the 25 most stable.
    """
    one_of("labels", labels, ("reduced", "full"))
    whole, selected = _sizes(max_concepts)
    if not concepts:
        raise InputError("There is no concept to draw. Lower min_support or min_count.")
    scope = concepts.scope
    with watching(limits), salvaging(lambda _: None):
        if len(concepts) > whole:
            scope = f"The {selected} most stable of {len(concepts):,} concepts."
            concepts = concepts.most_stable(selected)
        diagram = Diagram(concepts, _picture(concepts, labels, scope, concepts.stability_bounds()))
        if path is not None:
            diagram.save(path)
    return diagram


def draw_context(
    context: Context,
    path: Location | None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    labels: str = "reduced",
    max_concepts: int | None = None,
    **limits: Unpack[Limits],
) -> Diagram:
    """Like `draw`, but a lattice that is too large to draw is never built."""
    count = least_count(context.shape[0], min_support, min_count)
    whole, selected = _sizes(max_concepts)
    with watching(limits) as watch, salvaging(lambda _: None):
        concepts = (
            context.concepts(min_count=count)
            if has_few_concepts(context.table.rows, whole, watch, count)
            else context.most_stable(selected, min_count=count)
        )
        return draw(concepts, path, labels=labels, max_concepts=max_concepts)


def _sizes(max_concepts: int | None) -> tuple[int, int]:
    most = whole_number("max_concepts", max_concepts, 1, MOST)
    return most or WHOLE, most or SELECTED


def _picture(concepts: Concepts, labels: str, scope: str, bounds: Bounds) -> Picture:
    table, intents = concepts.family.table, concepts.intents()
    has = intents.restricted(np.unique(intents.members)).to_dense().astype(np.float32)
    is_above = (has @ (1 - has).T == 0) & ~np.eye(len(has), dtype=bool)
    is_cover = is_above & (is_above.astype(np.float32) @ is_above == 0)
    is_named, is_reduced = len(table.rows) <= NAMED_OBJECTS, labels == "reduced"
    extents = holders_of(table.rows, intents, current()) if is_named else None
    title, shades, shade_range = _shades(bounds)
    most_attributes, most_objects = (MOST_NAMES, MOST_NAMES) if is_reduced else MOST_IN_FULL

    def node(number: int, count: int) -> Node:
        own = table.attributes.of(_own(intents, number, is_cover[:, number] & is_reduced))
        attributes, objects = label_lines(own, most_attributes), [plural(count, "object")]
        if extents is not None:
            own = table.objects.of(_own(extents, number, is_cover[number] & is_reduced))
            objects = label_lines(own, most_objects, ", ")
        shade = float(shades[number]) if bounds.exact[number] else None
        return Node(attributes, objects, count / max(len(table.rows), 1), shade)

    nodes = [node(number, count) for number, count in enumerate(concepts.counts.tolist())]
    edges = [(upper, lower) for upper, lower in np.argwhere(is_cover).tolist()]
    legend = _legend(is_reduced, is_named, bool(bounds.exact.all()))
    return Picture(nodes, edges, [" ".join([scope, *concepts.notes]), *legend], title, shade_range)


def _own(sets: SetList, number: int, neighbours: Bools) -> Ints:
    return np.setdiff1d(sets[number], sets.take(np.flatnonzero(neighbours)).members)


def _shades(bounds: Bounds) -> tuple[str, Floats, tuple[float, float]]:
    """Stability, unless it is so near 1 everywhere that only its logarithm tells concepts apart."""
    finite = bounds.log_lower[np.isfinite(bounds.log_lower)]
    if len(finite) and np.median(finite) > 5:
        return "Log-stability", bounds.log_lower, (0.0, float(finite.max()))
    return "Stability", bounds.lower, (0.0, 1.0)


def _legend(is_reduced: bool, is_named: bool, is_exact: bool) -> list[str]:
    if is_reduced:
        attributes = "A concept has the attributes (blue) at it and at all concepts above it"
        objects = "the objects (white) at it and at all below it"
    else:
        attributes, objects = "Each concept lists its attributes (blue)", "its objects (white)"
    if not is_named:
        objects = "the number of objects (white) that have them"
    key = "Larger nodes have more objects; darker ones are more stable."
    return [f"{attributes}, and {objects}.", key if is_exact else f"{key} {BOUNDED}"]
