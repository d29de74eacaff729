"""The `fcakit` command, and how it ends."""

import gc
import io
import os
import sys
import threading
import traceback
import warnings
from typing import Any, NoReturn

import click

from fcakit.cli import (
    check,
    compile,
    concepts,
    convert,
    draw,
    explore,
    findings,
    implications,
    info,
    report,
    rules,
    suspects,
    validate,
)
from fcakit.cli.groups import command
from fcakit.cli.output import BAD_INPUT, CUT_SHORT, FAULT, INTERRUPTED, tell
from fcakit.errors import FcaError, LimitError
from fcakit.files import tidying_before_termination
from fcakit.words import AmbiguousError, speaking_of_flags


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # to which Click would give the status of a broken rule
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands)
@click.version_option(package_name="fcakit", message="%(version)s", help="Show the version.")
def app() -> None:
    """Formal Concept Analysis: the rules, the concepts and their stability in a table or baskets."""


for _command in (
    findings.findings,
    suspects.suspects,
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
    app.add_command(command(_command))
app.command(short_help="Compile the common kernels now, for a container image or a class.")(
    compile.compile
)


def main() -> NoReturn:
    # Otherwise loading libraries and compiling set off collections that find little.
    gc.set_threshold(10**7)
    warnings.showwarning = lambda message, *_, **__: tell(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack → and ∅
        sys.stdout.reconfigure(errors="backslashreplace")
    with tidying_before_termination(), speaking_of_flags(sys.argv[1:]):
        status = _status()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and complain
            os._exit(status or (BAD_INPUT if stream is sys.stdout else 0))
    if status and any(thread.name.startswith("fcakit-") for thread in threading.enumerate()):
        os._exit(status)  # without waiting for work that was given up
    gc.freeze()  # or Python would look over every object on its way out
    sys.exit(status)


def _status() -> int:
    try:
        app()
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (LimitError, MemoryError) as error:
        tell(str(error) or "There is not enough memory.")
        return CUT_SHORT
    except FcaError as error:
        tell(*str(error).split("\n") if isinstance(error, AmbiguousError) else [str(error)])
        return BAD_INPUT
    except OSError as error:
        tell(f"{error.filename or 'The output failed'}: {error.strerror or error}.")
        return BAD_INPUT
    except Exception:  # Python's own status for this is that of a broken rule
        traceback.print_exc()
        return FAULT
    return 0
