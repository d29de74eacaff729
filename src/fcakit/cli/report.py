from pathlib import Path
from typing import Annotated

from typer import Option

import fcakit as fca
from fcakit.cli.groups import Input, Support, keywords
from fcakit.cli.output import check_target, tell


def report(
    source: Input,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    support: Support,
    min_confidence: Annotated[float | None, Option(help="For the rules; by default 0.7.")] = None,
    title: Annotated[str | None, Option(help="By default, the file's name.")] = None,
) -> None:
    """Write one page that works offline, with the diagram, the rules and the concepts."""
    check_target(output, source.file)
    title = (
        title
        or f"Concepts and rules in {'the data' if source.file == '-' else Path(source.file).name}"
    )
    fca.report(
        source.read(),
        output,
        title=title,
        min_confidence=min_confidence,
        **keywords(support),
    )
    tell(f"Wrote {output}.")
