from typing import Annotated

from fcakit.cli.groups import Cluster, Input, MaxPremise, MinConfidence, Short, Support, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import switch, valued

FEW = 30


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
        valued(
            "MEASURE",
            "count, support, coverage, confidence, lift, leverage, conviction or p_value.",
        ),
    ] = None,
    mentions: Annotated[
        list[str] | None, valued("ATTRIBUTE", "Only rules that have it. Repeatable.")
    ] = None,
    concludes: Annotated[
        list[str] | None,
        valued(
            "ATTRIBUTE", "Search for rules that conclude it, or a value of a column. Repeatable."
        ),
    ] = None,
    premise: Annotated[
        list[str] | None,
        valued("ATTRIBUTE", "Search for premises that have it. Repeatable.", "--given"),
    ] = None,
    max_premise: MaxPremise = None,
    min_lift: Annotated[
        float | None, valued("LIFT", "Search for rules with at least this lift.")
    ] = None,
    significant: Annotated[
        float | None, valued("LEVEL", "Search for rules that are no chance, as at 0.05.")
    ] = None,
    top: Annotated[
        int | None, valued("N", "Search for the best by --sort; by default by leverage.")
    ] = None,
    short: Short = False,
) -> None:
    """List the Luxenburger basis: the rules that mostly hold, without redundancy. Or search.

    A search lists every rule with one conclusion that passes the thresholds and beats each part of
    its premise.

    Example: fcakit rules examples/cafe.csv --min-support 0.2 --min-confidence 0.8
    """
    output.check(source.file)
    options = given(support, min_confidence=min_confidence, basis=basis, method=method, exact=exact)
    options |= given(sort=sort, mentions=mentions, concludes=concludes, short=short)
    options |= given(
        given=premise, max_premise=max_premise, min_lift=min_lift, significant=significant, top=top
    )
    context = source.read()
    with output.keeping_partial(), cluster.connect() as client:
        output.write(found := context.rules(executor=client, **options))
    if len(found) > FEW and not (sort or top):
        output.hint("These are the most supported. For the strongest, add --top 10.")
