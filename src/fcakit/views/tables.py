"""Results as tables for people: in a terminal, a pipe or a notebook."""

import html
from collections.abc import Iterator

import polars as pl
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from fcakit.names import NameSets
from fcakit.sheet import Columns, Sheet, text_frame
from fcakit.views.numbers import decimal
from fcakit.views.text import CONTROLS, STAND_IN, printable

EMPTY_SET = "∅"
WIDEST_PADDING = 56
LONGEST_CELL = 400


def screenful(sheet: Sheet, console: Console, most: int | None = None) -> RenderableType:
    """As many of the first rows as fit on the screen, or `most`, and how many there are."""
    shown = min(sheet.length, most or max(console.height - 7, 5))
    columns = sheet.columns(0, shown)
    frame = _texts(columns)
    while True:
        table = _rich_table(frame.head(shown), columns)
        excess = len(console.render_lines(table)) + 4 - console.height
        if most or excess <= 0 or shown <= 5:
            return Group(table, *(Text(printable(line), "dim") for line in _footer(sheet, shown)))
        shown = max(5, shown - max(1, excess // 4))


def as_text(sheet: Sheet, most: int) -> str:
    console = Console(color_system=None, force_jupyter=False, force_terminal=False)
    with console.capture() as capture:
        console.print(screenful(sheet, console, most))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def as_html(sheet: Sheet, most: int) -> str:
    frame = _texts(sheet.columns(0, min(sheet.length, most)))
    rows = [("th", frame.columns), *(("td", row) for row in frame.rows())]
    body = "".join(
        "<tr>"
        + "".join(f"<{tag}>{html.escape(_clipped(cell))}</{tag}>" for cell in cells)
        + "</tr>"
        for tag, cells in rows
    )
    return f"<table>{body}</table><p>{html.escape(' '.join(_footer(sheet, len(frame))))}</p>"


def plain_lines(sheet: Sheet) -> Iterator[str]:
    """Every row, in blocks of lines. Numbers go first, since sets differ so much in length."""
    widths: dict[str, int] = {}
    for columns in sheet.batches():
        frame = _texts(columns)
        if not widths:
            frame = pl.concat([pl.DataFrame({name: [name] for name in frame.columns}), frame])
            longest = frame.select(pl.all().str.len_chars().max()).row(0, named=True)
            widths = {name: min(width, WIDEST_PADDING) for name, width in longest.items()}
        sets = [name for name in widths if isinstance(columns[name], NameSets)]
        cells = [
            pl.col(name).str.pad_start(width) for name, width in widths.items() if name not in sets
        ]
        cells += [pl.col(name).str.pad_end(widths[name]) for name in sets[:-1]] + [pl.col(sets[-1])]
        yield frame.select(pl.concat_str(cells, separator="  ").str.join("\n")).item() + "\n"
    if not sheet.header["complete"]:
        yield "".join(printable(line) + "\n" for line in _footer(sheet, sheet.written))


def _texts(columns: Columns) -> pl.DataFrame:
    columns = {name: column for name, column in columns.items() if name != "never_together"}
    frame = text_frame(columns, lambda names: names.str.replace_all(CONTROLS, STAND_IN), EMPTY_SET)
    if "stability_lower" in columns:
        frame = _with_ranges(frame)
    numbers = [
        _decimal(pl.col(name))
        for name, kind in frame.schema.items()
        if kind == pl.Float64 and name != "delta"
    ]
    frame = frame.with_columns(numbers).cast(pl.String).fill_null("")
    return frame.with_columns(pl.col("^delta$").str.strip_suffix(".0"))


def _with_ranges(frame: pl.DataFrame) -> pl.DataFrame:
    """Where a value is only bounded, show the interval, rounded outward, in its place."""
    for name in ("stability", "log_stability"):
        lower = (pl.col(f"{name}_lower") * 1e4).floor() / 1e4
        upper = (pl.col(f"{name}_upper") * 1e4).ceil() / 1e4
        interval = pl.format("[{}, {}]", _decimal(lower), _decimal(upper))
        frame = frame.with_columns(pl.coalesce(_decimal(pl.col(name)), interval)).drop(
            f"{name}_lower", f"{name}_upper"
        )
    return frame


def _decimal(number: pl.Expr) -> pl.Expr:
    return number.map_batches(_decimals, pl.String)


def _decimals(numbers: pl.Series) -> pl.Series:
    texts = numbers.cast(pl.Decimal(38, 4), strict=False).cast(pl.String)
    is_near = (numbers.abs() <= 1e-4) | ((numbers - 1).abs() <= 1e-4)
    doubtful = numbers.filter(
        (is_near & ~numbers.is_in([0.0, 1.0])) | numbers.is_infinite()
    ).unique()
    if doubtful.is_empty():
        return texts
    shown = numbers.replace_strict(doubtful, list(map(decimal, doubtful)), default=None)
    return shown.fill_null(texts)


def _rich_table(frame: pl.DataFrame, columns: Columns) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in frame.columns:
        is_set = isinstance(columns[name], NameSets)
        table.add_column(
            name, justify="left" if is_set else "right", no_wrap=not is_set, overflow="fold"
        )
    for row in frame.rows():
        table.add_row(*(Text(_clipped(cell)) for cell in row))
    return table


def _clipped(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else cell[:LONGEST_CELL] + "…"


def _footer(sheet: Sheet, shown: int) -> list[str]:
    total = f"{sheet.length:,} {sheet.kind if sheet.length != 1 else sheet.kind[:-1]}"
    mark = "" if sheet.header["complete"] else "INCOMPLETE: "
    return [
        f"{mark}{total}" + (f"; the first {shown:,} are shown." if shown < sheet.length else "."),
        *sheet.header["notes"],
    ]
