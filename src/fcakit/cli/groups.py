"""The options that several commands share, in groups that a command takes as one parameter."""

import contextlib
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import fcakit as fca
from fcakit.cli.output import BROKEN_PIPE, tell
from fcakit.errors import InputError, optional

if TYPE_CHECKING:
    from fcakit.scaling.fitted import Scaling

CONNECT_SECONDS = 10
_reading = functools.partial(Option, rich_help_panel="Reading", show_default=False)
_running = functools.partial(Option, rich_help_panel="Running", show_default=False)


@dataclass
class Input:
    file: Annotated[str, Argument(help="A context, a table or baskets; - for standard input.")]
    input_format: Annotated[
        str | None,
        _reading(help="cxt, cex, slf, fimi, json, arff, cross-table, table, baskets or pairs."),
    ] = None
    encoding: Annotated[str | None, _reading(help="Such as latin-1; by default UTF-8.")] = None
    separator: Annotated[str | None, _reading(help="One character, or tab.")] = None
    header: Annotated[
        bool | None,
        _reading("--header/--no-header", help="Whether the first line names the columns."),
    ] = None
    decimal: Annotated[str | None, _reading(help="The decimal mark, where 1,234 is ambiguous.")] = (
        None
    )
    sheet: Annotated[str | None, _reading(help="The sheet of a workbook.")] = None
    scale: Annotated[
        list[str] | None,
        _reading(
            metavar="COLUMN=SCALE",
            help="nominal, ordinal, interordinal, bins:N, cuts:A,B, ordinal:LOW,HIGH, boolean, "
            "labels or ignore. Repeatable.",
        ),
    ] = None
    missing: Annotated[
        list[str] | None, _reading(help="A text that means no value. Repeatable.")
    ] = None
    keep_missing: Annotated[
        bool, _reading("--keep-missing", help="Make a missing value an attribute.")
    ] = False

    def read(self, scaling: "Scaling | None" = None, *, quietly: bool = False) -> "fca.Context":
        scales = dict(text.rpartition("=")[::2] for text in self.scale or ())
        if "" in scales:
            raise InputError(
                f"--scale takes COLUMN=SCALE, such as mass=bins:4; not {scales['']!r}."
            )
        context = fca.read(
            self.file,
            self.input_format,
            encoding=self.encoding,
            separator=self.separator,
            header=self.header,
            decimal=self.decimal,
            sheet=self.sheet,
            scales=scales or scaling,
            missing=self.missing or None,
            keep_missing=self.keep_missing,
        )
        for note in () if quietly else context.notes:
            tell(note)
        return context


@dataclass
class Support:
    min_support: Annotated[
        float | None, Option(help="The least share of objects, from 0 to 1.")
    ] = None
    min_count: Annotated[int | None, Option(help="The least number of objects.")] = None


@dataclass
class Limits:
    threads: Annotated[int | None, _running(help="By default, every core.")] = None
    time_limit: Annotated[float | None, _running(help="Stop after so many seconds.")] = None
    max_memory: Annotated[
        str | None, _running(help="Stop before using this much, such as 2GB.")
    ] = None
    progress: Annotated[
        bool | None, _running("--progress/--no-progress", help="By default, shown on a terminal.")
    ] = None


@dataclass
class Cluster:
    scheduler: Annotated[
        str | None, _running(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None

    @contextlib.contextmanager
    def connect(self) -> Iterator[Any]:
        if self.scheduler is None:
            yield None
            return
        try:
            client = optional("distributed", "dask").Client(self.scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self.scheduler}: {error}") from None
        with client:
            yield client


@dataclass
class Checkpoint:
    checkpoint: Annotated[Path | None, _running(help="Save progress here, and resume.")] = None
    checkpoint_every: Annotated[float, _running(help="Seconds between saves (60).")] = 60.0


def keywords(*groups: Any) -> dict[str, Any]:
    """The groups' options as the library takes them."""
    return {name: value for group in groups for name, value in vars(group).items()}


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's fields as parameters, and hand the command the groups.

    Every command takes the limits, which hold from its start to its end.
    """
    limits = inspect.Parameter("limits", inspect.Parameter.KEYWORD_ONLY, annotation=Limits)
    parameters = [*inspect.signature(function).parameters.values(), limits]
    groups: dict[str, Any] = {
        each.name: each.annotation
        for each in parameters
        if dataclasses.is_dataclass(each.annotation)
    }
    flat = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for each in parameters
        for field in (
            inspect.signature(each.annotation).parameters.values()
            if each.name in groups
            else [each]
        )
    ]

    @functools.wraps(function)
    def run(**options: Any) -> None:
        built = {
            name: group(*(options.pop(field.name) for field in dataclasses.fields(group)))
            for name, group in groups.items()
        }
        try:
            with fca.limits(**vars(built.pop("limits"))):
                function(**built, **options)
        except BrokenPipeError:  # which Typer would turn into the status of a broken rule
            raise Exit(BROKEN_PIPE) from None

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {field.name: field.annotation for field in flat}
    return run
