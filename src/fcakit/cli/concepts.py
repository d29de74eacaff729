from typing import Annotated

from typer import Option

from fcakit.cli.groups import Checkpoint, Cluster, Input, Support, keywords
from fcakit.cli.output import Output
from fcakit.errors import InputError, LimitError


def concepts(
    source: Input,
    support: Support,
    output: Output,
    checkpoint: Checkpoint,
    cluster: Cluster,
    count: Annotated[bool, Option("--count", help="Only count them.")] = False,
    stability: Annotated[
        bool, Option("--stability", help="Add stability, log-stability and Δ.")
    ] = False,
    top: Annotated[int | None, Option(metavar="K", help="Only the K most stable.")] = None,
    extent: Annotated[bool, Option("--extent", help="Add the objects of each.")] = False,
) -> None:
    """List or count the concepts, or find the most stable."""
    if checkpoint.checkpoint is not None and not count:
        raise InputError("--checkpoint goes with --count; a list of concepts is not saved midway.")
    if top is not None and (count or cluster.scheduler):
        raise InputError("--top goes with neither --count nor --scheduler.")
    output.check(source.file, checkpoint.checkpoint)
    context, options = source.read(), keywords(support)
    with output.keeping_partial(extent=extent), cluster.connect() as client:
        if count:
            try:
                _write_count(
                    output,
                    context.count_concepts(executor=client, **options, **keywords(checkpoint)),
                    is_complete=True,
                )
            except LimitError as error:
                _write_count(output, error.partial or 0, is_complete=False)
                raise
            return
        found = (
            context.concepts(executor=client, **options)
            if top is None
            else context.most_stable(top, **options)
        )
        output.write(found, stability=stability or top is not None, extent=extent)


def _write_count(output: Output, number: int, *, is_complete: bool) -> None:
    line = str(number) if is_complete else f"INCOMPLETE: at least {number}"
    output.record(lambda: {"complete": is_complete, "concepts": number}, lambda: [line])
