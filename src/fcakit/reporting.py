"""One offline page about a context, for a reader who does not know the field."""

import itertools
import math
from importlib import resources
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms.concepts import has_few_concepts
from fcakit.context import Context
from fcakit.drawing import Diagram, draw_context
from fcakit.errors import optional
from fcakit.files import Location, writing
from fcakit.names import NameSets
from fcakit.options import Limits, least_count, watching
from fcakit.results import Result
from fcakit.views.numbers import percent
from fcakit.watch import salvaging

MOST_CONCEPTS = 3000  # decides the support threshold, if none is given
MOST_ROWS, MOST_NAMES = 3000, 150_000  # in one table
FEW_ATTRIBUTES = 200  # of more, far too many sets never occur together to list them
DEFAULT_CONFIDENCE = 0.7
OBJECTS_SHOWN, GENERATORS_SHOWN = 40, 8


def report(
    context: Context,
    path: Location,
    *,
    title: str = "Concept analysis",
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    **limits: Unpack[Limits],
) -> None:
    """Write the page. Thresholds that are not given are chosen to keep it small, and it states them."""
    with watching(limits) as watch, salvaging(lambda _: None):
        page = watch.aside(lambda: _page(context, title, min_support, min_count, min_confidence))
    with writing(path) as stream:
        stream.write(page.encode())


def _page(
    context: Context,
    title: str,
    min_support: float | None,
    min_count: int | None,
    min_confidence: float | None,
) -> str:
    jinja = optional("jinja2", "draw")
    objects, width = context.shape
    is_chosen = min_support is None and min_count is None
    count = least_count(objects, min_support, min_count)
    if is_chosen:
        count = _affordable_count(context)
    confidence = DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
    diagram = draw_context(context, None, min_count=0 if is_chosen or count > objects else count)
    concepts = context.concepts(min_count=count)
    concepts.stability_bounds()
    lists_unsupported = not count or (is_chosen and count == 1 and width <= FEW_ATTRIBUTES)
    tables = [
        _table(context.implications(min_count=0 if lists_unsupported else count)),
        _table(context.rules(min_count=count, min_confidence=confidence)),
        _table(concepts, stability=True),
    ]
    files = resources.files("fcakit.views") / "report"
    template, style, script = (
        (files / name).read_text("utf-8") for name in ("page.html", "page.css", "page.js")
    )
    svg = diagram.render().decode()
    return str(
        jinja.Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            title=title,
            context=context,
            count=count,
            share=percent(count / max(objects, 1)),
            is_chosen=is_chosen,
            lists_unsupported=lists_unsupported,
            confidence=confidence,
            tables=tables,
            style=style,
            script=script,
            svg=svg[svg.index("<svg") :],
            data={
                "attributes": context.attributes,
                "tables": tables,
                "nodes": _nodes(diagram),
                "edges": diagram.picture.edges,
            },
        )
    )


def _affordable_count(context: Context) -> int:
    """Nearly the least threshold that leaves few enough concepts."""
    too_low, enough = 0, max(context.shape[0], 1)
    with watching({}) as watch:
        while enough > max(too_low + 1, 1.05 * too_low):
            trial = max(too_low + 1, int(math.sqrt(too_low * enough)))
            is_enough = has_few_concepts(context.table.rows, MOST_CONCEPTS, watch, trial)
            too_low, enough = (too_low, trial) if is_enough else (trial, enough)
    return enough


def _table(result: Result[Any], **extras: bool) -> dict[str, Any]:
    """The first rows by column, with attributes as their positions."""
    sheet = result.sheet(**extras)
    columns = sheet.columns(0, min(len(result), MOST_ROWS))
    names = sum(column.sets.offsets for column in columns.values() if isinstance(column, NameSets))
    shown = int(np.searchsorted(names, MOST_NAMES, "right")) - 1
    cells = {name: _cells(column, shown) for name, column in columns.items()}
    return {"kind": sheet.kind, "total": len(result), "shown": shown, "cells": cells}


def _cells(column: NDArray[Any] | NameSets, shown: int) -> list[Any]:
    if isinstance(column, NameSets):
        return column.sets.part(0, shown).to_lists()
    return list(map(_number, column[:shown].tolist()))


def _number(value: float) -> float | str | None:
    """In a form that JSON can hold, and short."""
    if math.isnan(value):
        return None
    if math.isinf(value):
        return "Infinity"
    short = value if isinstance(value, int) else float(f"{value:.9g}")
    return value if short == 1 else short


def _nodes(diagram: Diagram) -> list[dict[str, Any]]:
    bounds, table = diagram.concepts.stability_bounds().as_shown(), diagram.concepts.family.table
    intents = diagram.concepts.intents()
    return [
        {
            "intent": concept.intent,
            "count": concept.count,
            "objects": table.objects.of(table.extent(intents[number])[:OBJECTS_SHOWN]),
            "keys": list(itertools.islice(concept.attribute_generators(), GENERATORS_SHOWN)),
            "generators": list(itertools.islice(concept.object_generators(), GENERATORS_SHOWN)),
            "exact": bool(bounds.exact[number]),
            "bounds": [_number(float(column[number])) for column in bounds[:4]],
        }
        for number, concept in enumerate(diagram.concepts)
    ]
