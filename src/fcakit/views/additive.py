"""Additive line diagrams: a concept stands at the sum of one vector for each attribute it has.

Edges are straight, and those that add the same attribute are parallel.
"""

import itertools

import numpy as np

from fcakit.data.arrays import Bools, Floats, Ints
from fcakit.engine.watch import watch
from fcakit.views.picture import GAP, Box, Label, Layout, Picture, one_at_a_time, radius_of, size_of

MOST_NODES, WIDEST = 60, 1100.0
VECTORS = np.array([(x, -y) for y in (2, 3) for x in range(-6, 7)], float)
TRIALS_EACH, STARTS = 130, 3  # for each vector
UNIT = 20.0  # points
CLEARANCE = 0.4  # in units, between a circle's centre and a line


def lay_out(picture: Picture) -> Layout | None:
    """None if the picture is too large, or no layout keeps the circles clear of the lines."""
    if len(picture.nodes) > MOST_NODES or not picture.edges:
        return None
    edges = np.array(picture.edges)
    uppers = np.bincount(edges[:, 1], minlength=len(picture.nodes))
    is_below = np.eye(len(uppers), dtype=bool)
    for _ in uppers:
        np.logical_or.at(is_below, edges[:, 1], is_below[edges[:, 0]])
    has = is_below[:, uppers == 1]  # the irreducible attributes
    if len(np.unique(has, axis=0)) < len(has) or np.any((has @ ~has.T) == is_below.T):
        return None
    random = np.random.default_rng(0)
    _, points = min(
        (_annealed(has, edges, random) for _ in range(STARTS)), key=lambda pair: pair[0]
    )
    return (
        _labelled(picture, points, edges) if _distances(points, edges).min() >= CLEARANCE else None
    )


def _annealed(has: Bools, edges: Ints, random: np.random.Generator) -> tuple[float, Floats]:
    vectors = VECTORS[random.integers(3, 10, has.shape[1])]
    best = now = _cost(points := _placed(has, vectors), edges), points
    for heat in np.geomspace(6, 0.05, min(TRIALS_EACH * len(vectors), 1200)):
        watch.check()
        trial, (one, other) = vectors.copy(), random.integers(len(vectors), size=2)
        if (kind := random.random()) < 0.2:
            trial[[one, other]] = trial[[other, one]]
        elif kind < 0.4:
            trial[one] = trial[other]
        else:  # alone, or with its whole chain
            trial[(vectors == vectors[one]).all(axis=1) if kind < 0.6 else one] = VECTORS[
                random.integers(len(VECTORS))
            ]
        cost = _cost(points := _placed(has, trial), edges)
        if cost < now[0] + heat * random.exponential():
            vectors, now = trial, (cost, points)
            best = now if cost < best[0] else best
    return best


def _placed(has: Bools, vectors: Floats) -> Floats:
    """A bottom that would hang far below the rest is drawn up."""
    points, is_bottom = has @ vectors, has.all(axis=1)
    rest = points[~is_bottom]
    if is_bottom.any() and points[is_bottom, 1] < (floor := rest[:, 1].min()) - 3:
        points[is_bottom] = np.round((rest[:, 0].min() + rest[:, 0].max()) / 2), floor - 3
    return np.asarray(points)


def _cost(points: Floats, edges: Ints) -> float:
    spots = points[:, 0] + 1j * points[:, 1]
    starts, lines = spots[edges[:, 0]], spots[edges[:, 1]] - spots[edges[:, 0]]
    sides = ((spots - starts[:, None]) * lines.conj()[:, None]).imag
    is_parted = sides[:, edges[:, 0]] * sides[:, edges[:, 1]] < 0
    distances, gaps = _distances(points, edges), np.abs(spots - spots[:, None])
    return float(
        40 * np.count_nonzero(distances < CLEARANCE)
        + 8 * np.maximum(0.9 - distances, 0).sum()
        + 4 * (np.maximum(2 - gaps, 0).sum() - 2 * len(spots))
        + 0.5 * np.count_nonzero(is_parted & is_parted.T)
        + 1.0 * len(set(lines.tolist()))
        + 4 * np.abs(lines).mean()
        + 0.4 * abs(spots[-1].real - spots[0].real)
        + 0.4 * abs(spots.real.min() + spots.real.max() - 2 * spots[0].real)
        + 0.5 * max(np.ptp(spots.imag) - np.ptp(spots.real), 0) * (len(edges) >= len(spots))
    )


def _distances(points: Floats, edges: Ints) -> Floats:
    """From each edge to each circle but its own two."""
    spots = points[:, 0] + 1j * points[:, 1]
    lines = (spots[edges[:, 1]] - spots[edges[:, 0]])[:, None]
    along = (spots - spots[edges[:, 0], None]) / lines
    distances = np.abs((along - along.real.clip(0, 1)) * lines)
    distances[np.arange(len(edges))[:, None], edges] = np.inf
    return np.asarray(distances)


@one_at_a_time
def _labelled(picture: Picture, points: Floats, edges: Ints) -> Layout | None:
    """Stretched until every label has room beside its circle."""
    radii = np.array(list(map(radius_of, picture.nodes)))
    wanted = [
        (number, kind, lines, size_of(lines))
        for number, node in enumerate(picture.nodes)
        for kind, lines in (("attributes", node.attributes), ("objects", node.objects))
        if lines
    ]
    wanted.sort(key=lambda each: -each[3][0] * each[3][1])
    for step in itertools.count():
        centres = points * UNIT * np.array([1.3 * 1.1**step, 1.15 * 1.06**step])
        if np.ptp(centres, axis=0).max() > WIDEST:
            return None
        if np.any(_distances(centres, edges) < radii + 2):
            continue
        boxes, labels = (
            [
                Box(x - radius, y - radius, x + radius, y + radius)
                for (x, y), radius in zip(centres, radii, strict=True)
            ],
            [],
        )
        ink = np.concatenate([np.linspace(start, end, 40) for start, end in centres[edges]])
        for number, kind, lines, size in wanted:
            if (box := _room(boxes, number, 1 if kind == "attributes" else -1, size, ink)) is None:
                break
            boxes.append(box)
            labels.append(Label(number, kind, lines, box))
        else:
            corner, far = np.min(boxes, axis=0)[:2], np.max(boxes, axis=0)[2:]
            moved = [Box(*each) for each in np.array(boxes) - np.tile(corner, 2)]
            labels = [
                label._replace(box=box)
                for label, box in zip(labels, moved[len(radii) :], strict=True)
            ]
            width, height = far - corner
            return Layout(
                width,
                height,
                moved[: len(radii)],
                labels,
                [np.linspace(start, end, 4) for start, end in centres[edges] - corner],
            )
    return None


def _room(
    boxes: list[Box], number: int, side: int, size: tuple[float, float], ink: Floats
) -> Box | None:
    """The free place above or below a circle, or at its shoulder, that hides the least of the lines."""
    disc, (width, height), places = boxes[number], size, []
    (x, y), radius = disc.centre, (disc.right - disc.left) / 2
    for left, rise in (
        (x - width / 2, radius + GAP),
        *(
            (left, rise)
            for rise in (1.0, radius + GAP)
            for left in (disc.right + GAP, disc.left - GAP - width)
        ),
    ):
        bottom, top = sorted((y + side * rise, y + side * (rise + height - GAP)))
        others = np.array(boxes) + np.array([-1, -1, 1, 1])
        if not np.any(
            (others[:, 0] < left + width)
            & (left < others[:, 2])
            & (others[:, 1] < top)
            & (bottom < others[:, 3])
        ):
            hidden = np.count_nonzero(
                (left < ink[:, 0])
                & (ink[:, 0] < left + width)
                & (bottom < ink[:, 1])
                & (ink[:, 1] < top)
            )
            places.append((hidden, Box(left, bottom, left + width, top)))
    return min(places, key=lambda pair: pair[0])[1] if places else None
