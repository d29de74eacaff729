"""The commands that ask the data a question."""

from typing import Annotated

from fcakit.cli.groups import Input, MaxPremise, Support, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import positional, valued


def check(
    source: Input,
    output: Output,
    conclusion: Annotated[
        list[str], valued("ATTRIBUTE", "A part of the conclusion. Repeatable.", "--then")
    ],
    premise: Annotated[
        list[str] | None, valued("ATTRIBUTE", "A part of the premise. Repeatable.", "--if")
    ] = None,
) -> None:
    """Say whether some attributes imply others, with a proof or the objects that break it.

    Example: fcakit check examples/cafe.csv --if milk --then drink=latte
    """
    from fcakit.workflows.describing import of_answer

    output.check(source.file)
    output.record(of_answer(source.read().check(premise or (), conclusion)))


def follows(
    source: Input,
    output: Output,
    attributes: Annotated[list[str] | None, positional("ATTRIBUTE", "Those to start from.")] = None,
) -> None:
    """List what follows from some attributes.

    Example: fcakit follows examples/cafe.csv drink=espresso
    """
    from fcakit.workflows.describing import of_closure

    output.check(source.file)
    output.record(of_closure(source.read(), attributes or ()))


def leads_to(
    source: Input,
    attribute: Annotated[str, positional("ATTRIBUTE", "The one to be implied.")],
    support: Support,
    output: Output,
    max_premise: MaxPremise = None,
) -> None:
    """List the minimal premises that imply an attribute, most supported first.

    Example: fcakit leads-to examples/cafe.csv milk --max-premise 2
    """
    output.check(source.file)
    output.write(source.read().leads_to(attribute, **given(support, max_premise=max_premise)))
