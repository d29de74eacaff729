"""The wording of messages, and the one place that knows what options are called."""

import contextlib
import difflib
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fcakit.errors import InputError

# An option's name in Python and its flag, where one does not follow from the other.
_SPELLINGS = {
    "input_format": ("format", "--input-format"),
    "scales": ("scales", "--scale"),
    "executor": ("executor", "--scheduler"),
    "k": ("k", "--top"),
    "max_concepts": ("max_concepts", "--top"),
    "by": ("by", "--sort"),
}
_command: list[str] | None = None


@contextlib.contextmanager
def speaking_of_flags(arguments: Sequence[str] = ()) -> Iterator[None]:
    """For the command, whose messages name flags."""
    global _command
    _command = ["fcakit", *arguments]
    try:
        yield
    finally:
        _command = None


def is_command() -> bool:
    return _command is not None


class AmbiguousError(InputError):
    """Its message has a line for each way to go on."""


def asking_which(problem: str, choices: Iterable[tuple[str, Mapping[str, Any]]]) -> AmbiguousError:
    """Each choice is what it means and its options. For the command, it is a line to paste."""
    lines = [problem]
    for meaning, options in choices:
        spelt = [option(name, value) for name, value in options.items()]
        call = ", ".join(spelt) if _command is None else " ".join([shlex.join(_command), *spelt])
        lines += [f"  For {meaning}:", f"    {call}"]
    return AmbiguousError("\n".join(lines))


def option(name: str, value: Any = None) -> str:
    """An option, perhaps with a value, as the user would type it."""
    keyword, flag = _SPELLINGS.get(name, (name, "--" + name.replace("_", "-")))
    if _command is None:
        return keyword if value is None else f"{keyword}={value!r}"
    if value is None or isinstance(value, bool):
        return flag.replace("--", "--no-") if value is False else flag
    values = map("=".join, value.items()) if isinstance(value, Mapping) else listed(value)
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in values)


def lower_the_size() -> str:
    return f"Set or raise {option('min_support')} or {option('min_count')}"


def listed(names: Any) -> Iterable[Any]:
    return names if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def unknown(kind: str, name: str, known: Sequence[str]) -> InputError:
    folded = {other.casefold(): other for other in known[:50_000]}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    containing = [other for key, other in folded.items() if name.casefold() in key]
    guess = folded[nearest[0]] if nearest else next(iter(containing), None)
    advice = f"Did you mean {guess!r}?" if guess else f"There are: {some(known) or 'none'}."
    return InputError(f"There is no {kind} {name!r}. {advice}")


def case_notes(names: Sequence[str]) -> list[str]:
    """Such names may be slips, or codes that really differ."""
    spellings = Counter(map(str.casefold, names))
    twins = [name for name in names if spellings[name.casefold()] > 1]
    return [f"{some(twins)} differ only in case, and stay apart."] if twins else []


def some(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def plural(number: int, noun: str) -> str:
    ending = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else ending}"
