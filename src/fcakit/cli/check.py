"""The commands that ask the data a question."""

from typing import Annotated, Any

from typer import Argument, Option

import fcakit as fca
from fcakit.cli.groups import Input, Support, keywords
from fcakit.cli.output import Output


def check(
    source: Input,
    output: Output,
    conclusion: Annotated[
        list[str], Option("--then", help="An attribute of the conclusion. Repeatable.")
    ],
    premise: Annotated[
        list[str] | None, Option("--if", help="An attribute of the premise. Repeatable.")
    ] = None,
) -> None:
    """Say whether some attributes imply others, with a proof or the objects that break it."""
    output.check(source.file)
    answer = source.read().check(premise or (), conclusion)
    output.record(lambda: _fields(answer), answer.lines)


def follows(
    source: Input,
    output: Output,
    attributes: Annotated[list[str] | None, Argument(help="The attributes to start from.")] = None,
) -> None:
    """List what follows from some attributes."""
    output.check(source.file)
    concept = source.read().concept(attributes=attributes or ())
    gained = [name for name in concept.intent if name not in (attributes or ())]
    lines = [
        f"Objects with these attributes: {concept.count:,}. They all also have:",
        *(f"  {name}" for name in gained or ["nothing else"]),
    ]
    output.record(
        lambda: {"count": concept.count, "closure": concept.intent},
        lambda: (
            lines
            if concept.count
            else ["No object has these attributes, so vacuously everything follows."]
        ),
    )


def leads_to(
    source: Input,
    attribute: Annotated[str, Argument(help="The attribute to be implied.")],
    support: Support,
    output: Output,
    max_premise: Annotated[int | None, Option(help="The most attributes in a premise.")] = None,
) -> None:
    """List the minimal premises that imply an attribute, most supported first."""
    output.check(source.file)
    output.write(source.read().leads_to(attribute, max_premise=max_premise, **keywords(support)))


def _fields(answer: "fca.Answer") -> dict[str, Any]:
    names = ("holds", "vacuous", "count", "confidence", "counterexamples", "missing")
    return {name: getattr(answer, name) for name in names} | {
        "proof": answer.proof.to_polars().to_dicts()
    }
