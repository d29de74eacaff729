"""The size and cost of a walk, estimated from a sample of its tree."""

import time
from typing import NamedTuple

import numpy as np

from fcakit.algorithms.plan import Plan
from fcakit.algorithms.tasks import Task
from fcakit.algorithms.walker import LONGEST_TURN, Job, Walker
from fcakit.algorithms.watch import Watch
from fcakit.arrays import Floats
from fcakit.kernels.walk import Sampler

LEAST_SAMPLES = 5
SLICE_STAKE = 2.0**22
STRATUM_GROWTH = 2
DICE = 20_011
FEW_CONCEPTS = 1000
HIGHEST_STAKE = 2.0**60


class Samples(NamedTuple):
    """Independent, unbiased estimates for a whole walk. A single one is no estimate but exact."""

    concepts: Floats
    seconds: Floats  # to count them on one thread


def sample(plan: Plan, seconds: float, watch: Watch) -> Samples:
    """Sample for about so long, each time from a larger part of the tree until one fills its share."""
    job = Job(plan, "count")
    walker, tasks = Walker(job, watch), job.tasks()
    random = np.random.default_rng(0)
    _probe(walker, {tasks[-1]: 1}, HIGHEST_STAKE, random, watch)  # so that compiling is not timed
    deadline = watch.elapsed + seconds
    # Entering a slice costs nearly as much as walking it, which leaves no time to find a stake.
    stake = HIGHEST_STAKE if len(tasks) == 1 else SLICE_STAKE
    results: list[Floats] = []
    while len(results) < LEAST_SAMPLES or watch.elapsed < deadline:
        started = watch.elapsed
        result = _probe(walker, _drawn(tasks, random), stake, random, watch)
        if stake <= 1 and len(tasks) == 1:
            return Samples(result[:1], result[1:2])
        is_brief = watch.elapsed - started < seconds / (8 * LEAST_SAMPLES)
        is_blind = result[2] < FEW_CONCEPTS
        if stake > 1 and not results and (is_brief or (is_blind and watch.elapsed < deadline)):
            stake /= 64 if is_blind else 3
        else:
            results.append(result[:2])
    return Samples(*np.transpose(results))


def _drawn(tasks: list[Task], random: np.random.Generator) -> dict[Task, int]:
    """One slice from each of ever longer runs, with the run's length: the first hold the most."""
    drawn, start = {}, 0
    while start < len(tasks):
        run = tasks[start : STRATUM_GROWTH * start + 1]
        drawn[run[random.integers(len(run))]] = len(run)
        start += len(run)
    return drawn


def _probe(
    walker: Walker, tasks: dict[Task, int], stake: float, random: np.random.Generator, watch: Watch
) -> Floats:
    """Estimated concepts, estimated seconds, and the concepts met."""
    sampler = Sampler(random.random(DICE), stake, np.ones(1 << 15), np.zeros(2))
    concepts = work = 0
    walking = preparing = 0.0
    for task, weight in tasks.items():
        sampler.weights[0] = weight
        started = time.perf_counter()
        walker.enter(task.slice)
        entered = time.perf_counter()
        left: Task | None = task
        while left is not None:
            watch.check()
            outcome = walker.run(left, LONGEST_TURN, sampler=sampler)
            left = outcome.leftover
            concepts += outcome.concepts
            work += outcome.work
            sampler = sampler._replace(dice=np.roll(sampler.dice, random.integers(DICE)))
        preparing += weight * (entered - started)
        walking += time.perf_counter() - entered
    return np.array(
        [sampler.totals[0], preparing + walking * sampler.totals[1] / max(work, 1), concepts]
    )
