from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fcakit.cli.groups import Input
from fcakit.cli.output import check_target


def convert(
    source: Input,
    out: Annotated[
        Path, Argument(help="A .cxt, .cex, .csv, .dat or .json file, perhaps with .gz.")
    ],
    format: Annotated[
        str | None, Option(help="cxt, cex, csv, fimi or json; by default, as OUT ends.")
    ] = None,
    drop_names: Annotated[
        bool, Option("--drop-names", help="Number the objects, as FIMI needs.")
    ] = False,
) -> None:
    """Write the context in another format."""
    check_target(out, source.file)
    source.read().save(out, format, drop_names=drop_names)
