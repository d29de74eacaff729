from typing import Annotated

from typer import Option

from fcakit.cli.groups import Checkpoint, Cluster, Input, Support, keywords
from fcakit.cli.output import Output, tell


def implications(
    source: Input,
    support: Support,
    output: Output,
    checkpoint: Checkpoint,
    cluster: Cluster,
    max_premise: Annotated[int | None, Option(help="The most attributes in a premise.")] = None,
    method: Annotated[str, Option(help="auto, levelwise or next-closure.")] = "auto",
    short: Annotated[bool, Option("--short", help="Use the shortest equivalent premises.")] = False,
    saturations: Annotated[
        bool, Option("--saturations", help="Say how many the method made.")
    ] = False,
) -> None:
    """List the canonical basis: the fewest rules from which all that always hold follow."""
    output.check(source.file, checkpoint.checkpoint)
    context = source.read()
    with output.keeping_partial(), cluster.connect() as client:
        basis = context.implications(
            max_premise=max_premise,
            method=method,
            executor=client,
            **keywords(support, checkpoint),
        )
        output.write(basis.short() if short else basis)
    if saturations:
        tell(f"{basis.saturations:,} saturations.")
