import csv
import json

import numpy as np
import openpyxl
import pytest
from support import AWKWARD

import fcakit as fca

NAMES = [*AWKWARD, "two\nlines\r\n", " padded ", "-5", "\x1b[2J[bold]<b>", "ends\\", "a, b"]


@pytest.fixture(scope="module")
def ctx():
    return fca.Context(np.random.default_rng(0).random((9, len(NAMES))) < 0.35, attributes=NAMES)


def named(result):
    return [(set(each.premise), set(each.conclusion), each.count) for each in result]


@pytest.mark.parametrize("ending", ["json", "csv", "parquet", "xlsx"])
def test_saved_rules_load_again(ctx, tmp_path, monkeypatch, ending):
    monkeypatch.setattr("fcakit.formats.saved_rules.RECORDS_AT_ONCE", 7)
    path, basis = tmp_path / f"saved.{ending}", ctx.implications()
    for result in (
        basis,
        ctx.rules(),
        ctx.rules().with_exact(basis),
        basis[:0],
        ctx.rules()[:0],
        basis.canonical(),
    ):
        result.save(path)
        loaded = fca.load(path)
        assert type(loaded) is type(result)
        assert named(loaded) == named(result)
        assert loaded.complete
        numbers = [
            each.to_pandas().select_dtypes("number").to_numpy(float) for each in (loaded, result)
        ]
        assert np.allclose(*numbers, equal_nan=True)
    basis._marked_incomplete("Cut short.").save(path)
    assert not fca.load(path).complete


def test_saved_rules_that_were_edited(water, tmp_path):
    path, basis = tmp_path / "saved.csv", water.implications()
    basis.save(path)
    saved = path.read_text()
    path.write_text(f"Our rules\n\n{saved}   \n,,,,\n")
    assert named(fca.load(path)) == named(basis)
    path.write_text(saved.replace("\n", ",a remark\n"))
    assert named(fca.load(path)) == named(basis)
    path.write_text(saved[: saved.index(",3,")])
    with pytest.raises(fca.InputError, match="cut short"):
        fca.load(path)
    basis.to_pandas().to_csv(path, index=False)
    with pytest.raises(fca.InputError, match="as Python prints"):
        fca.load(path)
    basis.save(path, "excel")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(fca.InputError, match="workbook"):
        fca.load(path)
    path.write_text("\n")
    with pytest.raises(fca.InputError, match="empty"):
        fca.load(path)
    path.write_text(f"{saved}Total,,18,,\n")
    with pytest.raises(fca.InputError, match="line 12: this row has no conclusion"):
        fca.load(path)
    path.write_text('{"implications": [], "scaling": {"columns": [{"levels": [], "hue": 1}]}}')
    with pytest.raises(fca.InputError, match="scaling is damaged"):
        fca.load(path)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    basis = fca.Context.from_baskets([["=1+1", "http://example.org"], ["{=A1}"], []]).implications()
    basis.save(tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert "=1+1" in [cell.value for cell in cells]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    basis.save(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as stream:
        assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)


def test_names_stay_text_on_a_screen(ctx):
    concepts = ctx.concepts()[-4:]
    assert "\x1b" not in repr(concepts)
    assert "[bold]" in "".join(repr(concepts).split())
    assert "<b>" not in concepts._repr_html_()


def test_frames_hold_plain_lists_and_keep_their_columns_when_empty(water):
    lattice = water.lattice()
    broken = fca.Implications.parse("a -> b").violations(water)
    for result in (
        water.implications(),
        water.rules(),
        lattice,
        water.most_stable(3),
        lattice.keys(),
        broken,
    ):
        pandas, polars = result.to_pandas(), result.to_polars()
        assert type(pandas.iloc[0, 0]) is list
        assert pandas.iloc[:, 0].tolist() == polars[:, 0].to_list()
        assert result[:0].to_polars().schema == polars.schema
        assert list(result[:0].to_pandas()) == list(pandas) == polars.columns
    assert lattice.to_polars(extent=True)["extent"].to_list() == [
        list(each.extent) for each in lattice
    ]


def test_never_together_is_not_spelled_out(water, tmp_path):
    water.implications().save(tmp_path / "out.json")
    last = json.loads((tmp_path / "out.json").read_text())["implications"][-1]
    assert (last["conclusion"], last["count"], last["never_together"]) == ([], 0, True)


def test_results_longer_than_one_batch(water, tmp_path, monkeypatch):
    monkeypatch.setattr("fcakit.data.sheet.BATCH", 3)
    rules = water.rules(min_count=1)
    for ending in ("json", "csv"):
        rules.save(tmp_path / f"out.{ending}")
        assert named(fca.load(tmp_path / f"out.{ending}")) == named(rules)
    rules.save(tmp_path / "out.txt")
    assert len((tmp_path / "out.txt").read_text().splitlines()) == len(rules) + 1


def test_the_layout_of_mlxtend():
    rules = fca.Context.from_baskets([["a", "b"]] * 3 + [["a"], ["b"], ["b"], []]).rules(
        min_count=1
    )
    row = rules.to_mlxtend().set_index("antecedents").loc[[frozenset("a")]].iloc[0]
    assert row["consequents"] == frozenset("b")
    expected = {
        "consequent support": 5 / 7,
        "lift": 21 / 20,
        "jaccard": 1 / 2,
        "kulczynski": 27 / 40,
        "zhangs_metric": 1 / 9,
        "certainty": 1 / 8,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
