from typing import Annotated

from fcakit.cli.groups import Input, Support, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import switch, valued


def info(
    source: Input,
    support: Support,
    output: Output,
    estimate: Annotated[
        bool, switch("--estimate", "Estimate the number of concepts and the time.")
    ] = False,
    budget_seconds: Annotated[
        float | None, valued("SECONDS", "Suggest a threshold for this counting time.")
    ] = None,
    budget_concepts: Annotated[
        int | None, valued("N", "Suggest a threshold for so many concepts.")
    ] = None,
) -> None:
    """Show how a file was read and scaled.

    Example: fcakit info examples/cafe.csv --estimate
    """
    from fcakit.workflows.describing import of_context

    output.check(source.file)
    context = source.read(quietly=True)
    budget = given(budget_seconds=budget_seconds, budget_concepts=budget_concepts)
    guess = context.estimate(**given(support), **budget) if estimate or budget else None
    output.record(of_context(context, guess))
