from typing import Annotated

from typer import Exit

import fcakit as fca
from fcakit.cli.groups import Input, positional
from fcakit.cli.output import BROKEN, Output, tell
from fcakit.errors import InputError


def validate(
    basis: Annotated[str, positional("BASIS", "Saved implications, or lines such as: a, b -> c")],
    source: Input,
    output: Output,
) -> None:
    """List the rows that break each implication. Exits 0 if there are none, and 1 if there are.

    Example: fcakit validate basis.json examples/cafe.csv
    """
    output.check(source.file, basis)
    implications = load_implications(basis)
    violations = implications.violations(source.read(implications.scaling))
    tell(f"Broken: {len(violations):,} of {len(implications):,} implications.")
    output.write(violations)
    if violations:
        raise Exit(BROKEN)


def load_implications(path: str) -> "fca.Implications":
    loaded = fca.load(path)
    if not isinstance(loaded, fca.Implications):
        raise InputError(
            f"{path} holds rules that only mostly hold. Use a file from `fcakit implications`."
        )
    for note in () if loaded.complete else (f"{path} is incomplete.", *loaded.notes):
        tell(note)
    return loaded
