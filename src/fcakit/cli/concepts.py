from typing import Annotated

from fcakit.cli.groups import Cluster, Graded, Input, Logic, Resuming, Support, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import switch, valued
from fcakit.errors import InputError, LimitError


def concepts(
    source: Input,
    support: Support,
    output: Output,
    resuming: Resuming,
    cluster: Cluster,
    count: Annotated[bool, switch("--count", "Only count them.")] = False,
    stability: Annotated[
        bool, switch("--stability", "Add stability, log-stability and Δ.")
    ] = False,
    top: Annotated[int | None, valued("K", "Only the K most stable.")] = None,
    extent: Annotated[bool, switch("--extent", "Add the objects of each.")] = False,
    graded: Graded = False,
    logic: Logic = None,
) -> None:
    """List or count the concepts, or find the most stable.

    Example: fcakit concepts examples/cafe.csv --top 10
    """
    from fcakit.workflows.describing import of_count

    if resuming.checkpoint is not None and not count:
        raise InputError("--checkpoint goes with --count; a list of concepts is not saved midway.")
    if top is not None and (count or cluster.scheduler):
        raise InputError("--top goes with neither --count nor --scheduler.")
    output.check(source.file, resuming.checkpoint)
    if graded or logic:
        degrees = source.read_graded(logic, given(support, resuming, cluster), stability, top)
        if count:
            output.record(of_count(degrees.count_concepts(), is_complete=True))
        else:
            output.write(degrees.concepts())
        return
    context = source.read()
    with output.keeping_partial(extent=extent), cluster.connect() as client:
        if count:
            try:
                number = context.count_concepts(**given(support, resuming, executor=client))
            except LimitError as error:
                output.record(of_count(error.partial or 0, is_complete=False))
                raise
            output.record(of_count(number, is_complete=True))
        elif top is None:
            output.write(
                context.concepts(**given(support, executor=client)),
                stability=stability,
                extent=extent,
            )
        else:
            output.write(context.most_stable(top, **given(support)), extent=extent)
