"""The options that several commands share, in groups that a command takes as one parameter."""

import contextlib
import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

import click

import fcakit as fca
from fcakit.cli.output import BROKEN_PIPE, Output, tell
from fcakit.cli.parameters import for_click, positional, switch, valued
from fcakit.engine.options import MEANINGS
from fcakit.errors import InputError, optional

CONNECT_SECONDS = 10


MaxPremise = Annotated[int | None, valued("N", "The most attributes in a premise.")]
MinConfidence = Annotated[float | None, valued("SHARE", "The least confidence, from 0 to 1.")]
Graded = Annotated[bool, switch("--graded", "The cells are degrees from 0 to 1.")]
Logic = Annotated[
    str | None, valued("NAME", "With --graded: godel, as by default, or lukasiewicz.")
]
Short = Annotated[bool, switch("--short", "Use the shortest equivalent premises.")]


@dataclass
class Input:
    file: Annotated[str, positional("FILE", "A context, a table or baskets; - for standard input.")]
    input_format: Annotated[
        str | None,
        valued("FORMAT", "cxt, cex, slf, fimi, json, arff, cross-table, table, baskets or pairs."),
    ] = None
    encoding: Annotated[str | None, valued("NAME", "Such as latin-1; by default UTF-8.")] = None
    separator: Annotated[str | None, valued("SIGN", "One character, or tab.")] = None
    header: Annotated[
        bool | None, switch("--header/--no-header", "Whether the first line names the columns.")
    ] = None
    decimal: Annotated[
        str | None, valued("SIGN", "The decimal mark, where 1,234 is ambiguous.")
    ] = None
    sheet: Annotated[str | None, valued("NAME", "The sheet of a workbook.")] = None
    objects: Annotated[
        list[str] | None,
        valued(
            "COLUMN",
            "Rows with the same value here make one object. A name, a glob, a position from 1, "
            "or a range such as 2-. Repeatable.",
        ),
    ] = None
    items: Annotated[
        list[str] | None, valued("COLUMN", "Its values are attributes. Repeatable.")
    ] = None
    columns: Annotated[
        list[str] | None, valued("COLUMN", "Keep only such columns. Repeatable.")
    ] = None
    without: Annotated[
        list[str] | None, valued("NAME", "Leave out an attribute or a column. Repeatable.")
    ] = None
    skip: Annotated[int, valued("N", "Rows under the header that are no data.")] = 0
    scale: Annotated[
        list[str] | None,
        valued(
            "COLUMN=SCALE",
            "nominal, ordinal, interordinal, intervals:N, bins:N, cuts:A,B, ordinal:LOW,HIGH, boolean, "
            "positive, split:SIGN, labels or ignore. COLUMN may be a glob. Repeatable.",
        ),
    ] = None
    missing: Annotated[
        list[str] | None, valued("TEXT", "A text that means no value. Repeatable.")
    ] = None
    keep_missing: Annotated[
        bool, switch("--keep-missing", "Make a missing value an attribute.")
    ] = False

    def read_graded(self, logic: Any, *unsupported: Any) -> "fca.GradedContext":
        options = given(self)
        plain = {
            name: options.pop(name)
            for name in ("encoding", "separator", "header", "decimal", "sheet")
            if name in options
        }
        if any(value for name, value in options.items() if name != "file") or any(unsupported):
            raise InputError(
                "--graded takes a plain table of degrees, without scales, thresholds or stability."
            )
        return fca.GradedContext.read(self.file, logic or "godel", **plain)

    def read(self, scaling: "fca.Scaling | None" = None, *, quietly: bool = False) -> "fca.Context":
        options: dict[str, Any] = {name: value for name, value in vars(self).items() if value != []}
        scales = dict(text.rpartition("=")[::2] for text in options.pop("scale", None) or ())
        if "" in scales:
            raise InputError(
                f"--scale takes COLUMN=SCALE, such as mass=bins:4; not {scales['']!r}."
            )
        context = fca.read(
            options.pop("file"), options.pop("input_format"), scales=scales or scaling, **options
        )
        for note in () if quietly else context.notes:
            tell(note)
        return context


@dataclass
class Support:
    min_support: Annotated[
        float | None, valued("SHARE", "The least share of objects, from 0 to 1.")
    ] = None
    min_count: Annotated[int | None, valued("N", "The least number of objects.")] = None


@dataclass
class Running:
    threads: Annotated[int | None, valued("N", MEANINGS["threads"])] = None
    time_limit: Annotated[float | None, valued("SECONDS", MEANINGS["time_limit"])] = None
    max_memory: Annotated[str | None, valued("SIZE", MEANINGS["max_memory"])] = None
    progress: Annotated[bool | None, switch("--progress/--no-progress", MEANINGS["progress"])] = (
        None
    )


@dataclass
class Cluster:
    scheduler: Annotated[str | None, valued("ADDRESS", MEANINGS["executor"])] = None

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
class Resuming:
    checkpoint: Annotated[Path | None, valued("FILE", MEANINGS["checkpoint"])] = None
    checkpoint_every: Annotated[float | None, valued("SECONDS", MEANINGS["checkpoint_every"])] = (
        None
    )


def given(*groups: Any, **options: Any) -> dict[str, Any]:
    """The options that the user gave, as the library takes them."""
    options |= {name: value for group in groups for name, value in vars(group).items()}
    return {name: value for name, value in options.items() if value is not None and value != []}


def command(function: Callable[..., None]) -> click.Command:
    """Show Click each group's fields as parameters, and hand the command the groups.

    Every command takes the limits, which hold from its start to its end.
    """
    parameters = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation
        for each in parameters
        if dataclasses.is_dataclass(each.annotation)
    }
    shared = sorted(
        [*groups.values(), Running], key=[Support, Output, Input, Resuming, Cluster, Running].index
    )
    fields = [field for group in shared for field in inspect.signature(group).parameters.values()]
    own = [each for each in parameters if each.name not in groups]
    # Arguments keep their order, and the command's own options come before the shared ones.
    first = own[: list(parameters).index(next(p for p in parameters if p.annotation is Input))]
    first += [field for field in fields if field.name == "file"]
    flat = list({each.name: each for each in first + own + fields}.values())

    def run(**options: Any) -> None:
        built = {
            name: group(*(options.pop(field.name) for field in dataclasses.fields(group)))
            for name, group in (groups | {"": Running}).items()
        }
        try:
            with fca.limits(**vars(built.pop(""))):
                function(**built, **options)
        except BrokenPipeError:  # which Click would turn into the status of a broken rule
            sys.exit(BROKEN_PIPE)

    infos = (get_args(each.annotation)[1] for each in flat)
    arguments = "".join(f"\n{info.metavar}: {info.help}" for info in infos if info.is_positional)
    text = inspect.cleandoc(function.__doc__ or "")
    return click.Command(
        function.__name__.replace("_", "-"),
        callback=run,
        params=list(map(for_click, flat)),
        help=text.replace("Example: ", f"\b{arguments}\n\n\b\nExample:\n  "),
        short_help=text.partition("\n")[0],
    )
