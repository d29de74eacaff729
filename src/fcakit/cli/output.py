"""Results go to standard output or a file; notes go to standard error."""

import contextlib
import dataclasses
import json
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

from fcakit.cli.parameters import valued
from fcakit.engine.watch import overlooked, watch
from fcakit.errors import InputError, LimitError
from fcakit.files import Location, writing
from fcakit.views.text import printable

if TYPE_CHECKING:
    from fcakit.data.sheet import Sheet
    from fcakit.results.base import Result
    from fcakit.workflows.describing import Reply

BROKEN, BAD_INPUT, CUT_SHORT, FAULT, INTERRUPTED, BROKEN_PIPE = 1, 2, 3, 70, 130, 141


def tell(message: str, *more: str) -> None:
    with contextlib.suppress(OSError):  # a note that cannot be written must not end the job
        print(f"fcakit: {printable(message)}", *map(printable, more), sep="\n", file=sys.stderr)


def check_target(path: Path, *inputs: Location | None) -> None:
    """Before the work is done, not after."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(
            f"{path}: a file cannot be written there. Name one in a folder that exists."
        )
    if any(each is not None and _is_same(path, each) for each in inputs):
        raise InputError(f"{path} is an input, and would be lost. Name another output file.")


def _is_same(path: Path, source: Location) -> bool:
    try:
        is_same = os.path.samestat(path.stat(), os.stat(0 if source == "-" else source))
    except OSError:
        return source != "-" and path.resolve() == Path(source).resolve()
    return is_same and path.is_file()


@dataclass
class Output:
    output: Annotated[Path | None, valued("FILE", "Write to this file.", "--output", "-o")] = None
    format: Annotated[
        str | None, valued("FORMAT", "table, csv, json, parquet or excel; by default, as -o ends.")
    ] = None

    def check(self, *inputs: Location | None) -> None:
        from fcakit.formats.saving import format_for

        if str(self.output) == "-":
            self.output = None
        if self.output is not None:
            check_target(self.output, *inputs)
        self.format = format_for(self.output or "screen.txt", self.format)
        if self.output is None and self.format in ("parquet", "excel") and sys.stdout.isatty():
            raise InputError(f"{self.format} is not text. Name a file with -o.")

    @contextlib.contextmanager
    def keeping_partial(self, **extras: bool) -> Iterator[None]:
        """If a limit stops the work, write what was found, marked incomplete, before failing."""
        try:
            yield
        except LimitError as error:
            if hasattr(error.partial, "_sheet"):
                self._hand_over(error.partial, error, extras)
            raise

    def write(self, result: "Result[Any]", **extras: bool) -> None:
        sheet = result._sheet(**extras)
        try:
            self._write(sheet)
        except LimitError as error:
            error.partial = None
            self._hand_over(result._marked_incomplete(str(error)), error, extras)
            raise

    def hint(self, message: str) -> None:
        """For a person who reads the result on a screen."""
        if self.output is None and sys.stdout.isatty():
            tell(message)

    def _hand_over(self, result: "Result[Any]", error: LimitError, extras: dict[str, bool]) -> None:
        """As many of the first rows as a short overtime allows."""
        traceback.clear_frames(error.__traceback__)  # they hold the memory of the search
        with overlooked():
            sheet = dataclasses.replace(result._sheet(**extras), ends_at_limit=True)
        with watch.overtime().applied():
            self._write(sheet)

    def _write(self, sheet: "Sheet") -> None:
        from fcakit.formats.saving import WRITERS

        if self.output is None and self.format == "table" and sys.stdout.isatty():
            from rich.console import Console

            from fcakit.views.tables import screenful

            console = Console()
            with overlooked():  # one screenful is always within reach
                console.print(screenful(sheet, console))
            return
        with self._stream(may_be_stopped=watch.is_limited) as stream:
            WRITERS[self.format or "table"](sheet, stream)
        if self.output is not None:
            mark = "" if sheet.header["complete"] else ", marked incomplete"
            tell(f"Wrote {sheet.written:,} {sheet.kind} to {self.output}{mark}.")
        notes = sheet.header["notes"][
            : -1 if sheet.ends_at_limit else None
        ]  # the last is the error
        is_in_table = self.format == "table" and (
            sheet.sentences is not None or not sheet.header["complete"]
        )
        for note in () if is_in_table else notes:
            tell(note)

    def record(self, reply: "Reply") -> None:
        """An answer that is no table of results: JSON, one row of CSV, or lines for a person."""
        fields, lines = reply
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
        if self.output is None and sys.stdout.isatty():
            print(text)
            return
        with self._stream() as stream:
            stream.write(text.encode() + b"\n")

    @contextlib.contextmanager
    def _stream(self, *, may_be_stopped: bool = False) -> Iterator[IO[bytes]]:
        """Rows that have gone down a pipe cannot be marked incomplete, so under a limit they wait."""
        with writing(self.output or "-") as stream:
            if not may_be_stopped or (self.output is not None and stream.seekable()):
                yield stream
                return
            with tempfile.SpooledTemporaryFile(1 << 22) as held:
                yield held
                held.seek(0)
                shutil.copyfileobj(held, stream)
