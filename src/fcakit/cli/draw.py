from pathlib import Path
from typing import Annotated

from fcakit.cli.groups import Graded, Input, Logic, Support, given
from fcakit.cli.output import check_target, tell
from fcakit.cli.parameters import valued


def draw(
    source: Input,
    output: Annotated[
        Path, valued("FILE", "An .svg, .png, .pdf, .dot or .tex file.", "--output", "-o")
    ],
    support: Support,
    top: Annotated[
        int | None, valued("K", "Of more than K concepts, draw the K most stable.")
    ] = None,
    labels: Annotated[str | None, valued("KIND", "reduced, as by default, or full.")] = None,
    graded: Graded = False,
    logic: Logic = None,
) -> None:
    """Draw the lattice or, if it is large, its most stable concepts.

    Example: fcakit draw examples/living_beings.cxt -o lattice.svg
    """
    check_target(output, source.file)
    options = given(support, labels=labels, max_concepts=top)
    if graded or logic:
        diagram = source.read_graded(logic, options).lattice().draw(output)
    else:
        diagram = source.read().draw(output, **options)
    tell(f"Wrote {output}. {diagram.caption}")
