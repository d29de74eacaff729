"""The group of rows that a model explains worst, among all premises of one size.

A premise is some *items*, found by a depth-first search over their rows, and up to three *cuts* of
ordered columns. For each choice of columns, one histogram scores every choice of cuts at once.
Sums are whole numbers, so no result depends on the order of adding.
"""

from typing import NamedTuple

from fcakit.data.arrays import Bools, Floats, Ints, Sets
from fcakit.kernels.bits import Bits, at, get, nothing, ones, prefetch, put, word, word_of
from fcakit.kernels.compilation import called, inlined, kernel
from fcakit.kernels.fisher import log_fisher

RESIDUAL, WEIGHT, ROWS, OUTCOME = range(4)  # the words of a sum
UNIT = 2.0**20  # of residuals, weights and a numeric outcome
RIDGE = 1.0
MOST_CUTS = 3
AHEAD = 24  # rows: those of a large table lie too far apart for the cache
MOST_OVERLAP = 0.6  # with an earlier group, as a share of their joint rows
LEAST_ODDS, LEAST_GAP = (
    1.5,
    0.2,
)  # what each condition must add: an odds ratio, or in standard deviations
Z_SLACK = 4.2  # z² is about so much less than -2 ln p, in the range that matters
NEITHER, EACH = -1, -2  # in place of one condition of a premise
ITEM, START, END = range(3)  # columns of Workspace.children


class Conditions(NamedTuple):
    """Items come first. A column of b bins has 2b - 2 cuts: at least, falling; then below, rising."""

    offsets: Ints  # the items of each row, rising
    members: Ints
    is_open: Bools  # for each item, whether the search may use it
    codes: Ints  # for each row and column its bin, or b if missing; column 0 is a blank of one bin
    bins: Ints
    firsts: Ints  # for each column, the number of its first cut
    widest: int  # the most codes in a column


class Court(NamedTuple):
    """What decides whether a group may be a finding."""

    bitmaps: Ints  # the rows of each condition
    known: Ints  # bitmaps of the rows where a column is known; the first has all
    known_of: Ints  # for each condition, which of them
    planes: Ints  # the outcome in binary, the lowest digit first
    earlier: Ints  # the rows of each earlier finding
    sizes: Ints  # and their numbers
    factorials: Floats
    # Of a numeric outcome: λ, then the log of the mean of exp(λy) and of exp(-λy).
    cumulants: Floats
    drawn: Floats  # likewise of exp(λ Σy) over k rows, for each k; only of a small table
    rows: int
    positives: int  # of a yes/no outcome
    spread: float  # of a numeric one, in the units of the planes; else 0
    needed: float  # the log of the p-value that the group must reach alone
    earned: float  # and that each condition must reach among the rows with the others, where it is known
    side: int  # 1 if only groups above the rest count; else 0


class Contest(NamedTuple):
    sums: Sets  # of each row
    weight: float  # of all rows
    bar: Floats  # one number, which threads share: the best score so far
    is_stopped: Ints  # one number
    singles: Floats  # the score of each condition alone


class Workspace(NamedTuple):
    premise: Ints
    best: Ints
    score: Floats  # one number: that of `best`
    group: Ints  # a bitmap
    histogram: Sets
    slab: Sets
    line: Sets
    rows: Ints  # for each depth: the rows of the node's children, one child after another
    entries: Ints  # and where in each row the child's item stands
    children: Ints
    tallies: Ints  # zero between nodes
    totals: Sets  # likewise
    cursors: Ints  # for each depth, the next child and the number of children


@inlined
def log_chance(court: Court, rows: int, outcome: int) -> tuple[float, int]:
    """A bound on the log of a group's p-value, and the side on which it lies."""
    if not court.spread:
        if outcome * court.rows > rows * court.positives:
            return log_fisher(court.factorials, outcome, rows, court.positives, court.rows), 1
        negatives = court.rows - court.positives
        return log_fisher(court.factorials, rows - outcome, rows, negatives, court.rows), -1
    total, least = abs(outcome) / UNIT, 0.0  # Chernoff's bound, for the group and for the rest
    own, other = (1, 2) if outcome > 0 else (2, 1)
    for each in range(len(court.cumulants)):
        inside, outside = (
            rows * court.cumulants[each, own],
            (court.rows - rows) * court.cumulants[each, other],
        )
        if len(court.drawn):  # without replacement, which matters for a large part of few rows
            inside = min(inside, court.drawn[rows if outcome > 0 else court.rows - rows, each])
        least = min(least, min(inside, outside) - court.cumulants[each, 0] * total)
    return least, 1 if outcome > 0 else -1


@inlined
def _shared(group: Ints, other: Ints) -> int:
    count = 0
    for place in range(len(group)):
        count += ones(group[place] & other[place])
    return count


@called
def _gather(court: Court, premise: Ints, without: int, group: Ints) -> tuple[int, int]:
    """Find the rows of a premise, of which one condition, or EACH, need only be known.

    Returns their number and their outcome.
    """
    for each in range(len(premise)):
        is_waived = (each == without) | (without == EACH)
        bitmap = (
            court.known[court.known_of[premise[each]]]
            if is_waived
            else court.bitmaps[premise[each]]
        )
        for place in range(len(group)):
            group[place] = bitmap[place] & group[place] if each else bitmap[place]
    outcome = 0
    for plane in range(len(court.planes)):
        outcome += _shared(group, court.planes[plane]) << plane
    return _shared(group, group), outcome


@inlined
def _log_chance_within(
    court: Court, group: tuple[int, int], wider: tuple[int, int], side: int
) -> float:
    """Of a group against the rest of a wider one, or 0 if they hardly differ.

    Each is its rows and its outcome.
    """
    (rows, outcome), rest, more = group, wider[0] - group[0], wider[1] - group[1]
    if not rest:
        return 0.0
    if court.spread:
        gap = side * (outcome / rows - more / rest) / court.spread
        return -(gap * gap / (1 / rows + 1 / rest) + Z_SLACK) / 2 if gap >= LEAST_GAP else 0.0
    both, others = (outcome, more) if side > 0 else (rows - outcome, rest - more)
    if both * (rest - others) < LEAST_ODDS * (rows - both) * others:
        return 0.0
    return log_fisher(court.factorials, both, rows, both + others, rows + rest)


@inlined
def _verdict(court: Court, premise: Ints, sums: Bits, group: Ints) -> float:
    """The log of a group's p-value if it stands out, needs each of its conditions, and is new; else 0.

    It must stand out among the rows where its columns are known too, or their gaps would do.
    """
    rows, outcome = word(sums, ROWS), word(sums, OUTCOME)
    chance, side = log_chance(court, rows, outcome)
    if chance > court.needed or side * word(sums, RESIDUAL) <= 0 or side < court.side * 2 - 1:
        return 0.0
    if court.spread:
        _, outcome = _gather(court, premise, NEITHER, group)
    has_gaps = False
    for without in range(len(premise)):
        has_gaps |= court.known_of[premise[without]] > 0
        if len(premise) > 1:
            wider = _gather(court, premise, without, group)
            if _log_chance_within(court, (rows, outcome), wider, side) > court.earned:
                return 0.0
    if has_gaps:
        wider = _gather(court, premise, EACH, group)
        chance = max(chance, _log_chance_within(court, (rows, outcome), wider, side))
    _gather(court, premise, NEITHER, group)
    for each in range(len(court.earlier)):
        size = court.sizes[each]
        if min(rows, size) > MOST_OVERLAP * max(rows, size):
            shared = _shared(group, court.earlier[each])
            if shared > MOST_OVERLAP * (rows + size - shared):
                return 0.0
    return chance if chance <= court.needed else 0.0


@kernel
def judge(court: Court, premise: Ints, sums: Sets, group: Ints) -> float:
    """The bound on the log of a group's p-value, or 0 if the group is not admissible."""
    return _verdict(court, premise, get(sums, 0), group)


@inlined
def _terms(contest: Contest, sums: Bits) -> tuple[float, float]:
    """The score as a fraction: what a term for the group would add to the log-likelihood."""
    residual, weight = word(sums, RESIDUAL) / UNIT, word(sums, WEIGHT) / UNIT
    return residual * residual, 2 * (weight * (1 - weight * (1 / contest.weight)) + RIDGE)


@called
def _enter(court: Court, contest: Contest, space: Workspace, sums: Bits) -> None:
    """Keep the premise in hand if it is the best so far; of equals, the first in their order."""
    above, below = _terms(contest, sums)
    score, place = above / below, 0
    if len(space.premise) == 1:
        contest.singles[space.premise[0]] = score
    while place < len(space.best) - 1 and space.premise[place] == space.best[place]:
        place += 1
    is_better = score > space.score[0] or space.premise[place] < space.best[place]
    if (
        score >= max(contest.bar[0], space.score[0])
        and is_better
        and _verdict(court, space.premise, sums, space.group) < 0
    ):
        for place in range(len(space.best)):
            space.best[place] = space.premise[place]
        space.score[0], contest.bar[0] = score, max(score, contest.bar[0])


@inlined
def _bar(contest: Contest, space: Workspace) -> float:
    """A little low, so that rounding loses no tie. Single conditions are all entered."""
    return contest.bar[0] * (1 - 1e-12) if len(space.premise) > 1 else 0.0


@called
def _last_cut_may_earn(court: Court, sums: Bits, wider: Bits) -> bool:
    """The histogram settles this for a yes/no outcome, which spares a pass over the rows."""
    group, side = (word(sums, ROWS), word(sums, OUTCOME)), 1 if word(sums, RESIDUAL) > 0 else -1
    among = word(wider, ROWS), word(wider, OUTCOME)
    return court.spread > 0 or _log_chance_within(court, group, among, side) <= court.earned


@inlined
def _bin_added(bins: int, cut: int) -> tuple[int, bool]:
    """The bin that a cut adds to the one before it, and whether it starts afresh."""
    return (bins - 1 - cut if cut < bins - 1 else cut - (bins - 1)), (cut == 0) | (cut == bins - 1)


@inlined
def _accumulate(target: Sets, source: Sets, start: int, length: int, afresh: bool) -> None:
    for each in range(length):
        earlier = nothing(target) if afresh else get(target, each)
        put(target, each, earlier + get(source, start + each))


@inlined
def _score_block(
    conditions: Conditions,
    court: Court,
    contest: Contest,
    space: Workspace,
    rows: Ints,
    columns: tuple[int, int, int, int],
) -> None:
    """Score every choice of a cut in one column, one in a second, and one in any of a range."""
    one, two, start, stop = columns
    bins, firsts, size = conditions.bins, conditions.firsts, len(space.premise)
    stride = 0
    for column in range(start, stop):
        stride = max(stride, bins[column] + 1)
    line = stride * (stop - start)
    slab = line * (bins[two] + (two > 0))
    for cell in range(slab * (bins[one] + (one > 0))):
        put(space.histogram, cell, nothing(space.histogram))
    for each, row in enumerate(rows):
        ahead = rows[at(min(each + AHEAD, len(rows) - 1))]
        prefetch(contest.sums, ahead)
        prefetch(conditions.codes, ahead * len(bins))
        codes, sums = conditions.codes[at(row)], get(contest.sums, row)
        corner = codes[at(one)] * slab + codes[at(two)] * line
        for column in range(start, stop):
            cell = corner + codes[at(column)]
            put(space.histogram, cell, get(space.histogram, cell) + sums)
            corner += stride
    for first in range(max(2 * bins[one] - 2, 1)):
        added, afresh = _bin_added(bins[one], first)
        _accumulate(space.slab, space.histogram, added * slab, slab, afresh)
        if one:
            space.premise[size - 3] = firsts[one] + first
        for second in range(max(2 * bins[two] - 2, 1)):
            _score_line(conditions, court, contest, space, (two, second, start, stop), stride)


@inlined
def _score_line(
    conditions: Conditions,
    court: Court,
    contest: Contest,
    space: Workspace,
    cuts: tuple[int, int, int, int],
    stride: int,
) -> None:
    two, second, start, stop = cuts
    bins, size, line = conditions.bins, len(space.premise), stride * (stop - start)
    added, afresh = _bin_added(bins[two], second)
    _accumulate(space.line, space.slab, added * line, line, afresh)
    if two:
        space.premise[size - 2] = conditions.firsts[two] + second
    bar = _bar(contest, space)
    for column in range(start, stop):
        last, corner = bins[column] - 1, (column - start) * stride
        at_least = below = nothing(space.line)
        for cut in range(last):
            at_least += get(space.line, corner + last - cut)
            below += get(space.line, corner + cut)
            high, under_high = _terms(contest, at_least)
            low, under_low = _terms(contest, below)
            if (high >= bar * under_high) | (low >= bar * under_low):
                wider = nothing(space.line)
                for cell in range(last + 1):
                    wider += get(space.line, corner + cell)
                for side in range(2):
                    space.premise[size - 1] = conditions.firsts[column] + cut + side * last
                    sums = below if side else at_least
                    if size == 1 or _last_cut_may_earn(court, sums, wider):
                        _enter(court, contest, space, sums)
                bar = _bar(contest, space)


@called
def _score_cuts(
    conditions: Conditions,
    court: Court,
    contest: Contest,
    space: Workspace,
    rows: Ints,
    cuts: int,
    leading: tuple[int, int],
) -> None:
    """Complete the premise with so many cuts, the first of which lies in a leading column."""
    bins, columns = conditions.bins, len(conditions.bins)
    for lead in range(leading[0], leading[1]):
        one = lead if cuts == 3 else 0
        for two in range(lead if cuts > 1 else 0, columns if cuts == 3 else lead * (cuts > 1) + 1):
            start, stop = (max(two, one + 1), columns) if cuts > 1 else leading
            room = len(space.line) // (
                (bins[one] + (one > 0)) * (bins[two] + (two > 0)) * conditions.widest
            )
            while start < stop and not contest.is_stopped[0]:
                end = min(start + max(room, 1), stop)
                _score_block(conditions, court, contest, space, rows, (one, two, start, end))
                start = end
        if cuts == 1:
            return


@inlined
def _may_win(contest: Contest, rows: Ints) -> bool:
    """No part of a group scores more than its rows of one sign would, each with a term of its own."""
    weight = rising = falling = rising_squares = falling_squares = 0.0
    enough = 2 * RIDGE * contest.bar[0]
    for each, row in enumerate(rows):
        prefetch(contest.sums, rows[at(min(each + AHEAD, len(rows) - 1))])
        residual, own = (
            word_of(contest.sums, row, RESIDUAL) / UNIT,
            word_of(contest.sums, row, WEIGHT) / UNIT,
        )
        up, down = max(residual, 0.0), min(residual, 0.0)
        weight, rising, falling = weight + own, rising + up, falling + down
        rising_squares, falling_squares = (
            rising_squares + up * up / own,
            falling_squares + down * down / own,
        )
        if (
            min(rising_squares, rising * rising) >= enough
            or min(falling_squares, falling * falling) >= enough
        ):
            return True  # these only grow
    rest = max(1 - weight / contest.weight, 1e-12)
    most = max(
        min(rising_squares / rest, rising * rising / RIDGE),
        min(falling_squares / rest, falling * falling / RIDGE),
    )
    return most / 2 * (1 + 1e-9) >= contest.bar[0]


@inlined
def _list_children(
    conditions: Conditions,
    contest: Contest,
    space: Workspace,
    depth: int,
    rows: Ints,
    entries: Ints,
    is_last: bool,
) -> int:
    """Find the later items in a node's rows: their sums if they end the premise, or else their rows."""
    children, found = space.children[depth], 0
    for each in range(len(rows)):
        ahead = at(min(each + AHEAD, len(rows) - 1))
        prefetch(contest.sums, rows[ahead])
        prefetch(conditions.offsets, rows[ahead] + 1)
        prefetch(conditions.members, entries[ahead] + 1)
        sums = get(contest.sums, rows[each])
        for entry in range(entries[each] + 1, conditions.offsets[at(rows[each] + 1)]):
            item = conditions.members[at(entry)]
            children[at(found), ITEM] = item
            found += space.tallies[at(item)] == 0
            space.tallies[at(item)] += 1
            if is_last:
                put(space.totals, item, get(space.totals, item) + sums)
    end = 0
    for child in range(found):
        item = children[child, ITEM]
        children[child, START], children[child, END] = end, end + space.tallies[item]
        space.tallies[item], end = end, children[child, END]
    for each in range(0 if is_last else len(rows)):
        prefetch(conditions.members, entries[at(min(each + AHEAD, len(rows) - 1))] + 1)
        for entry in range(entries[each] + 1, conditions.offsets[at(rows[each] + 1)]):
            place = at(space.tallies[at(conditions.members[at(entry)])])
            space.rows[depth, place], space.entries[depth, place] = rows[each], entry
            space.tallies[at(conditions.members[at(entry)])] += 1
    for child in range(found):
        space.tallies[children[child, ITEM]] = 0
    return found


@kernel
def search(
    conditions: Conditions,
    court: Court,
    contest: Contest,
    space: Workspace,
    rows: Ints,
    entries: Ints,
    items: Ints,
    start: int,
    stop: int,
) -> None:
    """Search the premises that begin with some items, each given as a row of `Workspace.children` is.

    Without items, search those of cuts alone whose first column lies in a range.
    """
    size, depth = len(space.premise), 0
    if not len(items):
        _score_cuts(conditions, court, contest, space, rows, size, (start, stop))
    space.cursors[0, 0], space.cursors[0, 1] = 0, len(items)
    while depth >= 0 and not contest.is_stopped[0]:
        if space.cursors[depth, 0] == space.cursors[depth, 1]:
            depth -= 1
            continue
        child = (space.children[depth] if depth else items)[space.cursors[depth, 0]]
        space.cursors[depth, 0] += 1
        item, left = child[ITEM], size - depth - 1
        own = (space.rows[depth] if depth else rows)[child[START] : child[END]]
        space.premise[depth] = item
        if not left:
            sums = get(space.totals, item)
            put(space.totals, item, nothing(space.totals))
            for row in own[: 0 if depth else len(own)]:
                sums += get(contest.sums, row)
            above, below = _terms(contest, sums)
            if conditions.is_open[item] and above >= _bar(contest, space) * below:
                _enter(court, contest, space, sums)
        elif conditions.is_open[item] and _may_win(contest, own):
            if left <= MOST_CUTS:
                _score_cuts(conditions, court, contest, space, own, left, (1, len(conditions.bins)))
            places = (space.entries[depth] if depth else entries)[child[START] : child[END]]
            depth += 1
            space.cursors[depth, 0] = 0
            space.cursors[depth, 1] = _list_children(
                conditions, contest, space, depth, own, places, left == 1
            )
