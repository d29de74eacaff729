from typing import Annotated

import fcakit as fca
from fcakit.cli.groups import (
    Cluster,
    Graded,
    Input,
    Logic,
    MaxPremise,
    Resuming,
    Short,
    Support,
    given,
)
from fcakit.cli.output import Output, tell
from fcakit.cli.parameters import switch, valued


def implications(
    source: Input,
    support: Support,
    output: Output,
    resuming: Resuming,
    cluster: Cluster,
    max_premise: MaxPremise = None,
    method: Annotated[
        str | None, valued("NAME", "auto, walk, premises, levelwise or next-closure.")
    ] = None,
    basis: Annotated[
        str | None, valued("NAME", "canonical, or direct: every proper premise.")
    ] = None,
    background: Annotated[
        str | None, valued("FILE", "Implications known to hold, or the word scales.")
    ] = None,
    graded: Graded = False,
    logic: Logic = None,
    short: Short = False,
    saturations: Annotated[bool, switch("--saturations", "Say how many the method made.")] = False,
) -> None:
    """List the canonical basis: the fewest rules from which all that always hold follow.

    Example: fcakit implications examples/cafe.csv --min-support 0.3
    """
    output.check(source.file, resuming.checkpoint, background)
    if graded or logic:
        unsupported = (
            given(support, resuming, cluster),
            max_premise,
            method,
            basis,
            background,
            short,
        )
        output.write(source.read_graded(logic, *unsupported).implications())
        return
    known = background if background in (None, "scales") else fca.load(str(background))
    context, options = (
        source.read(),
        given(
            support, resuming, max_premise=max_premise, method=method, basis=basis, background=known
        ),
    )
    with output.keeping_partial(), cluster.connect() as client:
        output.write(found := context.implications(short=short, executor=client, **options))
    if context.scaling and background is None and len(found) and not found[-1].count:
        output.hint("--background scales leaves out what only restates the scaling of the columns.")
    if saturations:
        tell(f"{found.saturations:,} saturations.")
