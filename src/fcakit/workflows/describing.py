"""Short answers that are no table of results, as fields and in words."""

import dataclasses
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fcakit.context import Context
from fcakit.results.answer import Answer
from fcakit.results.estimate import Estimate
from fcakit.words import some


class Reply(NamedTuple):
    fields: Callable[[], dict[str, Any]]
    lines: Callable[[], list[str]]


def of_count(number: int, *, is_complete: bool) -> Reply:
    line = str(number) if is_complete else f"INCOMPLETE: at least {number}"
    return Reply(lambda: {"complete": is_complete, "concepts": number}, lambda: [line])


def of_answer(answer: Answer) -> Reply:
    names = ("holds", "vacuous", "count", "confidence", "counterexamples", "missing", "lines")
    fields = {name: getattr(answer, name) for name in names}
    return Reply(lambda: fields | {"proof": answer.proof.to_polars().to_dicts()}, answer._lines)


def of_closure(context: Context, attributes: Sequence[str]) -> Reply:
    concept = context.concept(attributes=attributes)
    gained = [f"  {name}" for name in concept.intent if name not in attributes] or [
        "  nothing else"
    ]
    lines = [f"Objects with these attributes: {concept.count:,}. They all also have:", *gained]
    if not concept.count:
        lines = ["No object has these attributes, so vacuously everything follows."]
    return Reply(lambda: {"count": concept.count, "closure": concept.intent}, lambda: lines)


def of_context(context: Context, estimate: Estimate | None) -> Reply:
    scales = list((context.scaling or {}).values())
    fields = {
        "objects": context.shape[0],
        "attributes": context.shape[1],
        "crosses": context.crosses,
        "missing": sum(scale.missing for scale in scales),
        "notes": context.notes,
        "scaling": [
            {
                "column": scale.column,
                "scale": scale.kind,
                "attributes": scale.attributes,
                "missing": scale.missing,
                "reason": "" if scale.kind == "labels" else scale.reason,
            }
            for scale in scales
        ],
    } | ({"estimate": dataclasses.asdict(estimate)} if estimate else {})
    closing = [*context.notes, *([str(estimate)] if estimate else [])]
    return Reply(lambda: fields, lambda: [context._table.size, *_contents(context), *closing])


def _contents(context: Context) -> list[str]:
    if context.scaling is None:
        return [f"Objects: {some(context.objects)}", f"Attributes: {some(context.attributes, 12)}"]
    rows = [("column", "scale", "missing", "became"), *context.scaling._summary()]
    width = max(len(row[0]) for row in rows)
    table = [
        f"{name:<{width}}  {kind:<12}  {missing:>7}  {textwrap.shorten(became, 110, placeholder=' …')}"
        for name, kind, missing, became in rows
    ]
    return ["", *table, *[""] * bool(context.notes)]
