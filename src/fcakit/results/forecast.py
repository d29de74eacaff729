"""Telling early, once a job has proved long, how long it looks and what would end it soon."""

import functools
import math
from typing import NamedTuple

from fcakit.algorithms import estimation
from fcakit.algorithms.choosing import Choice
from fcakit.algorithms.concepts import is_short_and_wide
from fcakit.algorithms.packing import MAX_WIDTH
from fcakit.algorithms.plan import prepare
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch
from fcakit.errors import MemoryLimitError
from fcakit.results.estimate import duration
from fcakit.words import is_command, option

PROVES_LONG, SOON = 0.6, 10.0  # seconds
WAIT_A_CROSS = 4e-7  # since looking ahead takes a quarter of that
SAMPLE_SECONDS = 0.08
PLAINLY = 3  # times the memory allowed, since estimates can be off
WRITING = 1.5e-6  # seconds a row, which only the command spends for certain


class Cost(NamedTuple):
    """Rough figures for a job, from the benchmark."""

    walks: float = 1  # as a multiple of the time to count the concepts
    bytes_each: int = 0  # for a concept
    rows_each: float = 0  # written for a concept
    has_covers: bool = False
    may_search: bool = False  # for minimal premises, instead of walking

    def of(self, samples: estimation.Samples) -> tuple[float, float]:
        """Seconds and bytes."""
        concepts = float(samples.concepts.mean())
        covers = math.log2(concepts + 2) / 3 if self.has_covers else 0.0
        each = (
            3e-8 * (bool(self.bytes_each) + covers)
            + WRITING * self.rows_each * max(covers, 1) * is_command()
        )
        seconds = self.walks * float(samples.seconds.mean()) / watch.threads + each * concepts
        return seconds, concepts * (self.bytes_each + 16 * covers)


COUNTING, WALKED_BASIS, BASIS = Cost(), Cost(walks=2.5), Cost(walks=2.5, may_search=True)
CONCEPTS, LATTICE = Cost(bytes_each=70, rows_each=1), Cost(bytes_each=130, has_covers=True)


def of_rules(min_confidence: float) -> Cost:
    return LATTICE._replace(rows_each=math.sqrt(1 - min_confidence))


def foresee(rows: SetList, min_count: int, cost: Cost) -> None:
    is_of_use = watch.is_heard or cost.bytes_each
    if is_of_use and (cost in (BASIS, WALKED_BASIS) or not is_short_and_wide(rows, min_count)):
        watch.after(
            max(PROVES_LONG, WAIT_A_CROSS * len(rows.members)),
            functools.partial(_tell, rows, max(min_count, 1), cost),
        )


def _tell(rows: SetList, min_count: int, cost: Cost) -> None:
    def ends_soon(count: int) -> bool:
        seconds, size = cost.of(estimation.sample(prepare(rows, count), 0.02, roughly=True))
        return seconds < SOON * 0.7 and not watch.lacks_room_for(size)

    samples = estimation.sample(prepare(rows, min_count), SAMPLE_SECONDS, roughly=True)
    seconds, size = cost.of(samples)
    if cost.may_search and seconds > SOON and watch.is_heard:
        seconds = Choice(rows, min_count, MAX_WIDTH).seconds(float(samples.seconds.mean()))
    is_hopeless = watch.lacks_room_for(size / PLAINLY)
    if is_hopeless or (seconds > SOON and watch.is_heard):
        count = estimation.least_count_that(ends_soon, min_count, len(rows))
        concepts = f"about {float(f'{samples.concepts.mean():.2g}'):,.0f} concepts"
        needs = f"{size / 1e9:,.1f} GB, more than is allowed" if is_hopeless else duration(seconds)
        message = (
            f"This job has {concepts}, and looks like it needs {needs}. {option('min_count', count)} "
            f"({option('min_support', float(f'{count / len(rows):.2g}'))}) should end in {SOON:g} "
            "s; findings needs no threshold."
        )
        if is_hopeless:
            raise MemoryLimitError(message)
        watch.say(message)
