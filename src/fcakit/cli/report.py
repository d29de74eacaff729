from pathlib import Path
from typing import Annotated

import fcakit as fca
from fcakit.cli.groups import Input, MinConfidence, Support, given
from fcakit.cli.output import check_target, tell
from fcakit.cli.parameters import valued


def report(
    source: Input,
    output: Annotated[Path, valued("FILE", "The .html file to write.", "--output", "-o")],
    support: Support,
    target: Annotated[str | None, valued("NAME", "An outcome to centre the page on.")] = None,
    min_confidence: MinConfidence = None,
    title: Annotated[str | None, valued("TEXT", "By default, the file's name.")] = None,
) -> None:
    """Write one page that works offline, with findings, suspect rows, rules and concepts.

    Example: fcakit report examples/cafe.csv -o cafe.html
    """
    from fcakit.workflows.preparing import compiling_beside_report

    check_target(output, source.file)
    name = "the data" if source.file == "-" else Path(source.file).name
    options = given(
        support,
        min_confidence=min_confidence,
        target=target,
        title=title or f"What stands out in {name}",
    )
    context = source.read()
    with compiling_beside_report(context.shape[1]):
        fca.report(context, output, **options)
    tell(f"Wrote {output}.")
