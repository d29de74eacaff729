"""What earlier releases stored must open, whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from naive import neighbourly_baskets
from support import CAFE

import fcakit as fca
from fcakit.algorithms.walker import Walker


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parents[1] / "stored", tmp_path / "stored"))


def test_results_of_version_1(stored, water):
    basis, cafe = fca.load(stored / "implications-1.json"), fca.read(CAFE)
    assert (basis, basis.scaling) == (cafe.implications(min_support=0.3), cafe.scaling)
    assert list(map(str, fca.load(stored / "rules-1.csv"))) == list(
        map(str, water.rules(min_count=4))
    )


def test_a_checkpoint_of_version_1(stored, water, monkeypatch):
    straight, made, run = water.implications(), [], Walker.run
    monkeypatch.setattr(Walker, "run", lambda *call: made.append(run(*call)) or made[-1])
    assert water.implications(checkpoint=stored / "checkpoint-1.npz") == straight
    assert 0 < sum(outcome.found.saturations for outcome in made) < straight.saturations


@pytest.mark.parametrize("name", ["midway", "finished"])
def test_a_checkpoint_of_version_1_with_false_members_comes_out_right(stored, monkeypatch, name):
    """Version 1 itself gets a wrong basis from each of these."""
    ctx = fca.Context(neighbourly_baskets(0, 400, 1600, 12))
    straight = ctx.implications(min_count=1, threads=1)
    resumed = ctx.implications(min_count=1, threads=1, checkpoint=stored / f"sliced-{name}-1.npz")
    assert resumed == straight
    assert resumed.saturations != straight.saturations  # it did not start again
    assert ctx.implications(min_count=1, checkpoint=stored / f"sliced-{name}-1.npz") == straight


def test_a_checkpoint_of_version_1_keeps_the_slices_of_a_dense_context(stored):
    chain = fca.Context(np.tri(1030, dtype=bool))
    for _ in range(2):
        assert chain.count_concepts(checkpoint=stored / "dense-1.npz") == 1030


def test_an_exploration_of_version_1(stored, water):
    exploration = fca.Exploration(water.subcontext("1"), path=stored / "exploration-1.json")
    assert (exploration.context.objects, list(map(str, exploration.accepted))) == (
        ("1", "7"),
        ["∅ → a"],
    )
