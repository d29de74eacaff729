"""Certified bounds on the stability of one concept, from its faces alone.

A face is the set of the concept's objects that lack one attribute. Stability is the chance σ that
a random subset of the extent meets every face. With faces F₁ … Fₙ, smallest first,

    σ(F₁ … Fₙ) = σ(F₁ … Fₙ₋₁) - 2^-|Fₙ| · σ(F₁ - Fₙ … Fₙ₋₁ - Fₙ).

The recursion stops where its term no longer matters or the effort is spent, at bounds that always
hold: the product of 1 - 2^-|F| over all faces is a lower one (Harris's inequality), and that over
disjoint faces an upper one.
"""

from typing import NamedTuple

from fcakit.data.arrays import Floats, Ints
from fcakit.kernels.bits import at, ones
from fcakit.kernels.compilation import inlined, kernel
from fcakit.kernels.setlists import look_ahead

NEGLIGIBLE = 64  # a face this much larger than the smallest changes nothing in a float
DEPTHS = 96
ACCURACY = 1e-10
START, END, NEXT = range(3)  # columns of Recursion.spans
LOW, HIGH, WEIGHT = range(3)  # columns of Recursion.chances
# Columns of the result: σ, then (1 - σ) · 2^Δ, then Δ, which is infinite without any face.
SHARE_LOW, SHARE_HIGH, LOSS_LOW, LOSS_HIGH, DELTA = range(5)


class Incidence(NamedTuple):
    row_offsets: Ints
    row_members: Ints
    column_offsets: Ints
    column_members: Ints
    bitmaps: Ints  # the rows of some frequent attributes; the first is full
    bitmap_of: Ints  # for each attribute, its own or else the first


class Census(NamedTuple):
    """Scratch space for finding a concept's extent and counting the attributes in it."""

    extent: Ints
    counts: Ints  # zero between concepts
    touched: Ints
    face_of: Ints  # 1 + the attribute's face; zero between concepts


class Recursion(NamedTuple):
    bits: Ints  # the faces, over the extent
    faces: Ints  # the lists of the depths, one after another
    sizes: Ints
    spans: Ints
    chances: Floats
    remaining: Ints  # for each depth, the objects not yet known to be missed
    seen: Ints  # for each depth, the union of the faces dealt with
    effort: Ints  # one number: the words that may still be read


@inlined
def _find_extent(incidence: Incidence, census: Census, intent: Ints) -> int:
    """Sieve the rarest attribute's rows through the bitmaps, and read them if an attribute has none."""
    offsets, start, end, is_sure = incidence.column_offsets, 0, len(incidence.row_offsets), True
    for attribute in intent:
        if offsets[attribute + 1] - offsets[attribute] < end - start:
            start, end = offsets[attribute], offsets[attribute + 1]
    objects = end - start if len(intent) else end - 1
    for place in range(objects):
        census.extent[place] = incidence.column_members[at(start + place)] if len(intent) else place
    for attribute in intent:
        census.face_of[attribute] = 1
        is_sure &= incidence.bitmap_of[attribute] > 0
        bitmap, listed, objects = incidence.bitmaps[incidence.bitmap_of[attribute]], objects, 0
        for place in range(listed):
            row = census.extent[at(objects)] = census.extent[place]
            objects += bitmap[at(row >> 6)] >> (row & 63) & 1
    if not is_sure:
        listed, objects = objects, 0
        for place in range(listed):
            row, shared = census.extent[place], 0
            for cross in range(incidence.row_offsets[at(row)], incidence.row_offsets[at(row + 1)]):
                shared += census.face_of[at(incidence.row_members[at(cross)])]
            census.extent[at(objects)] = row
            objects += shared == len(intent)
    for attribute in intent:
        census.face_of[attribute] = 0
    return objects


@inlined
def _find_faces(
    incidence: Incidence, census: Census, recursion: Recursion, objects: int, words: int
) -> int:
    """Lay out the faces that matter, smallest first. Returns their number."""
    touched = most = faces = 0
    for place in range(objects):
        look_ahead(incidence.row_offsets, incidence.row_members, census.extent[:objects], place)
        row = census.extent[place]
        for cross in range(incidence.row_offsets[at(row)], incidence.row_offsets[at(row + 1)]):
            attribute = at(incidence.row_members[at(cross)])
            census.touched[at(touched)] = attribute
            touched += census.counts[attribute] == 0
            census.counts[attribute] += 1
    for each in census.touched[:touched]:
        most = max(most, census.counts[each] % objects)
    for count in range(most, max(most - NEGLIGIBLE, 0), -1):
        for each in census.touched[:touched]:
            if census.counts[each] == count:
                faces += 1
                census.face_of[each] = faces
    faces = max(faces, 1)  # an attribute that no object has makes the whole extent a face
    for face in range(faces):
        recursion.faces[face] = face
        for word in range(words):
            recursion.bits[face * words + word] = (
                -1 if word < words - 1 else (1 << (objects & 63)) - 1
            )
    for place in range(most if faces == 1 else 0):  # of a lone face, only the size matters
        recursion.bits[at(place >> 6)] ^= 1 << (place & 63)
    for place in range(objects if faces > 1 else 0):
        look_ahead(incidence.row_offsets, incidence.row_members, census.extent[:objects], place)
        row = census.extent[place]
        for cross in range(incidence.row_offsets[at(row)], incidence.row_offsets[at(row + 1)]):
            face = census.face_of[at(incidence.row_members[at(cross)])] - 1
            if face >= 0:
                recursion.bits[at(face * words + (place >> 6))] ^= 1 << (place & 63)
    for each in census.touched[:touched]:
        census.counts[each] = census.face_of[each] = 0
    return faces


@inlined
def _part(recursion: Recursion, depth: int, entry: int, words: int, word: int) -> int:
    """One word of what is left of a listed face at a depth."""
    return (
        recursion.bits[at(recursion.faces[at(entry)] * words + word)]
        & recursion.remaining[at(depth * words + word)]
    )


@inlined
def _is_apart(recursion: Recursion, depth: int, entry: int, words: int) -> bool:
    """Whether a face is disjoint from those seen at its depth."""
    for word in range(words):
        if _part(recursion, depth, entry, words, word) & recursion.seen[at(depth * words + word)]:
            return False
    return True


@inlined
def _see(recursion: Recursion, depth: int, entry: int, words: int) -> None:
    for word in range(words):
        recursion.seen[at(depth * words + word)] |= _part(recursion, depth, entry, words, word)


@inlined
def _holds_another(
    recursion: Recursion, depth: int, entry: int, start: int, end: int, words: int
) -> bool:
    for other in range(start, end):
        word = 0
        while word < words and not (
            _part(recursion, depth, other, words, word)
            & ~_part(recursion, depth, entry, words, word)
        ):
            word += 1
        if word == words:
            return True
    return False


@inlined
def _open(
    recursion: Recursion, depth: int, source: int, number: int, start: int, words: int
) -> tuple[float, float]:
    """List, from `start` on, the minimal ones of some faces as they are left at a depth.

    Returns the bounds that need no recursion.
    """
    faces, sizes = recursion.faces, recursion.sizes
    for each in range(number):
        size, place = 0, start + each
        for word in range(words):
            size += ones(_part(recursion, depth, source + each, words, word))
        while place > start and sizes[at(place - 1)] > size:
            faces[at(place)], sizes[at(place)] = faces[at(place - 1)], sizes[at(place - 1)]
            place -= 1
        faces[at(place)], sizes[at(place)] = faces[at(source + each)], size
    recursion.seen[depth * words : (depth + 1) * words] = 0
    low, high, end = 1.0, 1.0, start
    for entry in range(start, start + number):
        if not _holds_another(recursion, depth, entry, start, end, words):
            faces[at(end)], sizes[at(end)] = faces[at(entry)], sizes[at(entry)]
            met = 1.0 - 2.0 ** -float(sizes[at(end)])
            low *= met
            if _is_apart(recursion, depth, end, words):
                high *= met
                _see(recursion, depth, end, words)
            end += 1
    recursion.seen[depth * words : (depth + 1) * words] = 0
    recursion.effort[0] -= number * (3 * words + end - start) + 32
    recursion.spans[depth, START] = recursion.spans[depth, NEXT] = start
    recursion.spans[depth, END] = end
    recursion.chances[depth, LOW] = recursion.chances[depth, HIGH] = 1.0
    return low, high


@inlined
def _refine(recursion: Recursion, faces: int, words: int, tolerance: float, result: Floats) -> None:
    """One pass of the recursion, which can only tighten the result."""
    spans, chances = recursion.spans, recursion.chances
    recursion.remaining[:words] = -1
    floor, ceiling = _open(recursion, 0, 0, faces, faces, words)
    delta = recursion.sizes[faces]
    low = high = loss_low = loss_high = 0.0
    depth = 0
    while depth or spans[0, NEXT] < spans[0, END]:
        entry = spans[depth, NEXT]
        if entry == spans[depth, END]:
            low, high = chances[depth, LOW], chances[depth, HIGH]
            depth -= 1
        elif _is_apart(recursion, depth, entry, words):
            low, high = chances[depth, LOW], chances[depth, HIGH]
        elif recursion.effort[0] < 0 or depth + 1 == DEPTHS:
            low, high = 0.0, 1.0
        else:
            for word in range(words):
                left = recursion.remaining[depth * words + word]
                recursion.remaining[(depth + 1) * words + word] = left & ~_part(
                    recursion, depth, entry, words, word
                )
            start, size = spans[depth, START], float(recursion.sizes[entry])
            low, high = _open(recursion, depth + 1, start, entry - start, spans[depth, END], words)
            weight = (
                chances[depth, WEIGHT] * 2.0**-size
                if depth
                else max(2.0 ** (delta - size), 2.0**-size / floor)
            )
            if weight * (high - low) > tolerance:
                depth += 1
                chances[depth, WEIGHT] = weight
                continue
        entry = spans[depth, NEXT]
        size, high = float(recursion.sizes[entry]), min(high, chances[depth, HIGH])
        chances[depth, LOW] -= 2.0**-size * min(high, chances[depth, LOW])
        chances[depth, HIGH] -= 2.0**-size * low
        if not depth:
            loss_low += 2.0 ** (delta - size) * low
            loss_high += 2.0 ** (delta - size) * high
        _see(recursion, depth, entry, words)
        spans[depth, NEXT] += 1
    result[SHARE_LOW] = max(result[SHARE_LOW], chances[0, LOW])
    result[SHARE_HIGH] = min(result[SHARE_HIGH], chances[0, HIGH], ceiling)
    result[LOSS_LOW] = max(result[LOSS_LOW], loss_low)
    result[LOSS_HIGH] = min(result[LOSS_HIGH], loss_high)
    result[DELTA] = delta


@kernel
def bound_stabilities(
    incidence: Incidence,
    census: Census,
    recursion: Recursion,
    offsets: Ints,
    intents: Ints,
    effort: int,
    results: Floats,
) -> None:
    """Tighten the results of the intents, which must not hold every attribute."""
    for each in range(len(results)):
        result = results[each]
        objects = _find_extent(incidence, census, intents[offsets[each] : offsets[each + 1]])
        words = objects // 64 + 1
        faces = _find_faces(incidence, census, recursion, objects, words)
        recursion.effort[0], tolerance = effort, 1e-3
        while True:
            _refine(recursion, faces, words, tolerance, result)
            is_tight = (result[SHARE_HIGH] <= result[SHARE_LOW] * (1 + ACCURACY)) & (
                result[LOSS_HIGH] <= result[LOSS_LOW] * (1 + ACCURACY)
            )
            if is_tight or recursion.effort[0] < 0 or tolerance < 1e-20:
                break
            tolerance *= 1e-3
