"""From a context's options to the driver of the chosen method, and from its arrays to a result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fcakit.algorithms import basis, concepts, covers, next_closure, packing
from fcakit.algorithms.causes import Causes
from fcakit.algorithms.choosing import Choice
from fcakit.algorithms.concepts import ConceptTree, DualTree
from fcakit.algorithms.implications import Basis, affordable
from fcakit.algorithms.levelwise import Edges, Levelwise
from fcakit.algorithms.plan import ranking
from fcakit.algorithms.stability import Transform
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.run import Venue
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import InputError
from fcakit.results import forecast
from fcakit.results.base import Result
from fcakit.results.concepts import Concepts, Family
from fcakit.results.implications import Implications
from fcakit.results.lattice import Lattice
from fcakit.results.origin import Origin
from fcakit.results.rules import Between, Rules
from fcakit.views.numbers import decimal
from fcakit.words import option

Part = TypeVar("Part")
Found = TypeVar("Found", bound=Result[Any])

UNFINISHED = {
    "premises": "These implications hold, but need not belong to the canonical basis.",
    "direct": "More may follow from these premises than is listed.",
}
FILTERED_TREE = (
    "A spanning tree filtered by confidence does not determine every confident rule; "
    "the basis of covers does."
)


class Level(NamedTuple):
    """What the level-wise method finds among the sets of one size.

    Attributes
    ----------
    size
        The number of attributes.
    implications
        Those of the canonical basis whose premise has this size.
    rules
        Those of the Luxenburger tree that have this many attributes on their two sides.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> [len(level.implications) for level in ctx.levels()]
    [1, 4, 3, 0, 1, 1, 0]
    """

    size: int
    implications: Implications
    rules: Rules


def implications(
    origin: Origin, min_count: int, max_premise: int, method: str, venue: Venue
) -> Implications:
    rows = origin.data().rows
    if method in UNFINISHED:
        return _from_premises(origin, min_count, max_premise, method, venue)
    with _handing_over(lambda found: Implications._of_basis(origin, found or _joined(rows, []))):
        if method == "auto":
            forecast.foresee(rows, min_count, forecast.BASIS)
            found = Choice(rows, min_count, max_premise).basis(venue)
        elif method == "walk":
            forecast.foresee(rows, min_count, forecast.WALKED_BASIS)
            found = basis.canonical_basis(rows, min_count, max_premise, venue)
        elif venue.executor is not None or venue.checkpoint is not None:
            raise InputError(f"Checkpoints and clusters need {option('method', 'auto')}.")
        elif method == "next-closure":
            found = next_closure.canonical_basis(rows, min_count, max_premise)
        else:
            parts: list[Basis] = []
            with salvaging(lambda _: _joined(rows, _affordable(parts, lambda part: part.counts))):
                for level in Levelwise(rows, min_count, max_premise, with_tree=False).levels():
                    parts.append(level.basis)  # noqa: PERF401 (what is appended must survive an error)
                found = watch.aside(lambda: _joined(rows, parts))
    return Implications._of_basis(origin, found)


def _from_premises(
    origin: Origin, min_count: int, max_premise: int, kind: str, venue: Venue
) -> Implications:
    rows = origin.data().rows

    def partial(found: Basis | None) -> Implications:
        return Implications._of_basis(origin, found or _joined(rows, []))._marked_incomplete(
            UNFINISHED[kind]
        )

    with _handing_over(partial):
        ranked = watch.aside(lambda: Causes(rows, min_count, max_premise))
        found = ranked.direct_basis(venue) if kind == "direct" else ranked.canonical_basis(venue)
    return Implications._of_basis(origin, found)


def levels(origin: Origin, min_count: int) -> Iterator[Level]:
    rows = origin.data().rows
    for size, found, edges in Levelwise(
        rows, min_count, packing.MAX_WIDTH, with_tree=True
    ).levels():
        if len(found.counts) or len(edges.counts) or found.saturations:
            yield Level(
                size,
                Implications._of_basis(origin, _joined(rows, [found])),
                _tree_rules(origin, [edges]),
            )


def all_concepts(origin: Origin, min_count: int, venue: Venue) -> Concepts:
    forecast.foresee(origin.data().rows, min_count, forecast.CONCEPTS)
    tree = _tree(origin, min_count, venue)
    with _handing_over(lambda _: _first_concepts(origin, tree)):
        return watch.aside(lambda: Concepts(Family.of(origin, tree, min_count)))


def lattice(origin: Origin, min_count: int, venue: Venue) -> Lattice:
    forecast.foresee(origin.data().rows, min_count, forecast.LATTICE)
    tree = _tree(origin, min_count, venue)
    with _handing_over(lambda _: _first_concepts(origin, tree)):
        # Stability needs the steps that the covers come from, and finding them is most of the work.
        transform = Transform(tree) if min_count <= 1 and not isinstance(tree, DualTree) else None
        order = watch.aside(
            lambda: covers.lattice_order(tree, transform.sweep if transform else None)
        )
    return Lattice(Family(origin, tree, order.nodes, min_count, transform=transform), order)


def rules(
    origin: Origin, min_count: int, min_confidence: float, kind: str, method: str, venue: Venue
) -> Rules:
    rows = origin.data().rows

    def confident(found: Rules) -> Rules:
        kept = found[found.measure("confidence") >= min_confidence] if min_confidence else found
        return kept._marked_incomplete(FILTERED_TREE) if kind == "tree" and min_confidence else kept

    def between(tree: ConceptTree, order: covers.Order) -> Rules:
        found = kept(tree, order)
        if not found and len(order.covers):
            uppers, lowers = tree.counts[order.nodes[order.covers.T]]
            best = decimal(float((lowers / uppers).max()))
            found.notes += (
                f"No rule reaches {option('min_confidence', min_confidence)}; the best with "
                f"exceptions has {best}.",
            )
        return found

    def kept(tree: ConceptTree, order: covers.Order) -> Rules:
        if kind == "tree":
            uppers = covers.spanning_tree(tree, order)
            return confident(Rules(origin, Between(origin.data(), tree, uppers, order.nodes[1:])))
        return Rules(
            origin,
            Between(origin.data(), tree, *covers.confident_covers(tree, order, min_confidence)),
        )

    edges: list[Edges] = []
    with _handing_over(
        lambda _: confident(_tree_rules(origin, _affordable(edges, lambda part: part.counts)))
    ):
        if method == "levelwise":
            for level in Levelwise(rows, min_count, packing.MAX_WIDTH, with_tree=True).levels():
                edges.append(level.edges)  # noqa: PERF401
            return watch.aside(lambda: confident(_tree_rules(origin, edges)))
        forecast.foresee(rows, min_count, forecast.of_rules(min_confidence))
        tree = concepts.list_concepts(rows, min_count, venue)
        return watch.aside(lambda: between(tree, covers.lattice_order(tree)))


def explained(result: Found, origin: Origin, **thresholds: Any) -> Found:
    """An empty result says which threshold emptied it."""
    given = " and ".join(
        option(name, value) for name, value in thresholds.items() if value is not None
    )
    if not result and given and not result.notes:
        most = origin.data().columns.sizes.max(initial=0)
        result.notes = (
            f"There are no {result._kind} within {given}. The commonest attribute has {most:,} of "
            f"{len(origin.data().rows):,} objects.",
        )
    return result


def _tree(origin: Origin, min_count: int, venue: Venue) -> ConceptTree:
    rows = origin.data().rows
    none = ConceptTree.flat(rows.part(0, 0), np.zeros(0, np.int32))
    with _handing_over(lambda tree: Concepts(Family.of(origin, tree or none, None))):
        return concepts.list_concepts(rows, min_count, venue)


def _first_concepts(origin: Origin, tree: ConceptTree) -> Concepts:
    counts = tree.counts[: watch.affords(concepts.BYTES_EACH, concepts.A_SECOND)]
    return Concepts(Family(origin, tree, packing.falling_order(counts), None))


def _affordable(levels: list[Part], counts: Callable[[Part], Ints]) -> list[Part]:
    totals = np.cumsum([len(counts(level)) for level in levels])
    return levels[: np.searchsorted(totals, affordable(), "right")]


def _joined(rows: SetList, parts: Sequence[Basis]) -> Basis:
    saturations = sum(part.saturations for part in parts)
    return (
        Basis.join(parts, rows.universe)
        ._replace(saturations=saturations)
        .standardised(ranking(rows))
    )


def _tree_rules(origin: Origin, edges: Sequence[Edges]) -> Rules:
    rows, none = origin.data().rows, np.zeros(0, np.int32)
    intents = SetList.concatenate(
        [*(each.intents for each in edges), *(each.parents for each in edges)], rows.universe
    )
    counts = np.concatenate(
        [none, *(each.counts for each in edges), *(each.parent_counts for each in edges)]
    )
    length = len(counts) // 2
    lowers = concepts.standard_order(rows, intents.part(0, length), counts[:length])
    return Rules(
        origin, Between(origin.data(), ConceptTree.flat(intents, counts), lowers + length, lowers)
    )


def _handing_over(as_result: Callable[[Any], Result[Any]]) -> AbstractContextManager[None]:
    """Turn what a driver salvaged into a result that says it is incomplete."""
    return salvaging(lambda error: as_result(error.partial)._marked_incomplete(str(error)))
