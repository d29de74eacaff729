from pathlib import Path
from typing import Annotated

from fcakit.cli.groups import Input, given
from fcakit.cli.output import check_target
from fcakit.cli.parameters import positional, switch, valued


def convert(
    source: Input,
    out: Annotated[
        Path, positional("OUT", "A .cxt, .cex, .csv, .dat or .json file, perhaps with .gz.")
    ],
    format: Annotated[
        str | None,
        valued(
            "FORMAT",
            "cxt, cex, csv, binary-csv, fimi or json; by default, as OUT ends.",
            "--format",
        ),
    ] = None,
    drop_names: Annotated[
        bool, switch("--drop-names", "Number the objects, as FIMI needs.")
    ] = False,
) -> None:
    """Write the context in another format.

    Example: fcakit convert examples/cafe.csv cafe.cxt
    """
    check_target(out, source.file)
    source.read().save(out, **given(format=format, drop_names=drop_names))
