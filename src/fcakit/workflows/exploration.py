"""Attribute exploration (Ganter): completing a context by asking an expert."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from fcakit.context import Context
from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names, Selection
from fcakit.data.setlist import SetList
from fcakit.errors import InputError
from fcakit.files import Location, replacing
from fcakit.formats import json_contexts
from fcakit.formats.source import Source, read_bytes
from fcakit.results.background import checked, relative
from fcakit.results.implications import Implication, Implications
from fcakit.words import some
from fcakit.workflows.reading import naming

VERSION = 1
Pair: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]
Expert: TypeAlias = Callable[[Implication], bool | tuple[str, Selection] | None]
"""Returns True or None to accept, or a counterexample as its name and attributes."""


class Exploration:
    """Attribute exploration step by step: it asks, shortest premise first, about each open implication.

    Parameters
    ----------
    context
        The objects to start from.
    background
        Implications that are known to hold.
    path
        A file in which every answer is saved, and from which an earlier exploration is resumed.

    Attributes
    ----------
    context
        The starting objects and the counterexamples.
    question
        The implication to be answered; `None` once the exploration is finished.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> print(fca.Exploration(ctx).question)
    ∅ → needs water
    """

    def __init__(
        self, context: Context, background: Implications | None = None, path: Location | None = None
    ) -> None:
        self.context = context
        self._path, self._start = path, context._table
        self._background = _pairs(context, background or ())
        self._accepted: list[Pair] = []
        if path is not None and Path(path).exists():
            with naming(path):
                self._resume(path, has_background=background is not None)
        checked(self.context._origin, self._known())
        # Questions never get shorter, so the basis is needed only up to a growing size of premise.
        self._size, self._basis = 1, self.context.implications(max_premise=1)
        self._save(self.context, self._accepted)
        self.question: Implication | None = self._next_question()

    @property
    def accepted(self) -> Implications:
        """At the end, and without background, these are the canonical basis."""
        return Implications.from_pairs(self._accepted, self.context.attributes)

    def accept(self) -> None:
        """Say that the question's implication always holds.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> exploration = fca.Exploration(ctx)
        >>> exploration.accept()
        >>> len(exploration.accepted)
        1
        """
        question = self._open_question()
        accepted = [*self._accepted, (question.premise, question.conclusion)]
        self._save(self.context, accepted)
        self._accepted = accepted
        self.question = self._next_question()

    def refute(self, name: str, attributes: Selection) -> None:
        """Answer the question with a counterexample.

        Parameters
        ----------
        name
            The new object's.
        attributes
            All that it has: the premise, but not all of the conclusion. It must break nothing
            known.

        Examples
        --------
        >>> import fcakit as fca
        >>> ctx = fca.example()
        >>> exploration = fca.Exploration(ctx)
        >>> exploration.refute("robot", ["can move", "has limbs"])
        >>> exploration.context.objects[-1]
        'robot'
        """
        question, table = self._open_question(), self.context._table
        row = table.attributes.find(attributes)
        has = set(table.attributes.of(row))
        if lacking := [each for each in question.premise if each not in has]:
            raise InputError(
                f"{name!r} does not refute the question: it lacks {some(lacking)} of the premise."
            )
        if has.issuperset(question.conclusion):
            raise InputError(f"{name!r} does not refute the question: it has the whole conclusion.")
        for premise, conclusion in self._background + self._accepted:
            if has.issuperset(premise) and not has.issuperset(conclusion):
                raise InputError(
                    f"{name!r} breaks the accepted implication {Implication(premise, conclusion)}."
                )
        rows = SetList.concatenate(
            [table.rows, SetList.from_lists([row], table.rows.universe)], table.rows.universe
        )
        context = Context._of(
            CrossTable(rows, Names("object", [*table.objects.all, name]), table.attributes)
        )
        self._save(context, self._accepted)
        self.context, self._basis = context, context.implications(max_premise=self._size)
        self.question = self._next_question()

    def _open_question(self) -> Implication:
        if self.question is None:
            raise InputError("The exploration is finished; there is no question to answer.")
        return self.question

    def _known(self) -> Implications:
        return Implications.from_pairs(self._background + self._accepted, self.context.attributes)

    def _next_question(self) -> Implication | None:
        """The smallest set that respects all that is known and is not closed in the context."""
        known = self._known()._sides()
        while not (still_open := relative(self._basis, known, self._size)):
            if self._size >= self.context.shape[1]:
                return None
            self._size += 1 + self._size // 2
            self._basis = self.context.implications(max_premise=self._size)
        return still_open[int(still_open._sides()[0].sizes.argmin())]

    def _save(self, context: Context, accepted: list[Pair]) -> None:
        if self._path is not None:
            state = {
                "version": VERSION,
                **json_contexts.to_data(context._table),
                "given": len(self._start.rows),
                "background": self._background,
                "accepted": accepted,
            }
            with replacing(self._path) as stream:
                stream.write(json.dumps(state, ensure_ascii=False).encode())

    def _resume(self, path: Location, *, has_background: bool) -> None:
        state = json_contexts.parse(Source(*read_bytes(path)))
        try:
            if state["version"] > VERSION:
                raise InputError("it was written by a newer fcakit.")
            background, self._accepted = (
                [(tuple(pair[0]), tuple(pair[1])) for pair in state[key]]
                for key in ("background", "accepted")
            )
            table = json_contexts.from_data(state)
            given = table.part(np.arange(state["given"]), np.arange(len(table.attributes)))
        except (KeyError, TypeError, IndexError):
            raise InputError("this is not a saved exploration. Name another file.") from None
        if given.difference(self._start) or (has_background and background != self._background):
            raise InputError(
                "it explores another context or background. "
                "Name another file, or delete it to start again."
            )
        self.context, self._background = Context._of(table), background


def explore(
    context: Context,
    expert: Expert,
    *,
    background: Implications | None = None,
    path: Location | None = None,
) -> Exploration:
    """Attribute exploration, with a function as the expert.

    Parameters
    ----------
    context
        The objects to start from.
    expert
        It gets each open implication, and returns `True` or `None` to accept it, or a
        counterexample as its name and attributes.
    background
        Implications that are known to hold.
    path
        A file in which every answer is saved, and from which an earlier exploration is resumed.

    Returns
    -------
    Exploration
        Finished.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> len(fca.explore(ctx, lambda question: True).accepted)
    10
    """
    exploration = Exploration(context, background, path)
    while exploration.question is not None:
        reply = expert(exploration.question)
        if reply is None or reply is True:
            exploration.accept()
        elif isinstance(reply, tuple):
            exploration.refute(*reply)
        else:
            raise InputError(
                f"The expert must return True, None or (name, attributes); not {reply!r}."
            )
    return exploration


def _pairs(context: Context, implications: Iterable[Implication]) -> list[Pair]:
    names = context._table.attributes
    return [
        (
            names.of(names.find(each.premise)),
            names.of(
                np.setdiff1d(
                    names.find(names.all if each.never_together else each.conclusion),
                    names.find(each.premise),
                )
            ),
        )
        for each in implications
    ]
