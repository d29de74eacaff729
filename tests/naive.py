"""The definitions, as slow and plain as they can be. Attributes and objects are numbers."""

from fractions import Fraction
from itertools import chain, combinations

import numpy as np


def subsets(items):
    items = sorted(items)
    sizes = range(len(items) + 1)
    return map(frozenset, chain.from_iterable(combinations(items, size) for size in sizes))


def minimal(family):
    family = set(family)
    return {one for one in family if not any(other < one for other in family)}


def close(attributes, implications):
    closed = set(attributes)
    while any(left <= closed and not right <= closed for left, right in implications):
        closed.update(*(right for left, right in implications if left <= closed))
    return frozenset(closed)


def numbers(names):
    return frozenset(map(int, names))


def random_matrix(seed, objects=10, attributes=8):
    """Of any density, often with repeated, empty and full rows and columns."""
    random = np.random.default_rng(seed)
    shape = random.integers(objects + 1), random.integers(attributes + 1)
    matrix = random.random(shape) < random.uniform(0.1, 0.9)
    for lines in (matrix, matrix.T):
        for filling in (True, False, None, None):
            if len(lines) and random.random() < 0.15:
                target, source = random.integers(len(lines), size=2)
                lines[target] = lines[source] if filling is None else filling
    return matrix


def neighbourly_baskets(seed, objects, items, size):
    """Each has most of a run of neighbouring items, which are then shuffled."""
    random = np.random.default_rng(seed)
    matrix = np.zeros((objects, items), bool)
    for row, start in zip(matrix, random.integers(items - size, size=objects), strict=True):
        row[start : start + size] = random.random(size) < 0.8
    return matrix[:, random.permutation(items)]


def as_closures(implications):
    closures = {
        numbers(each.premise): numbers(each.premise + each.conclusion) for each in implications
    }
    assert len(closures) == len(implications)
    return closures


class Naive:
    def __init__(self, matrix):
        self.rows = [frozenset(np.flatnonzero(row).tolist()) for row in matrix]
        self.attributes = frozenset(range(matrix.shape[1]))

    def extent(self, attributes):
        return frozenset(g for g, row in enumerate(self.rows) if attributes <= row)

    def intent(self, objects):
        return self.attributes.intersection(*(self.rows[g] for g in objects))

    def closure(self, attributes):
        return self.intent(self.extent(attributes))

    def count(self, attributes):
        return len(self.extent(attributes))

    def intents(self, min_count=0):
        intents = {self.attributes}
        for row in self.rows:
            intents |= {intent & row for intent in intents}
        return {intent for intent in intents if self.count(intent) >= min_count}

    def basis(self, min_count=0, max_premise=None):
        basis = {}
        frequent = {some for row in self.rows for some in subsets(row)} if min_count else ()
        for candidate in sorted(frequent, key=len) if min_count else subsets(self.attributes):
            is_pseudo_closed = all(basis[q] <= candidate for q in basis if q < candidate)
            if is_pseudo_closed and candidate != self.closure(candidate):
                basis[candidate] = self.closure(candidate)
        most = len(self.attributes) if max_premise is None else max_premise
        return {p: c for p, c in basis.items() if self.count(p) >= min_count and len(p) <= most}

    def covers(self, min_count=0):
        intents = self.intents(min_count)
        return {(a, b) for a in intents for b in minimal(c for c in intents if a < c)}

    def tree(self, min_count=0):
        """Each intent under its lectically greatest proper sub-intent."""
        intents = self.intents(min_count)
        weight = lambda intent: sum(2.0**-attribute for attribute in intent)  # noqa: E731
        above = {b: [a for a in intents if a < b] for b in intents}
        return {(max(uppers, key=weight), b) for b, uppers in above.items() if uppers}

    def generating_objects(self, intent):
        return [some for some in subsets(self.extent(intent)) if self.intent(some) == intent]

    def generating_attributes(self, intent):
        return [some for some in subsets(intent) if self.closure(some) == intent]

    def stability(self, intent):
        return Fraction(len(self.generating_objects(intent)), 2 ** self.count(intent))

    def extensional_stability(self, intent):
        return Fraction(len(self.generating_attributes(intent)), 2 ** len(intent))

    def delta(self, intent):
        losses = (self.count(intent) - self.count(intent | {a}) for a in self.attributes - intent)
        return min(losses, default=float("inf"))

    def productive_rules(self):
        """For each (premise, conclusion) that beats every part of its premise, its two counts."""
        counts = {each: self.count(each) for each in subsets(self.attributes)}

        def confidence(premise, conclusion):
            return Fraction(counts[premise | {conclusion}], counts[premise])

        return {
            (premise, conclusion): (counts[premise | {conclusion}], counts[premise])
            for premise in counts
            for conclusion in self.attributes - premise
            if premise
            and counts[premise | {conclusion}]
            and all(
                confidence(part, conclusion) < confidence(premise, conclusion)
                for part in subsets(premise)
                if part and part != premise
            )
        }
