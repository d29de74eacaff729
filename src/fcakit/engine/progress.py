"""A progress bar that appears only once a run has turned out to be long."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Callable[[str, float], None] | None]:
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (is_watched if wanted is None else wanted):
        yield None
        return
    with contextlib.ExitStack() as stack:
        bars: list[Any] = []

        def report(stage: str, share: float) -> None:
            if not bars:
                bars.append(stack.enter_context(_bar()))
                bars[0].add_task(stage, total=1)
            bars[0].update(0, description=stage, completed=share)

        yield report


def _bar() -> Any:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (*progress.Progress.get_default_columns()[:3], progress.TimeElapsedColumn())
    return progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
    )
