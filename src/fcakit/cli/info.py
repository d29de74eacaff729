import dataclasses
import textwrap
from typing import Annotated, Any

from typer import Option

import fcakit as fca
from fcakit.cli.groups import Input, Limits, Support, keywords
from fcakit.cli.output import Output


def info(
    source: Input,
    support: Support,
    output: Output,
    limits: Limits,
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
    context, guess = source.read(quietly=True), None
    if estimate or budget_seconds is not None or budget_concepts is not None:
        guess = context.estimate(
            budget_seconds=budget_seconds,
            budget_concepts=budget_concepts,
            **keywords(support, limits),
        )
    extra = {} if guess is None else {"estimate": dataclasses.asdict(guess)}
    output.record(
        lambda: _fields(context) | extra, lambda: _lines(context) + [str(guess)] * bool(guess)
    )


def _fields(context: "fca.Context") -> dict[str, Any]:
    columns = [
        {
            "column": name,
            "scale": scale.kind,
            "attributes": scale.attributes,
            "missing": scale.missing,
            "reason": scale.reason * (scale.kind != "labels"),
        }
        for name, scale in (context.scaling or {}).items()
    ]
    sizes = dict(
        zip(("objects", "attributes", "crosses"), (*context.shape, context.crosses), strict=True)
    )
    return sizes | {
        "missing": sum(each.missing for each in (context.scaling or {}).values()),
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
    return [*lines, "", *table, *[""] * bool(context.notes), *context.notes]
