"""Inputs made from a seed, to which nothing was tuned."""

from pathlib import Path

import numpy as np
import polars as pl


def numeric(random, rows, columns, bins, kind):
    """Correlated measurements, scaled."""
    values = random.normal(size=(rows, 3)) @ random.normal(size=(3, columns))
    values += random.normal(size=values.shape)
    levels = values.argsort(axis=0).argsort(axis=0)[:, :, None] * bins // rows
    cuts = np.arange(1, bins)
    scales = {
        "nominal": [levels == np.arange(bins)],
        "ordinal": [levels >= cuts],
        "interordinal": [levels >= cuts, levels < cuts],
    }
    return np.concatenate(scales[kind], axis=2).reshape(rows, -1)


def survey(random, rows, questions, answers):
    """Five kinds of respondent, who skip one question in twenty."""
    leanings = random.dirichlet([0.5] * answers, size=(5, questions)).cumsum(axis=2)
    chosen = (leanings[random.integers(5, size=rows)] < random.random((rows, questions, 1))).sum(
        axis=2
    )
    chosen[random.random(chosen.shape) < 0.05] = -1
    return (chosen[:, :, None] == np.arange(answers)).reshape(rows, -1)


def baskets(random, rows, items, size):
    """Items whose popularity follows Zipf's law."""
    popularity = 1 / np.arange(1, items + 1)
    return random.random((rows, items)) < 1 - np.exp(-size * popularity / popularity.sum())


def people(random, rows, columns):
    """A raw table of numbers and categories that depend on each other, with an outcome."""
    values = random.normal(size=(rows, 4)) @ random.normal(size=(4, columns - 1)) / 2
    values += random.normal(size=values.shape)
    odds = (
        values[:, 0] * (values[:, 1] > 0)
        + 2 * (values[:, 2] > 1)
        + values[:, 3:8].sum(axis=1) / 3
        - 1
    )
    kinds = pl.Series(list("abcdefg"))
    table = {
        f"c{place}": kinds.gather((column + 3).clip(0, 6).astype(int))
        if place % 2
        else column.round(2)
        for place, column in enumerate(values.T)
    }
    return pl.DataFrame(table | {"buys": odds > random.logistic(size=rows)})


def untuned(seed):
    random = np.random.default_rng(seed)
    return {
        "numeric_nominal": numeric(random, 3000, 12, 4, "nominal"),
        "numeric_ordinal": numeric(random, 2000, 10, 5, "ordinal"),
        "numeric_interordinal": numeric(random, 800, 7, 4, "interordinal"),
        "survey_long": survey(random, 5000, 11, 4),
        "survey_wide": survey(random, 400, 22, 5),
        "baskets_many": baskets(random, 20_000, 120, 4),
        "baskets_wide": baskets(random, 3000, 250, 6),
    }


def shapes(seed):
    """For each shape, the matrix and the least count at which it is mined."""
    random = np.random.default_rng(seed)
    tall = survey(random, 1_000_000, 8, 3)
    return {
        "small": (survey(random, 100, 6, 3), 1),
        "tenth": (tall[:100_000], 10),
        "tall": (tall, 100),
        "wide": (random.random((50, 5000)) < 0.02, 2),
        "dense": (random.random((300, 18)) < 0.7, 1),
        "sparse": (baskets(random, 50_000, 2000, 6), 5),
    }


def write(matrix, path: Path) -> Path:
    """In FIMI form, without the attributes that nobody has, which it cannot hold."""
    matrix = matrix[:, matrix.any(axis=0)]
    path.write_text(
        "".join(" ".join(map(str, np.flatnonzero(row).tolist())) + "\n" for row in matrix)
    )
    return path
