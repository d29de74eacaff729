"""A file's bytes, and the one place where they become text."""

import functools
import gzip
import io
import json
import os
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from fcakit.engine.forks import require_polars
from fcakit.engine.watch import watch
from fcakit.errors import InputError, at_line
from fcakit.files import Location
from fcakit.words import option


@dataclass(frozen=True)
class Source:
    data: bytes
    ending: str = ""
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None

    @functools.cached_property
    def text(self) -> str:
        try:
            text = self.data.decode(self.encoding or json.detect_encoding(self.data))
            return text.removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise at_line(
                line,
                f"this is not {error.encoding} text. "
                f"Name its encoding with {option('encoding')}, such as latin-1 or cp1252.",
            ) from None
        except LookupError:
            raise InputError(
                f"the encoding {self.encoding!r} is not known. Try utf-8, latin-1 or cp1252."
            ) from None

    @functools.cached_property
    def utf8(self) -> bytes:
        """The text for parsers that take bytes. Most large files are that already."""
        is_plain = self.encoding is None and self.data.isascii() and b"\0" not in self.data[:4]
        data = self.data if is_plain else self.text.encode()
        return data if b"\n" in data else data.replace(b"\r", b"\n")

    def opening(self, length: int) -> str:
        is_xml = self.data.startswith(b"<?xml")  # which names its encoding to its own parser
        return (self.data if is_xml else self.utf8)[:length].decode(errors="ignore")

    def lines(self) -> list[str]:
        lines = self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return lines[:-1] if not lines[-1] else lines


def read_bytes(location: Location | IO[Any]) -> tuple[bytes, str]:
    """The bytes, unzipped, and the ending of the name. "-" is standard input."""
    require_polars()
    if isinstance(location, str | os.PathLike) and location != "-":
        watch.reserve(2 * Path(location).stat().st_size)
        data = Path(location).read_bytes()
    else:
        data = _drained(sys.stdin.buffer if isinstance(location, str) else location)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _drained(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short.") from None
    watch.reserve(2 * len(data))  # the least that any reader needs
    return data, ending_of(name_of(location))


def _drained(stream: IO[Any] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 22):
        watch.check()
        content.write(block.encode() if isinstance(block, str) else block)
    return content.getvalue()


def name_of(location: Location | IO[Any]) -> str:
    name = location if isinstance(location, str | os.PathLike) else getattr(location, "name", "")
    return os.fspath(name) if isinstance(name, str | os.PathLike) else ""


def ending_of(location: Location) -> str:
    return Path(Path(location).name.lower().removesuffix(".gz")).suffix
