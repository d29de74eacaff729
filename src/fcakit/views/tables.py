"""Results as tables for people: in a terminal, a pipe or a notebook."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fcakit.data.crosstable import CrossTable
from fcakit.data.folding import folded
from fcakit.data.names import NameSets
from fcakit.data.sheet import Columns, Sheet, text_frame
from fcakit.views.markup import clipped, html_table, paragraphs
from fcakit.views.numbers import decimal
from fcakit.views.text import CONTROLS, STAND_IN, printable

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

EMPTY_SET = "∅"
WIDEST_PADDING = 56
READABLE_WIDTH = 26  # a column of sets gets this much before any measure does
CROSSES_SHOWN = 20, 30


def screenful(sheet: Sheet, console: "Console", most: int | None = None) -> "RenderableType":
    """As many of the first rows as fit on the screen, or `most`, and how many there are."""
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    if sheet.sentences is not None:
        lines = []
        for sentence, details in sheet.sentences[: most and 2 * most]:
            gap = "  " if len(sentence) + len(details) + 2 <= console.width else "\n    "
            lines.append(
                Text.assemble(
                    printable(sentence), (gap * bool(details) + printable(details), "dim")
                )
            )
        return Group(*lines, *(Text(printable(line), "dim") for line in _footer(sheet, len(lines))))
    shown = min(sheet.length, most or max(console.height - 7, 5))
    columns = sheet.columns(0, shown)
    frame = _texts(columns)
    sets = [name for name in frame.columns if isinstance(columns[name], NameSets)]
    widths = _widths(frame, sets, sheet.priorities, console.width)
    hidden = [name for name in frame.columns if name not in widths]
    remarks = [f"Too wide to show: {', '.join(hidden)}."] if hidden else []
    while True:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
        for name, width in widths.items():
            table.add_column(
                name, justify="left" if name in sets else "right", width=width, overflow="fold"
            )
        for row in frame.head(shown).select(list(widths)).rows():
            table.add_row(*(Text(clipped(cell)) for cell in row))
        footer = (Text(printable(line), "dim") for line in (*_footer(sheet, shown), *remarks))
        screen = Group(table, *footer)
        excess = len(console.render_lines(screen)) + 3 - console.height
        if most or excess <= 0 or shown <= 3:
            return screen
        shown = max(3, shown - max(1, excess // 4))


def _widths(
    frame: pl.DataFrame, sets: list[str], priorities: tuple[str, ...], room: int
) -> dict[str, int]:
    """The sets first, wide enough that no word breaks; then the measures that still fit."""
    from rich.cells import cell_len

    cells = {name: [name, *map(clipped, frame[name])] for name in frame.columns}
    full = {name: max(map(cell_len, texts)) + 1 for name, texts in cells.items()}
    words = {name: max(map(cell_len, " ".join(cells[name]).split())) + 1 for name in sets}
    readable = READABLE_WIDTH if len(sets) <= 2 else 0
    widths = {
        name: min(full[name], max(words[name], readable), room // len(sets) - 1) for name in sets
    }
    room -= sum(widths.values()) + len(sets) - 1
    wanted = [
        name for name in dict.fromkeys((*priorities, *full)) if name in full and name not in sets
    ]
    kept = wanted[: np.searchsorted(np.cumsum([full[name] + 1 for name in wanted]), room, "right")]
    for _ in range(room - sum(full[name] + 1 for name in kept)):
        neediest = max(sets, key=lambda name: full[name] / widths[name])
        widths[neediest] += widths[neediest] < full[neediest]
    return widths | {name: full[name] for name in full if name in kept}


def as_text(sheet: Sheet, most: int) -> str:
    from rich.console import Console

    console = Console(color_system=None, force_jupyter=False, force_terminal=False)
    with console.capture() as capture:
        console.print(screenful(sheet, console, most))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def as_html(sheet: Sheet, most: int) -> str:
    if sheet.sentences is not None:
        rows = sheet.sentences[: 2 * most]
        return html_table([sheet.kind, ""], rows) + paragraphs(_footer(sheet, len(rows)))
    frame = _texts(sheet.columns(0, min(sheet.length, most)))
    return html_table(frame.columns, frame.rows()) + paragraphs(_footer(sheet, len(frame)))


def crosses_as_html(table: CrossTable) -> str:
    objects, attributes = map(min, CROSSES_SHOWN, (len(table.rows), table.rows.universe))
    part = table.part(np.arange(objects), np.arange(attributes))
    marks = np.where(part.rows.to_dense(), "×", "")
    rows = ([name, *row] for name, row in zip(part.objects.all, marks, strict=True))
    is_whole = marks.shape == (len(table.rows), table.rows.universe)
    size = table.size + ("." if is_whole else "; the top left corner is shown.")
    return html_table(["", *part.attributes.all], rows) + paragraphs([size, *table.notes])


def plain_lines(sheet: Sheet) -> Iterator[str]:
    """Every row, in blocks of lines. Numbers go first, since sets differ so much in length."""
    if sheet.sentences is not None:
        lines = [
            f"{sentence}  [{details}]" if details else sentence
            for sentence, details in sheet.sentences
        ]
        sheet.written = sheet.length
        yield "".join(
            printable(line) + "\n"
            for line in lines + _footer(sheet, sheet.length)[sheet.header["complete"] :]
        )
        return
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
    columns = {
        name: folded(each) if isinstance(each, NameSets) and name != "extent" else each
        for name, each in columns.items()
    }
    columns = {name: column for name, column in columns.items() if name != "never_together"}
    frame = text_frame(columns, lambda names: names.str.replace_all(CONTROLS, STAND_IN), EMPTY_SET)
    if "stability_lower" in columns:
        frame = _with_ranges(frame)
    numbers = [
        _decimal(pl.col(name))
        for name, kind in frame.schema.items()
        if kind == pl.Float64 and name not in ("delta", "p_value")
    ]
    if "p_value" in columns:
        numbers.append(_scientific(pl.col("p_value")))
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


def _scientific(chance: pl.Expr) -> pl.Expr:
    power = chance.log10().floor()
    small = pl.format("{}e{}", (chance / 10.0**power).round(1), power.cast(pl.Int64))
    return (
        pl.when(chance < 1e-3).then(small).otherwise(_decimal(chance.clip(1e-3))).alias("p_value")
    )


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


def _footer(sheet: Sheet, shown: int) -> list[str]:
    total = f"{sheet.length:,} {sheet.kind if sheet.length != 1 else sheet.kind[:-1]}"
    mark = "" if sheet.header["complete"] else "INCOMPLETE: "
    return [
        f"{mark}{total}" + (f"; the first {shown:,} are shown." if shown < sheet.length else "."),
        *sheet.header["notes"],
    ]
