"""How a command's parameter is declared: as `Annotated[type, valued(...)]` and the like."""

import inspect
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

import click

_TYPES: dict[Any, Any] = {Path: click.Path(path_type=Path, readable=False)}


class Declared(NamedTuple):
    metavar: str | None
    help: str
    flags: tuple[str, ...] = ()
    is_positional: bool = False


def valued(metavar: str, help: str, *flags: str) -> Declared:
    return Declared(metavar, help, flags)


def positional(metavar: str, help: str) -> Declared:
    return Declared(metavar, help, is_positional=True)


def switch(flags: str, help: str) -> Declared:
    return Declared(None, help, (flags,))


def for_click(parameter: inspect.Parameter) -> click.Parameter:
    kind, declared = get_args(parameter.annotation)
    if isinstance(kind, UnionType):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    is_list, is_needed = get_origin(kind) is list, parameter.default is parameter.empty
    kind = get_args(kind)[0] if is_list else kind
    shared: dict[str, Any] = {
        "type": _TYPES.get(kind, kind),
        "required": is_needed,
        "metavar": declared.metavar,
    }
    if is_list:
        shared["callback"] = lambda _, __, values: list(values) or None
    elif not is_needed:
        shared["default"] = parameter.default
    if declared.is_positional:
        return click.Argument([parameter.name], nargs=-1 if is_list else 1, **shared)
    flags = declared.flags or ("--" + parameter.name.replace("_", "-"),)
    return click.Option(
        [*flags, parameter.name],
        help=declared.help,
        multiple=is_list,
        is_flag=kind is bool or None,
        **shared,
    )
