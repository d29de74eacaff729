import dataclasses
import textwrap
from typing import Annotated, Any

from typer import Option

import fcakit as fca
from fcakit.cli.groups import Input, Support, keywords
from fcakit.cli.output import Output


def info(
    source: Input,
    support: Support,
    output: Output,
    estimate: Annotated[
        bool, Option("--estimate", help="Estimate the number of concepts and the time.")
    ] = False,
    budget_seconds: Annotated[
        float | None, Option(help="Suggest a threshold for this counting time.")
    ] = None,
    budget_concepts: Annotated[
        int | None, Option(help="Suggest a threshold for so many concepts.")
    ] = None,
) -> None:
    """Show how a file was read and scaled."""
    output.check(source.file)
    context = source.read(quietly=True)
    if not estimate and budget_seconds is None and budget_concepts is None:
        output.record(lambda: _fields(context), lambda: _lines(context))
        return
    guess = context.estimate(
        budget_seconds=budget_seconds, budget_concepts=budget_concepts, **keywords(support)
    )
    output.record(
        lambda: {**_fields(context), "estimate": dataclasses.asdict(guess)},
        lambda: [*_lines(context), str(guess)],
    )


def _fields(context: "fca.Context") -> dict[str, Any]:
    scales = list((context.scaling or {}).values())
    columns = [
        {
            "column": scale.column,
            "scale": scale.kind,
            "attributes": scale.attributes,
            "missing": scale.missing,
            "reason": "" if scale.kind == "labels" else scale.reason,
        }
        for scale in scales
    ]
    return {
        "objects": context.shape[0],
        "attributes": context.shape[1],
        "crosses": context.crosses,
        "missing": sum(scale.missing for scale in scales),
        "notes": context.notes,
        "scaling": columns,
    }


def _lines(context: "fca.Context") -> list[str]:
    from fcakit.names import some

    lines = [repr(context).removeprefix("Context(").removesuffix(")")]
    if context.scaling is None:
        return [
            *lines,
            f"Objects: {some(context.objects)}",
            f"Attributes: {some(context.attributes, 12)}",
            *context.notes,
        ]
    rows = [("column", "scale", "missing", "became"), *context.scaling.summary()]
    width = max(len(row[0]) for row in rows)
    table = [
        f"{name:<{width}}  {kind:<12}  {missing:>7}  "
        f"{textwrap.shorten(became, 110, placeholder=' …')}"
        for name, kind, missing, became in rows
    ]
    notes = ["", *context.notes] if context.notes else []
    return [*lines, "", *table, *notes]
