from pathlib import Path
from typing import Annotated

from typer import Option

from fcakit.cli.groups import Input, Support, keywords
from fcakit.cli.output import check_target, tell


def draw(
    source: Input,
    output: Annotated[
        Path, Option("--output", "-o", help="An .svg, .png, .pdf, .dot or .tex file.")
    ],
    support: Support,
    top: Annotated[
        int | None, Option(metavar="K", help="Of more than K concepts, draw the K most stable.")
    ] = None,
    labels: Annotated[str, Option(help="reduced or full.")] = "reduced",
) -> None:
    """Draw the lattice or, if it is large, its most stable concepts."""
    from fcakit.drawing import format_for

    format_for(output)
    check_target(output, source.file)
    diagram = source.read().draw(output, labels=labels, max_concepts=top, **keywords(support))
    tell(f"Wrote {output}. {diagram.picture.caption[0]}")
