"""The stability of one concept as a fraction: from its faces, or by Zhi's method (2014).

Objects with equal rows count as one, with a weight. Sets of objects are Python integers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from fcakit.algorithms.generators import minimal_generators
from fcakit.data.arrays import Ints
from fcakit.data.setlist import SetList
from fcakit.engine.watch import watch

Family = frozenset[int]


def by_faces(rows: SetList, extent: Ints) -> Fraction:
    """The chance that a random subset meets every face, by inclusion-exclusion."""
    columns, everyone = rows.take(extent).transposed(), (1 << len(extent)) - 1
    occurring = np.flatnonzero(columns.sizes).tolist()
    faces = {everyone ^ _as_integer(columns[attribute], len(extent)) for attribute in occurring} - {
        0
    }
    if everyone and len(occurring) < rows.universe:
        faces.add(everyone)
    chance = Fraction(1)
    for component in _components(_minimal(faces)):
        signs = Counter({0: 1})  # equal unions share one term, and most terms cancel
        for face in component:
            watch.check()
            signs.subtract(_summed((union | face, sign) for union, sign in signs.items()))
            signs = Counter({union: sign for union, sign in signs.items() if sign})
        chance *= Fraction(
            sum(sign << len(extent) - union.bit_count() for union, sign in signs.items()),
            1 << len(extent),
        )
    return chance


def by_generators(rows: SetList, extent: Ints) -> Fraction:
    """The chance that a random subset holds a minimal generator, splitting on one object at a time."""
    twins = defaultdict(list)
    for member in extent.tolist():
        twins[rows[member].tobytes()].append(member)
    distinct = np.array([members[0] for members in twins.values()], np.int64)
    absence = [Fraction(1, 1 << len(members)) for members in twins.values()]
    found = minimal_generators(rows.take(distinct), np.arange(len(distinct)))
    chances = {frozenset(_as_integer(generator, len(distinct)) for generator in found): Fraction(1)}
    stability = Fraction(0)
    for member, absent in enumerate(absence):
        bit, following = 1 << member, defaultdict[Family, Fraction](Fraction)
        for family, chance in chances.items():
            watch.check()
            untouched = frozenset(generator for generator in family if not generator & bit)
            following[untouched] += chance * absent
            following[_shrunk(family - untouched, untouched, bit)] += chance * (1 - absent)
        stability += following.pop(frozenset({0}), 0)
        chances = {family: chance for family, chance in following.items() if family}
    return stability + chances.get(frozenset({0}), 0)


def _shrunk(touched: Family, untouched: Family, bit: int) -> Family:
    """The minimal sets still needed once an object is present."""
    smaller = [generator ^ bit for generator in touched]
    return frozenset(
        smaller + [other for other in untouched if all(each & ~other for each in smaller)]
    )


def _summed(terms: Iterable[tuple[int, int]]) -> Counter[int]:
    sums = Counter[int]()
    for union, sign in terms:
        sums[union] += sign
    return sums


def _as_integer(members: Ints, universe: int) -> int:
    bits = np.zeros(universe, bool)
    bits[members] = True
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _minimal(family: Iterable[int]) -> list[int]:
    minimal: list[int] = []
    for candidate in sorted(family, key=int.bit_count):
        if all(other & ~candidate for other in minimal):
            minimal.append(candidate)
    return minimal


def _components(family: Iterable[int]) -> list[list[int]]:
    """Groups of sets that share no member with another group, and so are independent."""
    groups: dict[int, list[int]] = {}
    for member in family:
        union, group = member, [member]
        for other in [other for other in groups if other & member]:
            union, group = union | other, groups.pop(other) + group
        groups[union] = group
    return list(groups.values())
