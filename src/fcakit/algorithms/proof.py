"""A derivation of one implication from the canonical basis, of which only a part is computed."""

import numpy as np

from fcakit.algorithms.basis import basis_within
from fcakit.algorithms.extents import counts_of
from fcakit.algorithms.implications import Basis
from fcakit.algorithms.theory import Theory
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList


def prove(rows: SetList, columns: SetList, premise: Ints, goal: Ints) -> Basis:
    """For an implication that holds: steps in the order they apply, none of them needless."""
    start = premise
    for attribute in premise[np.argsort(-columns.sizes[premise], kind="stable")]:
        fewer = start[start != attribute]  # a smaller start has fewer pseudo-intents inside
        if np.isin(np.setdiff1d(goal, premise), rows.common(columns.common(fewer))).all():
            start = fewer
    known = np.union1d(start, np.flatnonzero(columns.sizes == len(rows)))
    steps = Basis.join([], rows.universe)
    while not _reaches(steps, premise, goal):
        steps = basis_within(rows, known)
        known = np.union1d(known, steps.conclusions.members)
    steps = _in_order(steps, premise)
    for step in reversed(range(len(steps.counts))):
        others = steps.take(np.delete(np.arange(len(steps.counts)), step))
        steps = others if _reaches(others, premise, goal) else steps
    steps = _in_order(steps, premise)
    return steps._replace(counts=counts_of(rows, steps.premises))


def _reaches(steps: Basis, premise: Ints, goal: Ints) -> bool:
    start = SetList.from_lists([premise], steps.premises.universe)
    gains, is_contradictory = Theory(steps.premises, steps.conclusions).close(start)
    return bool(is_contradictory[0] or np.isin(goal, np.union1d(premise, gains[0])).all())


def _in_order(steps: Basis, premise: Ints) -> Basis:
    return steps.take(Theory(steps.premises, steps.conclusions).trace(premise))
