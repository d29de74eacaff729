from typing import Annotated

from fcakit.cli.groups import Cluster, Input, MinConfidence, Short, Support, given, switch, valued
from fcakit.cli.output import Output


def rules(
    source: Input,
    support: Support,
    output: Output,
    cluster: Cluster,
    min_confidence: MinConfidence = None,
    basis: Annotated[
        str | None, valued("KIND", "covers, as by default, or a spanning tree of them.")
    ] = None,
    method: Annotated[str | None, valued("NAME", "auto, or levelwise for the tree.")] = None,
    exact: Annotated[bool, switch("--exact", "List the implications too.")] = False,
    sort: Annotated[
        str | None,
        valued("MEASURE", "count, support, coverage, confidence, lift, leverage or conviction."),
    ] = None,
    mentions: Annotated[
        list[str] | None, valued("ATTRIBUTE", "Only rules that have it. Repeatable.")
    ] = None,
    concludes: Annotated[
        list[str] | None, valued("ATTRIBUTE", "Only rules that conclude it. Repeatable.")
    ] = None,
    short: Short = False,
) -> None:
    """List the Luxenburger basis: the rules that mostly hold, without redundancy.

    Example: fcakit rules examples/cafe.csv --min-support 0.2 --min-confidence 0.8
    """
    output.check(source.file)
    options = given(support, min_confidence=min_confidence, basis=basis, method=method, exact=exact)
    options |= given(sort=sort, mentions=mentions, concludes=concludes, short=short)
    context = source.read()
    with output.keeping_partial(), cluster.connect() as client:
        output.write(context.rules(executor=client, **options))
