"""What is known beforehand: implications from the user, or what a scaling says by itself."""

import itertools
from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from fcakit.algorithms.extents import holders_of
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.relative import relative_basis
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.results.implications import Implications
from fcakit.results.origin import Origin
from fcakit.scaling.conditions import points_of
from fcakit.scaling.fitted import FittedScale, parse_levels
from fcakit.words import option

Background: TypeAlias = Implications | Literal["scales"]
Pair = tuple[list[str], list[str] | None]

ROWS_SHOWN = 5
NOTE = "These are complete together with the background knowledge, not without it."


def checked(origin: Origin, background: Background) -> tuple[SetList, SetList]:
    """Its premises and conclusions, which the data must not break."""
    if isinstance(background, str) and background == "scales":
        background = of_scales(origin)
    if not isinstance(background, Implications):
        raise InputError(f"{option('background')} takes implications, or the word scales.")
    table, (premises, conclusions) = origin.data(), background._sides_among(origin.attributes)
    is_never = conclusions.sizes == 0
    breakers = holders_of(table.rows, premises, conclusions)
    unexpected = holders_of(table.rows, premises.take(np.flatnonzero(is_never)))
    unexpected = unexpected.keep(table.rows.sizes[unexpected.members] < table.rows.universe)
    for rules, objects in (
        (np.arange(len(premises)), breakers),
        (np.flatnonzero(is_never), unexpected),
    ):
        for first in np.flatnonzero(objects.sizes)[:1]:
            more = f" and {len(objects[first]) - ROWS_SHOWN:,} more" * (
                len(objects[first]) > ROWS_SHOWN
            )
            rows = ", ".join(table.places(objects[first][:ROWS_SHOWN])) + more
            raise InputError(
                f"The data breaks the known implication {background[int(rules[first])]}: see {rows}."
            )
    return premises, conclusions


def relative(basis: Implications, known: tuple[SetList, SetList], max_premise: int) -> Implications:
    """`basis` is the canonical one, or its part with frequent and short premises."""
    assert basis._counts is not None
    found = relative_basis(
        Basis(*basis._sides(), basis._counts, basis.saturations), *known, max_premise
    )
    result = Implications._of_basis(basis._origin, found)
    result.notes = (NOTE,)
    return result


def of_scales(origin: Origin) -> Implications:
    if origin.scaling is None:
        raise InputError("This context was not scaled from a raw table, so its scales say nothing.")
    pairs = (pair for name in origin.values for pair in _truisms(origin.scales[name], origin))
    return Implications.from_pairs(pairs, origin.attributes.all)


def _truisms(scale: FittedScale, origin: Origin) -> Iterator[Pair]:
    names, size = list(scale.attributes), len(scale.levels)
    if scale.keeps_missing:
        yield from (([name, names[-1]], None) for name in names[:-1])
        names.pop()
    if scale.kind in ("nominal", "bins"):
        yield from ((list(pair), None) for pair in itertools.combinations(names, 2))
    elif scale.kind.endswith("ordinal"):
        at_most, at_least = names[:-size], names[-size:]
        yield from (([high], [low]) for low, high in itertools.pairwise(at_least))
        yield from (([low], [high]) for low, high in itertools.pairwise(at_most))
        yield from ((list(pair), None) for pair in zip(at_most, at_least[1:], strict=False))
        column = origin.values[scale.column]
        if len(column.codes) and not len(column.gaps()):
            is_end = [True, True]
            if scale.reading != "text":  # a threshold beyond all values is a fact about the data
                points, levels = (
                    points_of(column),
                    parse_levels(scale.levels, scale.reading).to_physical(),
                )
                is_end = [points.min() == levels[0], points.max() == levels[-1]]
            yield [], at_least[:1] * bool(is_end[0]) + at_most[-1:] * bool(is_end[1])
