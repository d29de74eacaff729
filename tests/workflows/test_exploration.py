import numpy as np
import pytest
from naive import Naive, numbers, random_matrix

import fcakit as fca


def expert_of(hidden):
    def expert(question):
        answer = hidden.check(question.premise, question.conclusion)
        return answer.holds or (answer.counterexamples[0], hidden.intent(answer.counterexamples[0]))

    return expert


def test_exploring_ends_at_the_hidden_basis():
    for seed in range(40):
        matrix = random_matrix(seed)
        hidden = fca.Context(matrix)
        accepted = fca.explore(
            hidden.subcontext(hidden.objects[: seed % 3]), expert_of(hidden)
        ).accepted
        assert {
            numbers(each.premise): numbers(each.premise + each.conclusion) for each in accepted
        } == Naive(matrix).basis()


def test_background_is_not_asked_again(water):
    background = fca.Implications.parse("h -> g\n-> a\ne, i -> never together")
    accepted = fca.explore(
        water.subcontext(["1"]), expert_of(water), background=background
    ).accepted
    pairs = [(each.premise, each.conclusion) for each in accepted]
    known = [("h", "g"), ((), "a"), (("e", "i"), water.attributes)]
    assert fca.Implications.from_pairs(pairs + known).equivalent(water.implications())
    assert not any(
        fca.Implications.from_pairs(pairs[:i] + pairs[i + 1 :] + known).entails(*pairs[i])
        for i in range(len(pairs))
    )
    with pytest.raises(fca.InputError, match="breaks"):
        fca.Exploration(water, fca.Implications.parse("g -> h"))


def test_a_bad_counterexample_is_turned_down():
    exploration = fca.Exploration(
        fca.Context(np.array([[1, 1, 1], [1, 0, 0]]), ["p", "q"], list("abc"))
    )
    exploration.accept()
    question = exploration.question
    assert str(question) == "a, c → b"
    for name, attributes, reason in [
        ("r", "ab", "lacks 'c'"),
        ("r", "abc", "whole conclusion"),
        ("p", "ac", "repeated"),
        ("r", "acz", "no attribute"),
    ]:
        with pytest.raises(fca.InputError, match=reason):
            exploration.refute(name, list(attributes))
    assert (exploration.question, exploration.context.shape) == (question, (2, 3))


def test_a_counterexample_may_not_break_an_accepted_rule():
    exploration = fca.Exploration(
        fca.Context(
            [[1, 1, 1, 1], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 1]], attributes=list("abcd")
        )
    )
    while "a" not in exploration.question.premise:
        exploration.accept()
    with pytest.raises(fca.InputError, match="breaks the accepted"):
        exploration.refute("new", ["a", "c"])


def test_it_resumes_after_every_answer(water, tmp_path):
    start, path, expert = water.subcontext([]), tmp_path / "state.json", expert_of(water)
    while (exploration := fca.Exploration(start, path=path)).question:
        reply = expert(exploration.question)
        exploration.accept() if reply is True else exploration.refute(*reply)
    assert exploration.accepted == fca.explore(start, expert).accepted
    assert fca.read(path) == exploration.context
    with pytest.raises(fca.InputError, match="another context"):
        fca.Exploration(water, path=path)
