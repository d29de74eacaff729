import sys
from typing import Annotated

import fcakit as fca
from fcakit.cli.groups import Input
from fcakit.cli.output import BROKEN, Output, tell
from fcakit.cli.parameters import positional, switch


def validate(
    rules: Annotated[
        str,
        positional("RULES", "Saved findings, rules or implications; or lines such as: a, b -> c"),
    ],
    source: Input,
    output: Output,
    every: Annotated[
        bool, switch("--all", "For implications: a verdict on each, not the rows that break some.")
    ] = False,
) -> None:
    """Try saved rules on new data. Exits 1 if an implication is broken, or another rule is weaker.

    Example: fcakit validate basis.json examples/cafe.csv
    """
    from fcakit.workflows.validation import scaling_needed, validation

    output.check(source.file, rules)
    loaded = load(rules)
    result, has_failed = validation(loaded, source.read(scaling_needed(loaded)), every=every)
    output.write(result)
    if has_failed:
        sys.exit(BROKEN)


def load(path: str) -> "fca.Findings | fca.Rules | fca.Implications":
    loaded = fca.load(path)
    for note in () if loaded.complete else (f"{path} is incomplete.", *loaded.notes):
        tell(note)
    return loaded
