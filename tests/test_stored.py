"""What earlier releases stored must open, whole."""

import shutil
from pathlib import Path

import pytest
from conftest import CAFE

import fcakit as fca


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored"))


def test_results_of_version_1(stored, water):
    basis, cafe = fca.load(stored / "implications-1.json"), fca.read(CAFE)
    assert (basis, basis.origin.scaling) == (cafe.implications(min_support=0.3), cafe.scaling)
    assert list(map(str, fca.load(stored / "rules-1.csv"))) == list(
        map(str, water.rules(min_count=4))
    )


def test_a_checkpoint_of_version_1(stored, water):
    assert water.implications(checkpoint=stored / "checkpoint-1.npz") == water.implications()


def test_an_exploration_of_version_1(stored, water):
    exploration = fca.Exploration(water.subcontext("1"), path=stored / "exploration-1.json")
    assert (exploration.context.objects, list(map(str, exploration.accepted))) == (
        ("1", "7"),
        ["∅ → a"],
    )
