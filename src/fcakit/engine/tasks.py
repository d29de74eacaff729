"""Pieces of a search tree: the unit of work for threads, checkpoints and clusters alike."""

import bisect
from collections.abc import Iterable
from typing import NamedTuple


class Task(NamedTuple):
    """For each depth, the range of children still to visit; the path goes through each stop."""

    part: int  # which of the search's trees
    ranges: tuple[tuple[int, int], ...]

    @property
    def position(self) -> tuple[int, ...]:
        """Sorts tasks in the order in which one thread would meet them."""
        *path, (_, stop) = self.ranges
        return (self.part, *(-2 * attribute for _, attribute in path), 1 - 2 * stop)

    def split(self, children: int) -> tuple["Task", ...]:
        """Two tasks: the start, with at most so many children of the highest node, and the rest."""
        depth = next((d for d, (first, stop) in enumerate(self.ranges) if first < stop), 0)
        first, stop = self.ranges[depth]
        path, below = self.ranges[:depth], self.ranges[depth + 1 :]
        cut = stop - min(children, (stop - first) // 2)
        if first == stop or (cut == stop and not below):
            return (self,)
        return Task(self.part, (*path, (cut, stop), *below)), Task(self.part, (*path, (first, cut)))


class Frontier:
    """The tasks that are not finished, handed out in the order of the search."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._waiting = sorted((task.position, task) for task in tasks)
        self.running: list[Task] = []

    @property
    def unfinished(self) -> list[Task]:
        return self.running + [task for _, task in self._waiting]

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def spans_parts(self) -> bool:
        """Whether tasks of different parts wait, so that workers need not share one."""
        return self._waiting[0][1].part != self._waiting[-1][1].part

    def take(self, children: int | None) -> Task:
        """The first waiting task; with `children`, only its start, so that others can help."""
        _, task = self._waiting.pop(0)
        if children is not None:
            task, *rest = task.split(children)
            for each in rest:
                self._add(each)
        self.running.append(task)
        return task

    def settle(self, task: Task, leftover: Task | None) -> None:
        self.running.remove(task)
        if leftover is not None:
            self._add(leftover)

    def _add(self, task: Task) -> None:
        bisect.insort(self._waiting, (task.position, task))
