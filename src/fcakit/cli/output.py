"""Results go to standard output or a file; notes go to standard error."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from fcakit.errors import InputError, LimitError
from fcakit.files import replacing
from fcakit.views.text import printable

if TYPE_CHECKING:
    from fcakit.results import Result

BROKEN, BAD_INPUT, CUT_SHORT, INTERRUPTED, BROKEN_PIPE = 1, 2, 3, 130, 141
_OPTION = re.compile(
    r"(?<![\w'/])(min_(support|count|confidence)|max_(memory|premise)|time_limit)\b"
)


def tell(message: str) -> None:
    """The library's messages call options by their Python names."""
    message = _OPTION.sub(lambda name: "--" + name[0].replace("_", "-"), message)
    print(f"fcakit: {printable(message)}", file=sys.stderr)


def check_target(path: Path, *inputs: str) -> None:
    """Before the work is done, not after."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(
            f"{path}: a file cannot be written there. Name one in a folder that exists."
        )
    if path.is_file() and any(Path(each).is_file() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is the input, and would be lost. Name another output file.")


@dataclass
class Output:
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to this file.", rich_help_panel="Output")
    ] = None
    format: Annotated[
        str | None,
        Option(
            help="table, csv, json, parquet or excel; by default, as -o ends.",
            rich_help_panel="Output",
        ),
    ] = None

    def check(self, *inputs: str) -> None:
        from fcakit.saving import format_for

        if self.output is not None:
            check_target(self.output, *inputs)
        self.format = format_for(self.output or "screen.txt", self.format)
        if self.output is None and self.format in ("parquet", "excel") and sys.stdout.isatty():
            raise InputError(f"{self.format} is not text. Name a file with -o.")

    @contextlib.contextmanager
    def keeping_partial(self) -> Iterator[None]:
        """If a limit stops the work, write what was found, marked incomplete, before failing."""
        try:
            yield
        except LimitError as error:
            if hasattr(error.partial, "sheet"):
                self.write(error.partial)
            raise

    def write(self, result: "Result[Any]", **extras: bool) -> None:
        from fcakit.saving import WRITERS

        sheet = result.sheet(**extras)
        if self.output is None and self.format == "table" and sys.stdout.isatty():
            from rich.console import Console

            from fcakit.views.tables import screenful

            console = Console()
            console.print(screenful(sheet, console))
            return
        with self._stream() as stream:
            WRITERS[self.format or "table"](sheet, stream)
        if self.output is not None:
            tell(f"Wrote {sheet.length:,} {sheet.kind} to {self.output}.")
        for note in sheet.header["notes"] if self.format != "table" else ():
            tell(note)

    def record(self, fields: Callable[[], dict[str, Any]], lines: Callable[[], list[str]]) -> None:
        """An answer that is no table of results: JSON, one row of CSV, or lines for a person."""
        if self.format == "json":
            text = json.dumps(fields(), ensure_ascii=False)
        elif self.format == "csv":
            plain = {
                name: value for name, value in fields().items() if isinstance(value, int | float)
            }
            text = "\n".join([",".join(plain), ",".join(map(json.dumps, plain.values()))])
        elif self.format == "table":
            text = "\n".join(map(printable, lines()))
        else:
            raise InputError(
                f"This answer can be written as table, csv or json, not {self.format}."
            )
        with self._stream() as stream:
            stream.write(text.encode() + b"\n")

    @contextlib.contextmanager
    def _stream(self) -> Iterator[IO[bytes]]:
        if self.output is not None:
            with replacing(self.output) as stream:
                yield stream
            return
        try:
            yield sys.stdout.buffer
            sys.stdout.flush()
        except BrokenPipeError:
            # Or Python would complain at exit that it cannot flush.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise Exit(BROKEN_PIPE) from None
