"""One offline page about a context, for a reader who does not know the field."""

import itertools
import math
from importlib import resources
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from fcakit.algorithms.concepts import has_few_concepts
from fcakit.algorithms.estimation import least_count_that
from fcakit.context import Context
from fcakit.data.names import NameSets
from fcakit.engine.checks import least_count
from fcakit.engine.options import Limits, watched
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import optional
from fcakit.files import Location, writing
from fcakit.results.base import Result
from fcakit.results.concepts import Concepts
from fcakit.results.diagram import Diagram
from fcakit.views.numbers import percent

MOST_CONCEPTS = 3000  # decides the support threshold, if none is given
MOST_ROWS, MOST_NAMES = 3000, 150_000  # in one table
FEW_ATTRIBUTES = 200  # of more, far too many sets never occur together to list them
DEFAULT_CONFIDENCE = 0.7
OBJECTS_SHOWN, GENERATORS_SHOWN = 40, 8


@watched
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
    """Write one page about a context that works offline.

    Parameters
    ----------
    context
        The data.
    path
        The .html file.
    title
        The page's heading.
    min_support, min_count, min_confidence
        Thresholds for its tables. Those not given are chosen to keep the page small, and it states
        them.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> fca.report(ctx, "beings.html", title="Living beings")
    """
    with salvaging(lambda _: None):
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
    diagram = context.draw(min_count=0 if is_chosen or count > objects else count)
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
                "edges": diagram._picture.edges,
            },
        )
    )


def _affordable_count(context: Context) -> int:
    """Nearly the least threshold that leaves few enough concepts."""
    rows = context._table.rows
    return least_count_that(
        lambda count: has_few_concepts(rows, MOST_CONCEPTS, count), 0, max(len(rows), 1)
    )


def _table(result: Result[Any], **extras: bool) -> dict[str, Any]:
    """The first rows by column, with attributes as their positions."""
    sheet = result._sheet(**extras)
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
    shown = cast(Concepts, diagram.concepts)
    bounds, table, intents = (
        shown.stability_bounds()._as_shown(),
        shown._family.table,
        shown._intents(),
    )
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
