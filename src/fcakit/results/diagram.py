"""Line diagrams of lattices and of selections of concepts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.stability import StabilityBounds
from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.data.crosstable import CrossTable
from fcakit.data.folding import fold
from fcakit.data.setlist import SetList
from fcakit.engine.checks import one_of, whole_number
from fcakit.engine.options import Limits, all_or_nothing
from fcakit.errors import InputError
from fcakit.files import Location, writing
from fcakit.views import additive, canvas, layered, sources
from fcakit.views.picture import Node, Picture, label_lines, told_apart
from fcakit.words import plural

Labelling = Literal["reduced", "full"]
DiagramFormat = Literal["svg", "png", "pdf", "dot", "tikz"]

WHOLE, SELECTED, MOST = 60, 25, 500  # concepts: drawn whole, chosen from more, and the limit
NAMED_OBJECTS = 60
MOST_NAMES = 8  # in a reduced label
MOST_IN_FULL = 40, NAMED_OBJECTS  # attributes and objects in a full label
FORMATS: dict[str, DiagramFormat] = {
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
    ".dot": "dot",
    ".gv": "dot",
    ".tex": "tikz",
    ".tikz": "tikz",
}


class Diagram:
    """A line diagram, from `draw`. It shows itself in a notebook, and can be saved.

    Attributes
    ----------
    concepts
        Those that are drawn.
    caption
        In words, which concepts those are.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> ctx.draw().caption
    'All 19 concepts.'
    """

    def __init__(self, concepts: Sequence[Any], picture: Picture) -> None:
        self.concepts, self.caption = concepts, picture.scope
        self._picture, self._layout = picture, additive.lay_out(picture) or layered.lay_out(picture)

    @all_or_nothing
    def render(self, format: DiagramFormat = "svg", **limits: Unpack[Limits]) -> bytes:
        """The diagram as the content of a file.

        Parameters
        ----------
        format
            "dot" is for Graphviz, and "tikz" for LaTeX.

        Returns
        -------
        bytes
            Text is UTF-8.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.draw().render("dot")[:17]
        b'digraph lattice {'
        """
        if one_of("format", format, DiagramFormat) == "dot":
            return sources.dot(self._picture).encode()
        if format == "tikz":
            return sources.tikz(self._picture, self._layout).encode()
        return canvas.render(self._picture, self._layout, format)

    def save(self, path: Location) -> None:
        """Write the diagram to a file, whole or not at all.

        Parameters
        ----------
        path
            It ends in .svg, .png, .pdf, .dot or .tex.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> ctx.draw().save("lattice.svg")
        """
        content = self.render(_format_for(path))
        with writing(path) as stream:
            stream.write(content)

    def _repr_svg_(self) -> str:
        return self.render().decode()

    def __repr__(self) -> str:
        return f"Diagram({plural(len(self.concepts), 'concept')})"


def _format_for(path: Location) -> DiagramFormat:
    if (ending := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: a diagram is saved as one of {', '.join(FORMATS)}.")
    return FORMATS[ending]


def sizes_for(
    labels: Labelling, max_concepts: int | None, path: Location | None
) -> tuple[int, int]:
    """Check the options. Returns how many concepts are drawn whole, and how many of more."""
    one_of("labels", labels, Labelling)
    if path is not None:
        _format_for(path)
    most = whole_number("max_concepts", max_concepts, 1, MOST)
    return most or WHOLE, most or SELECTED


def picture_of(
    table: CrossTable,
    intents: SetList,
    counts: Ints,
    bounds: StabilityBounds | None,
    labels: Labelling,
    scope: str,
) -> Picture:
    has = intents.restricted(np.unique(intents.members)).to_dense().astype(np.float32)
    is_above = (has @ (1 - has).T == 0) & ~np.eye(len(has), dtype=bool)
    is_cover = is_above & (is_above.astype(np.float32) @ is_above == 0)
    is_named, is_reduced = len(table.rows) <= NAMED_OBJECTS, labels == "reduced"
    extents = holders_of(table.rows, intents) if is_named else None
    title, shades, shade_range = (
        _shades(bounds) if bounds else ("", np.zeros(len(counts)), (0.0, 1.0))
    )
    most_attributes, most_objects = (MOST_NAMES, MOST_NAMES) if is_reduced else MOST_IN_FULL
    short = told_apart(table.attributes.all)

    def node(number: int, count: int) -> Node:
        label = _own(intents, number, is_cover[:, number] & is_reduced)
        if not is_named and len(label):
            label = _enough_for(table, label, intents[number], count)
        own = tuple(short.get(name, name) for name in fold(table.attributes.of(label)))
        attributes, objects = (
            label_lines(own, most_attributes),
            [plural(count, "object")] * bool(bounds),
        )
        if extents is not None:
            own = table.objects.of(_own(extents, number, is_cover[number] & is_reduced))
            objects = label_lines(own, most_objects, ", ")
        shade = float(shades[number]) if bounds is None or bounds.exact[number] else None
        return Node(attributes, objects, count / max(len(table.rows), 1), shade)

    nodes = [node(number, count) for number, count in enumerate(counts.tolist())]
    edges = [(upper, lower) for upper, lower in np.argwhere(is_cover).tolist()]
    return Picture(nodes, edges, scope, is_reduced, is_named, title, shade_range)


def _enough_for(table: CrossTable, label: Ints, intent: Ints, count: int) -> Ints:
    """A label with so much more of the intent that the count beside it is its own."""
    while len(objects := table.extent(label)) > count:
        sizes = np.bincount(table.rows.take(objects).members, minlength=intent.max() + 1)
        label = np.union1d(label, intent[sizes[intent].argmin()])
    return label


def _own(sets: SetList, number: int, neighbours: Bools) -> Ints:
    return np.setdiff1d(sets[number], sets.take(np.flatnonzero(neighbours)).members)


def _shades(bounds: StabilityBounds) -> tuple[str, Floats, tuple[float, float]]:
    """Stability, unless it is so near 1 everywhere that only its logarithm tells concepts apart."""
    finite = bounds.log_lower[np.isfinite(bounds.log_lower)]
    if len(finite) and np.median(finite) > 5:
        return "Log-stability", bounds.log_lower, (0.0, float(finite.max()))
    return "Stability", bounds.lower, (0.0, 1.0)
