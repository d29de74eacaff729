import sys
from pathlib import Path
from typing import Annotated

import fcakit as fca
from fcakit.cli.groups import Input
from fcakit.cli.output import CUT_SHORT, Output, check_target, tell
from fcakit.cli.parameters import valued
from fcakit.cli.validate import load
from fcakit.errors import InputError
from fcakit.views.text import printable


def explore(
    source: Input,
    output: Output,
    state: Annotated[
        Path | None, valued("FILE", "Where answers are saved; by default FILE.exploration.json.")
    ] = None,
    background: Annotated[str | None, valued("FILE", "Implications known to hold.")] = None,
) -> None:
    """Ask you about each open implication, until the examples and the rules say it all.

    Example: fcakit explore examples/living_beings.cxt --state answers.json
    """
    if source.file == "-":
        raise InputError("explore reads your answers from standard input, so it needs a file.")
    path = state or Path(f"{source.file}.exploration.json")
    check_target(path, source.file, background)
    output.check(source.file, path, background)
    exploration = fca.Exploration(
        source.read(), None if background is None else _implications(background), path
    )
    tell(f"Answers are saved in {path}. Accepted so far: {len(exploration.accepted)}.")
    try:
        while exploration.question is not None:
            _ask(exploration, exploration.question)
    except EOFError:
        tell("Stopped before the end. Run the same command to go on.")
        sys.exit(CUT_SHORT)
    tell(f"Finished. The objects, counterexamples included, are in {path}.")
    output.write(exploration.accepted)


def _implications(path: str) -> "fca.Implications":
    if not isinstance(loaded := load(path), fca.Implications):
        raise InputError(
            f"{path} holds rules that only mostly hold. Use a file from `fcakit implications`."
        )
    return loaded


def _ask(exploration: "fca.Exploration", question: "fca.Implication") -> None:
    from fcakit.formats.typed_rules import split_names

    print(f"\n{printable(str(question))}", file=sys.stderr)
    reply = _prompt("Is this always true? [y]es, [n]o, [q]uit: ").lower()
    if reply in ("q", "quit"):
        raise EOFError
    if reply in ("y", "yes"):
        exploration.accept()
    elif reply in ("n", "no"):
        name = _prompt("Name of a counterexample: ")
        print(
            printable(f"Attributes: {', '.join(exploration.context.attributes)}"), file=sys.stderr
        )
        try:
            exploration.refute(name, split_names(_prompt("All that it has, parted by commas: ")))
        except InputError as error:
            tell(str(error))


def _prompt(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return input().strip()
