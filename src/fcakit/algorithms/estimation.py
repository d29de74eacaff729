"""The size and cost of a walk, estimated from samples of its tree."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fcakit.algorithms.plan import Plan
from fcakit.algorithms.walker import Walk, Walker
from fcakit.data.arrays import Floats
from fcakit.engine import clock
from fcakit.engine.run import LONGEST_TURN
from fcakit.engine.tasks import Task
from fcakit.engine.watch import watch
from fcakit.kernels.walk import Sampler

LEAST_SAMPLES = 6
DICE = 20_011
DEPTHS = 1 << 15
PILOT_NODES, SAMPLE_NODES = 20, 400  # roughly how many are entered at each depth
RELAXATION = 3  # of the stakes between samples, which each sample takes back


class Samples(NamedTuple):
    """Unbiased estimates for a whole walk. A single one is no estimate but exact."""

    concepts: Floats
    seconds: Floats  # to count them on one thread


def sample(plan: Plan, seconds: float, *, roughly: bool = False) -> Samples:
    """Sample for about so long; `roughly`, with far fewer and smaller samples."""
    job, random = Walk(plan, "count"), np.random.default_rng(0)
    walker, tasks = Walker(job), job.tasks()
    sampler = Sampler(random.random(DICE), np.ones(DEPTHS), 1.0, np.ones(DEPTHS), np.zeros(2))
    walker.enter(tasks[0].part)
    started = watch.elapsed
    if len(tasks) == 1:
        whole = walker.run(
            tasks[0], LONGEST_TURN // (20 if roughly else 1), sampler=sampler
        )  # stakes of 1 skip nothing
        if whole.leftover is None:
            return Samples(
                np.array([float(whole.found.concepts)]), np.array([watch.elapsed - started])
            )
    _probe(walker, tasks, sampler._replace(growth=1 + 1 / PILOT_NODES), random)
    nodes, least = (PILOT_NODES, 2) if roughly else (SAMPLE_NODES, LEAST_SAMPLES)
    sampler = sampler._replace(growth=1 + 1 / nodes)
    sampler.stakes[:] /= nodes / PILOT_NODES
    results: list[tuple[float, float]] = []
    while len(results) < least or watch.elapsed < started + seconds:
        sampler.stakes[:] = np.maximum(sampler.stakes / RELAXATION, 1.0)
        results.append(_probe(walker, tasks, sampler, random))
    return Samples(*np.transpose(results))


def least_count_that(is_enough: Callable[[int], bool], too_low: int, enough: int) -> int:
    """The least threshold that is enough, to within a twentieth, by halving its logarithm."""
    while enough > max(too_low + 1, 1.05 * too_low):
        trial = max(too_low + 1, int(math.sqrt(too_low * enough)))
        too_low, enough = (too_low, trial) if is_enough(trial) else (trial, enough)
    return enough


def _drawn(tasks: list[Task], random: np.random.Generator) -> dict[Task, int]:
    """One slice from each of ever longer runs, with the run's length: the first hold the most."""
    drawn, start = {}, 0
    while start < len(tasks):
        run = tasks[start : 2 * start + 1]
        drawn[run[random.integers(len(run))]] = len(run)
        start += len(run)
    return drawn


def _probe(
    walker: Walker, tasks: list[Task], sampler: Sampler, random: np.random.Generator
) -> tuple[float, float]:
    """Estimated concepts and seconds."""
    sampler.totals[:] = work = 0
    walking = preparing = 0.0
    for task, weight in _drawn(tasks, random).items():
        sampler.weights[0] = weight
        started = clock.now()
        walker.enter(task.part)
        preparing += weight * (clock.now() - started)
        left: Task | None = task
        while left is not None:
            watch.check()
            random.random(out=sampler.dice)
            started = clock.now()
            outcome = walker.run(left, LONGEST_TURN, sampler=sampler)
            walking += clock.now() - started
            left, work = outcome.leftover, work + outcome.work
    return sampler.totals[0], preparing + walking * sampler.totals[1] / max(work, 1)
