"""One offline page about a context, for a reader who does not know the field."""

import itertools
from importlib import resources
from typing import Any, Unpack, cast

from fcakit.algorithms.concepts import has_few_concepts
from fcakit.algorithms.estimation import least_count_that
from fcakit.context import Context
from fcakit.data.folding import fold
from fcakit.engine.checks import least_count
from fcakit.engine.options import Limits, watched
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import optional
from fcakit.files import Location, writing
from fcakit.results.concepts import Concepts
from fcakit.results.diagram import WHOLE, Diagram
from fcakit.views.numbers import amount, percent
from fcakit.workflows import report_rules, report_tables

MOST_CONCEPTS = 1000  # decides the support threshold, if none is given
FEW_ATTRIBUTES = 200  # of more, far too many sets never occur together to list them
DEFAULT_CONFIDENCE = 0.7
OBJECTS_SHOWN, GENERATORS_SHOWN, NAMES_SHOWN, SUSPECTS_SHOWN = 20, 8, 60, 10
STABLE_DRAWN = 14  # of a large lattice; more are too wide to read on paper
SCRIPTS = ("saving.js", "tables.js", "diagram.js")


@watched
def report(
    context: Context,
    path: Location,
    *,
    target: str | None = None,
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
    target
        An outcome on which to centre the findings and the rules, as in `Context.findings`.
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
        page = watch.aside(
            lambda: _page(context, target, title, min_support, min_count, min_confidence)
        )
    with writing(path) as stream:
        stream.write(page.encode())


def _page(
    context: Context,
    target: str | None,
    title: str,
    min_support: float | None,
    min_count: int | None,
    min_confidence: float | None,
) -> str:
    jinja = optional("jinja2", "draw")
    objects, width = context.shape
    is_chosen = min_support is None and min_count is None
    asked = least_count(objects, min_support, min_count)
    count = _affordable_count(context) if is_chosen else asked
    confidence = DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
    findings, rules = (
        context.findings(target),
        report_rules.short_rules(context, target, asked, confidence),
    )
    drawn = 0 if is_chosen or count > objects else count
    is_whole = has_few_concepts(context._table.rows, WHOLE, drawn)
    diagram = context.draw(min_count=drawn, max_concepts=None if is_whole else STABLE_DRAWN)
    basis_count = 0 if is_chosen and count == 1 and width <= FEW_ATTRIBUTES else count
    basis = context.implications(
        min_count=basis_count, background=None if context.scaling is None else "scales"
    )
    files, svg = resources.files("fcakit.views") / "report", diagram.render().decode()
    environment = jinja.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"whole": "{:,}".format, "percent": percent, "amount": amount}
    page = environment.from_string((files / "page.html").read_text("utf-8")).render(
        title=title,
        target=target,
        context=context,
        findings=findings,
        suspects=context.suspects(top=SUSPECTS_SHOWN),
        rules=report_tables.of_rules(rules),
        has_all_rules=rules.complete,
        basis=report_tables.of_implications(basis),
        concepts=report_tables.of_concepts(context.concepts(min_count=count)),
        attributes=rules._origin.attributes.all,
        asked=max(asked, min_count or 0),
        count=max(count, min_count or 0),
        basis_count=max(basis_count, min_count or 0),
        is_chosen=is_chosen,
        confidence=confidence,
        longest=report_rules.LONGEST_PREMISE,
        least_gain=report_rules.LEAST_GAIN,
        scope=diagram.caption,
        style=(files / "page.css").read_text("utf-8"),
        script="\n".join((files / name).read_text("utf-8") for name in SCRIPTS),
        svg=svg[svg.index("<svg") :],
        diagram={"nodes": _nodes(diagram), "edges": diagram._picture.edges},
    )
    return str(page)


def _affordable_count(context: Context) -> int:
    """Nearly the least threshold that leaves few enough concepts."""
    rows = context._table.rows
    return least_count_that(
        lambda count: has_few_concepts(rows, MOST_CONCEPTS, count), 0, max(len(rows), 1)
    )


def _nodes(diagram: Diagram) -> list[dict[str, Any]]:
    shown = cast(Concepts, diagram.concepts)
    bounds, table, intents = (
        shown.stability_bounds()._as_shown(),
        shown._family.table,
        shown._intents(),
    )
    return [
        {
            "intent": fold(concept.intent)[:NAMES_SHOWN],
            "more": max(len(fold(concept.intent)) - NAMES_SHOWN, 0),
            "count": concept.count,
            "objects": table.places(table.extent(intents[number])[:OBJECTS_SHOWN]),
            "keys": [
                fold(key)
                for key in itertools.islice(concept.attribute_generators(), GENERATORS_SHOWN)
            ],
            "stability": report_tables.stability_of(bounds, number),
        }
        for number, concept in enumerate(shown)
    ]
