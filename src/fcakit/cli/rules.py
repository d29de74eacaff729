from typing import Annotated

from typer import Option

from fcakit.cli.groups import Cluster, Input, Support, keywords
from fcakit.cli.output import Output


def rules(
    source: Input,
    support: Support,
    output: Output,
    cluster: Cluster,
    min_confidence: Annotated[
        float | None, Option(help="The least confidence, from 0 to 1.")
    ] = None,
    basis: Annotated[str, Option(help="covers, or a spanning tree of them.")] = "covers",
    method: Annotated[str, Option(help="auto, or levelwise for the tree.")] = "auto",
    exact: Annotated[bool, Option("--exact", help="List the implications too.")] = False,
    sort: Annotated[
        str | None,
        Option(help="count, support, coverage, confidence, lift, leverage or conviction."),
    ] = None,
    mentions: Annotated[
        list[str] | None, Option(help="Only rules with this attribute. Repeatable.")
    ] = None,
    concludes: Annotated[
        list[str] | None, Option(help="Only rules that conclude this. Repeatable.")
    ] = None,
    short: Annotated[bool, Option("--short", help="Use the shortest equivalent premises.")] = False,
) -> None:
    """List the Luxenburger basis: the rules that mostly hold, without redundancy."""
    output.check(source.file)
    context, options = source.read(), keywords(support)
    with output.keeping_partial(), cluster.connect() as client:
        found = context.rules(
            min_confidence=min_confidence, basis=basis, method=method, executor=client, **options
        )
        if exact or min_confidence == 1:  # no approximate rule has confidence 1
            found = found.with_exact(context.implications(executor=client, **options))
        if mentions or concludes:
            found = found.where(mentions=mentions or (), concludes=concludes or ())
        found = found.short() if short else found
        output.write(found.sort(sort) if sort else found)
