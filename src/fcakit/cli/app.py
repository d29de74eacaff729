"""The `fcakit` command, and how it ends."""

import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

import fcakit
from fcakit.cli import (
    check,
    concepts,
    convert,
    draw,
    explore,
    implications,
    info,
    report,
    rules,
    validate,
)
from fcakit.cli.groups import command
from fcakit.cli.output import BAD_INPUT, BROKEN_PIPE, CUT_SHORT, INTERRUPTED, tell
from fcakit.errors import FcaError, LimitError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for _command in (
    info.info,
    implications.implications,
    rules.rules,
    concepts.concepts,
    check.check,
    check.follows,
    check.leads_to,
    validate.validate,
    explore.explore,
    draw.draw,
    report.report,
    convert.convert,
):
    app.command()(command(_command))


@app.callback(invoke_without_command=True)
def _root(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Formal Concept Analysis: the rules, the concepts and their stability in a table or baskets."""
    if version:
        print(fcakit.__version__)


def main() -> NoReturn:
    warnings.showwarning = lambda message, *_, **__: tell(str(message))
    try:
        app()
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else 0
    except KeyboardInterrupt:
        status = INTERRUPTED
    except (LimitError, MemoryError) as error:
        status = CUT_SHORT
        tell(str(error) or "There is not enough memory.")
    except FcaError as error:
        status = BAD_INPUT
        tell(str(error))
    except OSError as error:
        status = BAD_INPUT
        tell(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        status = status or BROKEN_PIPE
    if status == INTERRUPTED:
        os._exit(status)  # without waiting for a thread that may be deep in the compiler
    sys.exit(status)
