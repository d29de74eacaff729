"""Findings about one target: each is the group whose outcome the earlier ones explain worst."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from fcakit.algorithms import packing, significance
from fcakit.algorithms.groups import Group, Groups, scores
from fcakit.algorithms.outcomes import Model
from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.discovery import restating
from fcakit.discovery.terms import Ladder, Terms
from fcakit.engine.watch import salvaging, watch
from fcakit.errors import InputError
from fcakit.results.findings import NOTHING, Finding, Findings
from fcakit.results.origin import Origin
from fcakit.scaling import conditions
from fcakit.words import option, plural, some, unknown

LEAST_ROWS = 3  # with an item, and without it
MOST_ALONE = 2
BITMAP_BYTES = 500_000_000
AS_GOOD = 0.005  # a round cut may score this share less than the best, or 2 less


class Aim(NamedTuple):
    """An outcome, and what a group that is above or below the rest concludes."""

    values: Bools | Floats
    above: str
    below: str | None = None


class Cut(NamedTuple):
    ladder: Ladder
    point: float
    at_least: bool

    def rows(self, points: Floats) -> Bools:
        return points >= self.point if self.at_least else points < self.point


def about_target(
    origin: Origin, target: str, top: int, longest: int, *, sets_aside: bool = True
) -> Findings:
    found: list[Finding] = []
    notes: list[str] = []
    with salvaging(lambda error: Findings(origin, found, notes)._marked_incomplete(str(error))):
        inquiry = watch.aside(lambda: Inquiry(origin, target, longest, notes, sets_aside))
        while len(found) < top and (finding := inquiry.next()) is not None:
            found.append(finding)
    findings = Findings(origin, found, notes if found else [NOTHING, *notes])
    for reason in inquiry.shortfalls():
        findings = findings._marked_incomplete(reason)
    return findings


class Inquiry:
    def __init__(
        self, origin: Origin, target: str, longest: int, notes: list[str], sets_aside: bool
    ) -> None:
        terms = self._terms = Terms.of(origin, *([] if target in origin.values else [target]))
        own, is_known, aims = _aims(terms, target)
        self._rows, self._others = np.flatnonzero(is_known), np.flatnonzero(~is_known)
        if len(self._others):
            notes.append(
                f"Left out {plural(len(self._others), 'row')} whose {terms.columns[own]} is missing."
            )
        aims = [aim._replace(values=aim.values[self._rows]) for aim in aims]
        self._aims = [
            aim for aim in aims if len(self._rows) and aim.values.min() < aim.values.max()
        ]
        aside = []
        if self._aims and sets_aside:
            values = [aim.values for aim in self._aims]
            classes = np.argmax(values, axis=0) if len(values) > 1 else values[0] * 1
            aside = restating.of_target(terms, self._rows, classes, own)
        if aside:
            notes.append(
                "Set aside, as merely restating the target: "
                f"{some([terms.columns[each] for each in aside], 20)}."
            )
        self._prepare({own, *aside}, longest)
        self._models = [Model(aim.values, both_sides=aim.below is not None) for aim in self._aims]
        self._bests: dict[int, Group | None] = {}
        self._earlier: list[Bools] = []
        self._served: set[int] = set()
        self._notes, self._sets_aside = notes, sets_aside
        # The findings that consist of one ordered column, by aim and column.
        self._alone = Counter[tuple[int, int]]()

    def next(self) -> Finding | None:
        """Each value of the target has one turn before any has a second."""
        for aim, model in enumerate(self._models):
            best = self._bests.get(aim)
            is_stale = (
                best is not None
                and self._p_value(
                    model, best.premise, list(map(self._groups.rows_of, best.premise))
                )
                is None
            )
            if aim not in self._bests or is_stale:
                self._bests[aim] = self._groups.best(model, self._earlier)
        open_ones = {aim: best for aim, best in self._bests.items() if best is not None}
        if not open_ones:
            return None
        aim = max(open_ones, key=lambda aim: (aim not in self._served, open_ones[aim].gain))
        if self._is_one_too_many(aim, open_ones[aim].premise):
            return self.next()
        del self._bests[aim]
        self._served.add(aim)
        return self._adopt(aim, self._smaller_side(aim, open_ones[aim].premise))

    def _smaller_side(self, aim: int, premise: Ints) -> Ints:
        """Both sides of one cut say the same, and the few rows tell more than all the others."""
        if len(premise) > 1 or self._groups.cut_of(premise[0]) is None:
            return premise
        other = np.array([self._groups.opposite(premise[0])])
        rows, rest = map(self._groups.rows_of, (premise[0], other[0]))
        is_better = rest.sum() < rows.sum() and self._p_value(self._models[aim], other, [rest])
        return other if is_better else premise

    def _is_one_too_many(self, aim: int, premise: Ints) -> bool:
        """Where the target follows one column step by step, its cuts would be all the findings."""
        columns = {cut and cut[0] for cut in map(self._groups.cut_of, premise.tolist())}
        if not self._sets_aside or len(columns) > 1 or (column := columns.pop()) is None:
            return False
        self._alone[aim, column] += 1
        if self._alone[aim, column] <= MOST_ALONE:
            return False
        self._groups.close(column)
        self._bests.clear()
        self._notes.append(
            f"More cuts of {some([self._ladders[column].column])} would stand out; later findings "
            "are about the other columns."
        )
        return True

    def shortfalls(self) -> list[str]:
        reasons = [
            f"Premises of {size} conditions were sought among the most promising {tried:,} of "
            f"{self._groups.conditions:,} conditions."
            for size, tried in sorted(self._groups.narrowed.items())
        ]
        return reasons + [f"The {self._too_rare:,} rarest attributes were not tried."] * bool(
            self._too_rare
        )

    def _prepare(self, excluded: set[int], longest: int) -> None:
        terms, rows = self._terms, self._rows
        scaling, places = (
            terms.origin.scales,
            {name: place for place, name in enumerate(terms.columns)},
        )
        ordered = [name for name in terms.ordered() if places[name] not in excluded]

        def ladder(name: str) -> tuple[Ladder, Ints]:
            made = Ladder.of(
                name, scaling[name].reading, conditions.points_of(terms.origin.values[name])[rows]
            )
            return made, made.codes()

        ladders = [
            pair for pair in watch.map(ladder, ordered, "Cutting columns") if len(pair[0].cuts)
        ]
        self._ladders = [each for each, _ in ladders]
        binned = {places[name] for name in ordered if scaling[name].kind == "bins"}
        is_usable = ~np.isin(terms.column_of, list(excluded | binned))
        gaps_named = [
            scaling[name].attributes[-1] for name in ordered if scaling[name].keeps_missing
        ]
        is_usable[terms.table.attributes.find(gaps_named)] = True  # no cut stands for these
        usable = np.flatnonzero(is_usable)
        held = terms.table.rows.restricted(usable)
        held = held.take(rows) if len(self._others) else held
        supports = packing.frequencies(held.members, len(usable))
        order = np.argsort(supports, kind="stable")
        order = order[(supports[order] >= LEAST_ROWS) & (supports[order] <= len(rows) - LEAST_ROWS)]
        self._too_rare = max(len(order) - 8 * BITMAP_BYTES // max(len(rows), 1), 0)
        self._items = usable[order[self._too_rare :]]
        gaps = terms.table.gaps
        self._groups = Groups(
            held.restricted(order[self._too_rare :]).sorted(),
            [codes for _, codes in ladders],
            [len(each.cuts) + 1 for each in self._ladders],
            longest,
            sum(1 + (aim.below is not None) for aim in self._aims),
            gaps and gaps.part(rows, self._items),
        )

    def _p_value(self, model: Model, premise: Ints, masks: list[Bools]) -> float | None:
        return self._groups.p_value(model, self._earlier, premise, masks)

    def _adopt(self, aim: int, premise: Ints) -> Finding:
        model, masks = self._models[aim], list(map(self._groups.rows_of, premise))
        p_value, cuts = self._p_value(model, premise, masks) or 1.0, []
        for place, condition in enumerate(premise.tolist()):
            if (where := self._groups.cut_of(condition)) is None:
                continue
            ladder = self._ladders[where[0]]
            cut = Cut(ladder, ladder.cuts[where[1] - 1], where[2])
            finer = _refined(cut, where[1] - 1, model, masks[:place] + masks[place + 1 :])
            moved = [*masks[:place], finer.rows(ladder.points), *masks[place + 1 :]]
            # Moving a cut is more searching, so it may raise the p-value but not lower it.
            if (other := self._p_value(model, premise, moved)) is not None:
                cut, masks, p_value = finer, moved, max(p_value, other)
            cuts.append(cut)
        group = np.logical_and.reduce(masks)
        model.add(group)
        self._earlier.append(group)
        items = self._items[premise[premise < len(self._items)]]
        return self._finding(self._aims[aim], items, cuts, group, p_value)

    def _finding(
        self, aim: Aim, items: Ints, cuts: list[Cut], group: Bools, p_value: float
    ) -> Finding:
        terms, table = self._terms, self._terms.table
        named = [(int(terms.column_of[item]), table.attributes.all[item]) for item in items]
        others = self._others[table.rows.take(self._others).overlaps(items) == len(items)]
        for column in dict.fromkeys(cut.ladder.column for cut in cuts):
            own = {cut.at_least: cut for cut in cuts if cut.ladder.column == column}
            text = {
                side: conditions.spelled(cut.point, cut.ladder.reading) for side, cut in own.items()
            }
            name = (
                f"{text[True]}<={column}<{text[False]}"
                if len(own) == 2
                else f"{column}>={text[True]}"
                if True in own
                else f"{column}<{text[False]}"
            )
            named.append((terms.columns.index(column), name))
            values = terms.origin.values[column]
            for cut in own.values():
                others = others[
                    cut.rows(conditions.points_of(values._replace(codes=values.codes[others])))
                ]
        premise, inside = tuple(name for _, name in sorted(named)), aim.values[group]
        if aim.values.dtype != bool:
            mean, base = float(inside.mean()), float(aim.values.mean())
            spread = significance.NORMAL_95 * float(inside.std(ddof=1)) / math.sqrt(len(inside))
            lift = mean / base if base else math.nan
            return Finding(
                premise,
                (aim.above,),
                len(inside),
                lift,
                mean - spread,
                mean + spread,
                p_value,
                mean=mean,
                base_mean=base,
                missing=len(others),
            )
        count, holders, name = int(inside.sum()), int(aim.values.sum()), aim.above
        if aim.below is not None and count * len(group) < holders * len(inside):
            count, holders, name = len(inside) - count, len(group) - holders, aim.below
        return Finding._of_counts(
            premise, name, (count, len(inside), holders, len(group)), p_value, len(others)
        )


def _aims(terms: Terms, target: str) -> tuple[int, Bools, list[Aim]]:
    """The target's column, the rows where it is known, and its outcomes."""
    table, scaling = terms.table, terms.origin.scales
    if target in table.attributes.positions and target not in terms.origin.values:
        attributes = table.attributes.find(target)
    elif target in terms.columns:
        attributes = np.flatnonzero(terms.column_of == terms.columns.index(target))
    elif target in scaling and scaling[target].attributes:
        if scaling[target].kind not in ("items", "split"):
            raise InputError(f"Column {target!r} was left out by {option('without')}.")
        raise InputError(
            f"A row may have several values of {target!r}. Name one as the target: "
            f"{some(scaling[target].attributes)}."
        )
    elif target in scaling:
        raise InputError(
            f"Column {target!r} became no attribute: {scaling[target]._outcome}. To use it, pass "
            f"{option('scales', {target: 'nominal'})}."
        )
    else:
        raise unknown("column or attribute", target, [*terms.origin.values, *table.attributes.all])
    own, is_known = int(terms.column_of[attributes[0]]), np.ones(len(table.rows), bool)
    is_known[terms.unknown(attributes[0])] = False
    scale = scaling.get(target)
    if (
        scale
        and scale.reading == "number"
        and (scale.kind.endswith("ordinal") or (scale.kind == "bins" and not scale.is_chosen))
    ):
        points = conditions.points_of(terms.origin.values[target])
        return own, np.isfinite(points), [Aim(points, target, target)]
    held = table.rows.restricted(attributes).transposed().to_dense()
    aims = [
        Aim(values, name)
        for values, name in zip(held, table.attributes.of(attributes), strict=True)
        if values[is_known].any()
    ]
    if len(aims) == 2 and np.all((aims[0].values != aims[1].values)[is_known]):
        aims = [aims[0]._replace(below=aims[1].above)]
    return own, is_known, aims


def _refined(cut: Cut, place: int, model: Model, others: list[Bools]) -> Cut:
    """The cut moved to where it scores best between its neighbours, or to a round number as good."""
    ladder = cut.ladder
    low, _, high = np.concatenate([[-np.inf], ladder.cuts, [np.inf]])[place : place + 3]
    is_in = np.logical_and.reduce([np.isfinite(ladder.points), *others])
    near = np.flatnonzero(is_in & (ladder.points >= low) & (ladder.points < high))
    points, places = np.unique(ladder.points[near], return_inverse=True)
    if len(points) < 2:
        return cut
    sums, beyond = (
        packing.words_of(model.sums),
        is_in & ((ladder.points >= high) if cut.at_least else (ladder.points < low)),
    )
    below = np.column_stack([np.bincount(places, lane).cumsum() for lane in sums[near, :2].T])
    fixed = np.einsum("ij->j", sums.take(np.flatnonzero(beyond), axis=0))[:2]
    merits = scores(model.sums, fixed + (below[-1] - below[:-1] if cut.at_least else below[:-1]))
    now = scores(
        model.sums, (fixed + sums[near[cut.rows(ladder.points[near])], :2].sum(axis=0))[None]
    )[0]
    best = max(merits.max(), now)
    good = np.flatnonzero(merits >= best - min(max(2.0, AS_GOOD * best), best / 10))
    return (
        cut._replace(point=conditions.roundest(points, good + 1, merits[good], ladder.reading))
        if len(good)
        else cut
    )
