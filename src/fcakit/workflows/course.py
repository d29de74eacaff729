"""Constructions from a course in Formal Concept Analysis."""

from typing import Literal

import numpy as np

from fcakit.context import Context
from fcakit.engine.checks import one_of, whole_number
from fcakit.errors import InputError
from fcakit.views.sources import escaped_for_latex

StandardScale = Literal["nominal", "ordinal", "interordinal", "contranominal"]


def arrows(context: Context) -> dict[tuple[str, str], str]:
    """The arrow relations.

    Parameters
    ----------
    context
        Any context.

    Returns
    -------
    dict
        For an object and an attribute that it lacks: ↙ if every object with more attributes has it,
        ↗ if the object has every attribute with more objects, and ↔ for both.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.arrows(fca.standard_scale("ordinal", 2))
    {('2', '1'): '↔'}
    """

    def is_maximal(has: np.ndarray) -> np.ndarray:
        is_within = has.astype(np.float32) @ ~has.T == 0
        return np.asarray(~has & ((is_within & ~is_within.T).astype(np.float32) @ ~has == 0))

    has = context.to_numpy()
    kinds = is_maximal(has) + 2 * is_maximal(has.T).T
    return {
        (context.objects[row], context.attributes[column]): " ↙↗↔"[kinds[row, column]]
        for row, column in np.argwhere(kinds).tolist()
    }


def complement(context: Context) -> Context:
    """The context with a cross wherever this one has none.

    Parameters
    ----------
    context
        Any context.

    Returns
    -------
    Context
        With the same names.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.complement(fca.standard_scale("nominal", 3)) == fca.standard_scale("contranominal", 3)
    True
    """
    return Context(~context.to_numpy(), context.objects, context.attributes)


def apposition(left: Context, right: Context) -> Context:
    """Two contexts side by side.

    Parameters
    ----------
    left, right
        With the same objects, in any order.

    Returns
    -------
    Context
        If they share an attribute's name, all names begin with 1: or 2:.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.apposition(fca.standard_scale("nominal", 2), fca.standard_scale("ordinal", 2)).attributes
    ('1:1', '1:2', '2:1', '2:2')
    """
    if set(left.objects) != set(right.objects):
        raise InputError(
            f"Only one of the contexts has {min(set(left.objects) ^ set(right.objects))!r}."
        )
    names = [*left.attributes, *right.attributes]
    if len(set(names)) < len(names):
        names = [
            f"{number}:{name}"
            for number, each in enumerate((left, right), 1)
            for name in each.attributes
        ]
    rows = [right._table.objects.positions[name] for name in left.objects]
    return Context(np.hstack([left.to_numpy(), right.to_numpy()[rows]]), left.objects, names)


def subposition(upper: Context, lower: Context) -> Context:
    """One context above another.

    Parameters
    ----------
    upper, lower
        With the same attributes, in any order.

    Returns
    -------
    Context
        If they share an object's name, all names begin with 1: or 2:.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.subposition(fca.example(), fca.example()).shape
    (16, 9)
    """
    return apposition(upper.transpose(), lower.transpose()).transpose()


def random_context(
    objects: int, attributes: int, density: float = 0.5, *, seed: int = 0
) -> Context:
    """A context whose crosses are independent.

    Parameters
    ----------
    objects, attributes
        Their numbers.
    density
        The chance of a cross.
    seed
        The same seed gives the same context.

    Returns
    -------
    Context
        With the names g1, g2, … and m1, m2, ….

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.random_context(5, 4, 0.3, seed=1).shape
    (5, 4)
    """
    if not 0 <= density <= 1:
        raise InputError(f"The density must be from 0 to 1, not {density!r}.")
    height, width = (
        whole_number("objects", objects, 0) or 0,
        whole_number("attributes", attributes, 0) or 0,
    )
    has = np.random.default_rng(seed).random((height, width)) < density
    return Context(
        has, [f"g{each + 1}" for each in range(height)], [f"m{each + 1}" for each in range(width)]
    )


def standard_scale(kind: StandardScale, size: int) -> Context:
    """One of the standard scales on the numbers from 1.

    Parameters
    ----------
    kind
        The relation: =, ≤, both ≤ and ≥, or ≠.
    size
        How many numbers.

    Returns
    -------
    Context
        The numbers are its objects.

    Examples
    --------
    >>> import fcakit as fca
    >>> fca.standard_scale("contranominal", 4).count_concepts()
    16
    """
    numbers = np.arange(1, 1 + (whole_number("size", size, 1) or 1))
    if one_of("kind", kind, StandardScale) == "interordinal":
        has = np.less_equal.outer(numbers, numbers)
        return Context(
            np.hstack([has, has.T]),
            numbers,
            [f"{sign}{each}" for sign in ("<=", ">=") for each in numbers],
        )
    relation = {"nominal": np.equal, "ordinal": np.less_equal, "contranominal": np.not_equal}[kind]
    return Context(relation.outer(numbers, numbers), numbers, numbers)


def to_latex(context: Context, *, with_arrows: bool = False) -> str:
    r"""The cross table as a LaTeX `tabular`, which needs no package.

    Parameters
    ----------
    context
        Any context.
    with_arrows
        Whether to add the arrow relations.

    Returns
    -------
    str
        The environment alone.

    Examples
    --------
    >>> import fcakit as fca
    >>> print(fca.to_latex(fca.standard_scale("ordinal", 2)))
    \begin{tabular}{|l||c|c|} \hline
     & 1 & 2 \\ \hline
    1 & $\times$ & $\times$ \\ \hline
    2 &  & $\times$ \\ \hline
    \end{tabular}
    """
    marks = arrows(context) if with_arrows else {}
    signs = {"↙": r"$\swarrow$", "↗": r"$\nearrow$", "↔": r"$\swarrow\!\!\!\!\!\!\nearrow$", "": ""}
    rows = [["", *map(escaped_for_latex, context.attributes)]]
    for name, has in zip(context.objects, context.to_numpy(), strict=True):
        cells = (
            r"$\times$" if cross else signs[marks.get((name, attribute), "")]
            for attribute, cross in zip(context.attributes, has, strict=True)
        )
        rows.append([escaped_for_latex(name), *cells])
    lines = (" & ".join(row) + r" \\ \hline" for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{|l||{'c|' * context.shape[1]}}} \hline", *lines, r"\end{tabular}"]
    )
