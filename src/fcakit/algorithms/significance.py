"""How far counts are from what chance would give."""

import functools
import math
from typing import Any

import numpy as np

from fcakit.data.arrays import Floats
from fcakit.kernels.fisher import log_fishers

LEVEL = 0.05
NORMAL_95 = 1.959964
LEAST_P = 1e-300  # smaller ones are given as this, since none is 0


@functools.lru_cache(maxsize=2)
def log_factorials(most: int) -> Floats:
    logarithms = np.log(np.arange(1, most + 2, dtype=float))
    return np.append(0.0, np.cumsum(logarithms, dtype=np.longdouble).astype(float))


def log_p(both: Any, covered: Any, holders: Any, objects: Any) -> Floats:
    """Of Fisher's test that those `covered` are `holders` more often than the other objects."""
    counts = np.column_stack(np.broadcast_arrays(both, covered, holders, objects)).astype(
        np.int64, order="C"
    )
    logarithms = np.empty(len(counts))
    log_fishers(log_factorials(1 << int(counts.max(initial=0)).bit_length()), counts, logarithms)
    return logarithms


def p_value(logarithm: Any) -> Floats:
    return np.asarray(np.clip(np.exp(np.minimum(logarithm, 0.0)), LEAST_P, 1.0))


def log_tests(conditions: int, sizes: Any, longest: int, conclusions: int) -> Floats:
    """The log of Bonferroni's factor for a premise: each size gets an equal part of the level."""
    choices = [
        math.log(max(math.comb(conditions, size), 1))
        for size in range(np.max(sizes, initial=0) + 1)
    ]
    return np.asarray(np.take(choices, sizes) + math.log(max(longest * conclusions, 1)))


def interval(both: Any, covered: Any) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a share."""
    both, covered = np.asarray(both, float), np.asarray(covered, float)
    spread = NORMAL_95 * np.sqrt(
        both * (covered - both) / np.maximum(covered, 1) + NORMAL_95**2 / 4
    )
    centre, scale = both + NORMAL_95**2 / 2, covered + NORMAL_95**2
    return np.where(both > 0, (centre - spread) / scale, 0.0), np.where(
        both < covered, (centre + spread) / scale, 1.0
    )
