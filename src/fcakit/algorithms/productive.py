"""The search for productive rules: those whose confidence beats that of every part of their premise."""

import math
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing
from fcakit.data.arrays import Floats, Ints
from fcakit.data.setlist import SetList, offsets_of
from fcakit.engine.watch import watch
from fcakit.kernels import productive
from fcakit.kernels.productive import (
    ABSENT,
    BOTH,
    CONCLUSION,
    ENTRIES,
    GAIN,
    ITEM,
    NEEDED,
    NEXT,
    PREMISES,
    PRIOR,
    REACH,
    Local,
    Ranked,
    Tier,
    Wanted,
)

ROOM = 1 << 15  # entries that a call may write
FIRST_WORDS = 1 << 14
TURN = 20_000_000  # in words or crosses read
TASKS_EACH = 4  # for each thread
NEVER = 2**31
EFFORT, EFFORT_A_ROW = 2e9, 3000  # words read for one size of premise, in a bounded search


class Singles(NamedTuple):
    """Rules with one conclusion."""

    premises: SetList
    conclusions: Ints
    both: Ints
    covered: Ints
    # The confidence of the best part; with a least gain, at least the base rate. The evidence for more.
    priors: Floats
    gains: Floats

    def take(self, positions: Ints) -> "Singles":
        return Singles(self.premises.take(positions), *(column[positions] for column in self[1:]))  # type: ignore[arg-type]

    @classmethod
    def join(cls, parts: Sequence["Singles"], universe: int) -> "Singles":
        none = cls(SetList.from_lists([], universe), *np.zeros((3, 0), np.int64), *np.zeros((2, 0)))
        premises, *columns = zip(none, *parts, strict=True)
        watch.reserve(64 * sum(map(len, premises)))
        return cls(SetList.concatenate(premises, universe), *map(np.concatenate, columns))


class Productive:
    """Thresholds are by attribute, and may be raised between batches."""

    def __init__(
        self,
        rows: SetList,
        floors: Ints,
        confidences: Floats,
        longest: int,
        *,
        given: Ints | None = None,
        columns: Ints | None = None,
        least_gain: float = 0.0,
        is_bounded: bool = False,
    ) -> None:
        """A floor of `NEVER` rules out a conclusion. No rule stays within one of the `columns`.

        If `is_bounded`, the search ends before a size of premise that would take too long.
        """
        given = np.zeros(0, np.int64) if given is None else given
        supports, least = (
            packing.frequencies(rows.members, rows.universe),
            max(floors.min(initial=NEVER), 1),
        )
        order = np.argsort(supports, kind="stable")
        self._names, self._universe = order[supports[order] >= least], rows.universe
        ranked = rows.restricted(self._names)
        holders, is_given = ranked.transposed(), np.isin(self._names, given)
        has_given = (rows.overlaps(given) == len(given)) if len(given) else np.ones(len(rows))
        self._data = Ranked(
            ranked.offsets,
            ranked.members,
            holders.offsets,
            holders.members,
            has_given.astype(np.int64),
        )
        self._wanted = Wanted(
            np.where(is_given, NEVER, 1),
            np.array([1, 1]),
            np.arange(len(self._names))
            if columns is None
            else columns[self._names].astype(np.int64),
            confidences[self._names],
            is_given,
            len(given),
            longest,
            float(least_gain),
        )
        self.require(floors)
        self._supports, self._locals = holders.sizes, threading.local()
        self._efforts = self._supports * (len(ranked.members) / max(len(ranked), 1) + 4)
        self._tier: Tier | None = None
        self._most_effort = EFFORT + EFFORT_A_ROW * len(rows) if is_bounded else math.inf
        self.is_cut_short = False
        self.size = 0
        """Of the premises that are finished."""

    def require(self, floors: Ints, covered: int = 1) -> None:
        """From now on, skip rules with a lower count or with fewer rows that have the premise."""
        np.maximum(self._wanted.floors, floors[self._names], out=self._wanted.floors)
        self._wanted.limits[:] = self._wanted.floors.min(initial=NEVER), covered

    @property
    def longest_sought(self) -> int:
        """Once the search is finished, the size up to which no premise was passed over."""
        return self.size if self.is_cut_short else self._wanted.longest

    @property
    def is_finished(self) -> bool:
        has_none = self._tier is not None and not self._tier.entries[:, REACH].any()
        return (
            has_none
            or self.is_cut_short
            or self.size == self._wanted.longest
            or not len(self._names)
        )

    def efforts(self) -> Floats:
        """Roughly what extending each premise costs, at most."""
        if self._tier is None:
            return np.asarray(self._efforts, float)
        firsts = self._tier.premises[:, 0]
        is_first = np.diff(firsts, prepend=-1) > 0
        return np.asarray(self._counting(self._tier) + 2 * self._efforts[firsts] * is_first)

    def _counting(self, tier: Tier) -> Floats:
        """Of a part of a tier, this is no more than it is for the same premises in the whole."""
        firsts = tier.premises[:, 0]
        starts = np.flatnonzero(np.any(np.diff(tier.premises[:, :-1], axis=0, prepend=-1), axis=1))
        ends = np.repeat(np.append(starts, len(firsts))[1:], np.diff(starts, append=len(firsts)))
        entries = np.diff(tier.offsets)
        later = (
            np.minimum(entries, len(firsts) - np.arange(len(firsts)))
            if tier.premises.shape[1] == 1
            else ends - np.arange(len(firsts))
        )
        return np.asarray(later * (entries + 1.0) * (self._supports[firsts] / 256 + 4))

    def next_size(self) -> Iterator[Singles]:
        """The rules with one more attribute in their premise; those of frequent attributes first."""
        totals, slots = np.cumsum(self.efforts()), np.zeros(0, np.int32)
        turn = min(TURN, totals[-1] / (TASKS_EACH * watch.threads) + TURN / 100)
        if self._tier is not None:
            slots = np.full(2 << len(totals).bit_length(), ABSENT, np.int32)
            productive.file_premises(self._tier, slots)
        tasks, kept, effort = packing.runs(totals, turn)[::-1], [], 0.0
        for parts in watch.map(
            lambda task: self._run(slots, *task), tasks, f"Premises of {self.size + 1}"
        ):
            if self.size + 1 < self._wanted.longest:
                kept += parts[::-1]
                effort += sum(
                    self._counting(part).sum() for part in parts if self._most_effort < math.inf
                )
                if effort > self._most_effort:  # so what longer premises need is not kept
                    self._wanted, kept = self._wanted._replace(longest=self.size + 1), []
                    self.is_cut_short = True
            yield Singles.join([self._rules(part) for part in parts], self._universe)
        self.size += 1
        self._tier = _joined([_blank(0, self.size), *kept[::-1]])
        if not self.is_finished and self._most_effort < math.inf:
            self.is_cut_short = bool(self.efforts().sum() > self._most_effort)

    def _run(self, slots: Ints, start: int, stop: int) -> list[Tier]:
        width, size, parts = len(self._names), self.size + 1, []
        local, out = self._local(size), _blank(ROOM + width, size)
        local.state[NEXT] = start
        while local.state[NEXT] < stop:
            watch.check()
            before, local.state[PREMISES], local.state[ENTRIES] = local.state[NEXT], 0, 0
            if self._tier is None:
                productive.first_tier(self._data, self._wanted, local, out, stop)
            else:
                productive.next_tier(self._data, self._wanted, local, self._tier, slots, out, stop)
            premises, entries = local.state[PREMISES], local.state[ENTRIES]
            lengths = premises, premises, premises + 1, entries, entries
            parts.append(
                Tier._make(
                    column[:length].copy() for column, length in zip(out, lengths, strict=True)
                )
            )
            if local.state[NEEDED] > len(local.bitmaps):
                watch.reserve(16 * int(local.state[NEEDED]))
                local = self._locals.own = local._replace(
                    bitmaps=np.empty(2 * local.state[NEEDED], np.int64)
                )
            elif local.state[NEXT] == before:
                out = _blank(4 * len(out.entries), size)
        return parts

    def _local(self, size: int) -> Local:
        if not hasattr(self._locals, "own"):
            width, state = len(self._names), np.zeros(NEEDED + 1, np.int64)
            self._locals.own = Local(
                np.zeros(width, np.int64),
                np.zeros(width // 64 + 1, np.int64),
                np.empty(width, np.int64),
                np.full(width, ABSENT),
                np.empty(FIRST_WORDS, np.int64),
                state[:0],
                np.empty(width + 1, np.int64),
                np.empty(width + 1),
                state,
            )
        local: Local = self._locals.own
        local.state[ITEM] = ABSENT
        return local._replace(premise=np.empty(size, np.int64))

    def _rules(self, tier: Tier) -> Singles:
        entries = np.flatnonzero(tier.shares[:, GAIN] >= 0)
        owners = np.searchsorted(tier.offsets, entries, "right") - 1
        members = np.sort(self._names[tier.premises[owners]], axis=1)
        premises = SetList.from_sizes(
            np.full(len(owners), members.shape[1]), members.reshape(-1), self._universe
        )
        conclusions, both = (
            self._names[tier.entries[entries, CONCLUSION]],
            tier.entries[entries, BOTH],
        )
        return Singles(
            premises,
            conclusions,
            both,
            tier.covered[owners],
            tier.shares[entries, PRIOR],
            tier.shares[entries, GAIN],
        )


def _blank(room: int, size: int) -> Tier:
    watch.reserve(room * (44 + 4 * size))
    offsets = np.zeros(room + 1, np.int64)
    return Tier(
        np.empty((room, size), np.int32),
        np.empty(room, np.int64),
        offsets,
        np.empty((room, 3), np.int32),
        np.empty((room, 3)),
    )


def _joined(parts: list[Tier]) -> Tier:
    watch.reserve(sum(column.nbytes for part in parts for column in part))
    offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
    return Tier._make(map(np.concatenate, zip(*parts, strict=True)))._replace(offsets=offsets)
