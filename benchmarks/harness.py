"""Timing, memory and reporting, for every section of the benchmark."""

import functools
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SUITE = [
    "tictactoe", "nursery", "mushroom", "nom10crx", "magic_ord5", "crx_inter5", "adult_cat",
    "msweb", "rand_100x100_25", "rand_1000x50_20",
]  # fmt: skip
REFERENCE = Path(__file__).parents[2] / "shared/bench/data"
COMMAND = str(Path(sys.executable).with_name("fcakit"))


class NoReferenceData(Exception):
    pass


@dataclass(frozen=True)
class Setting:
    data: Path
    scratch: Path
    seed: int

    def path(self, name: str) -> Path:
        if not (path := self.data / f"{name}.dat").exists():
            raise NoReferenceData(path.name)
        return path

    @functools.cached_property
    def yardstick(self) -> Path:
        source, program = Path(__file__).with_name("lincbo.cpp"), self.scratch / "lincbo"
        subprocess.run(
            ["c++", "-O3", "-march=native", "-std=c++17", source, "-o", program], check=True
        )
        return program

    def lincbo(self, path: Path) -> tuple[int, float]:
        """The yardstick's number of implications, and its seconds after reading the file."""
        runs = []
        while len(runs) < 5 and sum(float(words[2]) for words in runs) < 1.5:
            runs.append(subprocess.check_output([self.yardstick, path], text=True).split())
        return int(runs[0][1]), statistics.median(float(words[2]) for words in runs)


def baskets_of(path: Path) -> list[list[int]]:
    return [list(map(int, line.split())) for line in path.read_text().splitlines()]


def timed(work, repeats: int = 5) -> float:
    """The median in seconds, after one run that compiles; a single run, if it is long."""
    work()
    times = []
    while len(times) < repeats and sum(times) < 1.5:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def pyfim(baskets: list[list[int]], min_count: int = 1, target: str = "c") -> float:
    import fim

    started = time.perf_counter()
    fim.fpgrowth(baskets, target=target, supp=-min_count, zmin=0, report="#")
    return time.perf_counter() - started


def process(*words, environment=None) -> tuple[float, float, str]:
    """Seconds, peak megabytes and the last line of output of a new process."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-S", Path(__file__).with_name("peak.py"), *map(str, words)],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | (environment or {}),
    )
    lines = child.communicate()[0].splitlines()
    if child.returncode:
        raise RuntimeError(f"{words} failed")
    return time.perf_counter() - started, float(lines[-1]), "".join(lines[-2:-1])


def python(code: str) -> tuple[float, float, str]:
    return process(sys.executable, "-c", f"import fcakit as fca\n{code}")


def table(title: str, columns: list[str], rows) -> list[tuple]:
    """Print rows as they come, in Markdown, and return them."""
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    done = []
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
        done.append(row)
    return done


def target(what: str, value: float, *, least: float = 0, most: float = float("inf")) -> None:
    goal = f"at least {least:g}" if least else f"at most {most:g}"
    print(
        f"\n{'met' if least <= value <= most else 'MISSED'}: {what} is {_cell(value)} ({goal})",
        flush=True,
    )


def mean(rows: list[tuple], column: int) -> float:
    return statistics.geometric_mean(row[column] for row in rows)


def agree(ours: int, theirs: int, what) -> None:
    if ours != theirs:
        raise RuntimeError(f"{what}: fcakit found {ours}, and the peer {theirs}")


def _cell(value) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
