"""Exports that are no plain tables."""

import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import SHARED, needs_shared

import fcakit as fca

FAULTS = SHARED / "faults"


def sizes(ctx):
    return (*ctx.shape, len(ctx._table.rows.members))


def intents(ctx):
    return {name: set(ctx.intent(name)) for name in ctx.objects}


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shapes/long_three_columns.csv", (30, 8, 61)),
        ("shapes/id_then_items.csv", (30, 8, 61)),
        ("shapes/row_number_then_items.csv", (4, 4, 8)),
        ("shapes/count_then_items.csv", (5, 4, 10)),
        ("shapes/padded_item_numbers.csv", (40, 23, 101)),
        ("shapes/quoted_baskets.csv", (4, 3, 9)),
        ("shapes/space_baskets.txt", (4, 4, 8)),
        ("shapes/multi_select.csv", (6, 5, 17)),
        ("shapes/second_header_row.csv", (8, 3, 12)),
        ("shapes/three_header_rows.csv", (4, 3, 7)),
        ("shapes/orange.tab", (3, 3, 6)),
        ("shapes/id_not_called_id.csv", (30, 4, 60)),
        ("shapes/one_repeated_name.csv", (30, 4, 41)),
        ("shapes/short_row.tsv", (4, 6, 11)),
        ("values/hourly.xlsx", (48, 8, 144)),
        ("values/tiny.xlsx", (9, 8, 27)),
        ("values/merged.xlsx", (6, 4, 12)),
        ("values/chart.xlsx", (1, 3, 3)),
        ("values/comment.arff", (3, 3, 5)),
        ("values/integer.arff", (4, 6, 8)),
        ("values/namedidx.parquet", (8, 3, 12)),
        ("values/multiidx.parquet", (8, 2, 8)),
        ("values/tzfixed.parquet", (2, 4, 4)),
        ("values/pdtz.csv", (30, 8, 90)),
    ],
)
def test_an_export_is_read_at_once_or_by_the_first_command_offered(fcakit, name, expected):
    words = ["convert", FAULTS / name, "out.json"]
    if (ended := fcakit(*words)).status:
        offered = next(line for line in ended.err.splitlines() if line.startswith("    fcakit "))
        assert fcakit(*shlex.split(offered)[1:]).status == 0
    assert sizes(fca.read("out.json")) == expected


@needs_shared
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("shapes/utility.txt", "utility format"),
        ("shapes/sequences.txt", "sequence format"),
        ("values/errcross.xlsx", "line 3: '#REF!' in column 'q'"),
        ("values/weights.arff", "line 5: the row has a weight"),
        ("values/pct.arff", "line 5: '5%'"),
    ],
)
def test_a_refusal_names_the_cause(name, cause):
    with pytest.raises(fca.InputError, match=cause):
        fca.read(FAULTS / name)


@needs_shared
@pytest.mark.parametrize("name", ["order.arff", "ord.parquet"])
def test_a_declared_order_serves_the_ordinal_scale(name):
    column = next(iter(fca.read(FAULTS / "values" / name).scaling))
    levels = fca.read(FAULTS / "values" / name, scales={column: "ordinal"}).scaling[column].levels
    assert list(levels) != sorted(levels)


@pytest.mark.parametrize("seed", range(20))
def test_every_layout_of_the_same_baskets_agrees(seed, tmp_path):
    random = np.random.default_rng(seed)
    goods = np.array(["tea", "jam", "rye bread", "oil", "egg"])
    baskets = {
        f"r{n}": goods[random.permutation(5)[: random.integers(1, 5)]].tolist() for n in range(12)
    }
    lines = [(key[0], key[1:], item) for key, items in baskets.items() for item in items]
    long = pl.DataFrame(lines, ["shop", "no", "good"], orient="row").sample(
        fraction=1, shuffle=True, seed=seed
    )
    long.write_parquet(tmp_path / "long.parquet")
    ragged = "".join(f"{key};{';'.join(items)}\n" for key, items in baskets.items())
    padded = pd.DataFrame(
        [(items + [None] * 4)[:4] for items in baskets.values()], index=list(baskets)
    )
    listed = pl.DataFrame({"id": list(baskets), "goods": list(baskets.values())})
    expected = {key: set(items) for key, items in baskets.items()}
    for ctx in (
        fca.Context.from_table(long, objects=["shop", "no"], items="good"),
        fca.read(io.StringIO(long.write_csv()), objects="1-2", items="g*"),
        fca.read(tmp_path / "long.parquet", objects=[1, 2], items=3),
        fca.read(io.StringIO(ragged), objects=1, items="2-", header=False),
        fca.read(io.StringIO("id;goods\n" + ragged), objects="ID", items="Goods"),
        fca.Context.from_baskets(padded),
        fca.Context.from_table(listed, objects="id", items="goods"),
        fca.Context.from_table(
            listed.with_columns(pl.col("goods").list.join("|")),
            {"goods": "split:|"},
            objects="id",
            items="goods",
        ),
    ):
        assert {name.replace(" / ", ""): items for name, items in intents(ctx).items()} == expected


def test_a_saved_scaling_reads_the_next_export_alike(fcakit):
    header = "receipt,till,good\nno.,place,name\n"
    Path("may.csv").write_text(header + "1,a,tea\n1,a,jam\n1,a,bag\n2,b,tea\n2,b,jam\n3,b,oil\n")
    Path("june.csv").write_text(header + "7,a,tea\n8,a,tea\n8,a,jam\n8,a,fig\n")
    may = fca.read(
        "may.csv", objects="receipt", items="good", columns="till", without="bag", skip=1
    )
    assert intents(may) == {
        "1": {"till=a", "tea", "jam"},
        "2": {"till=b", "tea", "jam"},
        "3": {"till=b", "oil"},
    }
    may.implications(min_count=2).save("rules.json")
    june = fca.read("june.csv", scales=fca.load("rules.json").scaling)
    assert june.attributes == may.attributes
    assert intents(june) == {"7": {"till=a", "tea"}, "8": {"till=a", "tea", "jam"}}
    assert "fig" in " ".join(june.notes)
    assert fcakit("validate", "rules.json", "june.csv").status == 1


def test_merged_rows_lack_a_value_only_if_all_do():
    frame = pl.DataFrame(
        {"who": list("aabb"), "town": ["Ely", None, None, None], "pet": list("cdcc")}
    )
    ctx = fca.Context.from_table(frame, objects="who")
    assert intents(ctx) == {"a": {"town=Ely", "pet=c", "pet=d"}, "b": {"pet=c"}}
    assert ctx._table.gaps.objects[0].tolist() == [1]


def test_quantities_globs_and_questionnaires():
    text = "order,tea,jam\no1,2,\no2,0,1.5\n"
    assert intents(fca.read(io.StringIO(text), scales={"*": "positive"})) == {
        "o1": {"tea"},
        "o2": {"jam"},
    }
    random = np.random.default_rng(0)
    answers = pl.DataFrame({f"Q{n}": 1 + random.binomial(6, 0.35 + n / 10, 300) for n in range(4)})
    assert len({each.levels for each in fca.Context.from_table(answers).scaling.values()}) == 1
    scaling = fca.Context.from_table(answers, {"Q0": "nominal", "Q*": "ordinal"}).scaling
    assert [each.kind for each in scaling.values()] == ["nominal", *["ordinal"] * 3]


def test_what_looks_the_same_is_the_same():
    text = "size,smokes,town\n1.5,Y,New\u00a0York\n2.5,n,New York\n1.5,y,New York\n"
    assert fca.read(io.StringIO(text)).attributes == (
        "size=1.5",
        "size=2.5",
        "smokes",
        "town=New York",
    )


def test_values_from_pandas_survive():
    letters = pd.Series(list("abca"))
    assert fca.Context(pd.get_dummies(letters, sparse=True)) == fca.Context(pd.get_dummies(letters))
    frame = pd.DataFrame(
        {
            "age": pd.cut([5, 30, 70, np.nan], [0, 18, 65, 99]),
            "code": [2**60, 2**60 + 1, 2**60 + 2, 2**60],
            "at": pd.to_datetime(["2024-01-01 09:00+05:30"] * 4),
            "few": pd.arrays.SparseArray([0.0, 0.0, 1.5, 0.0]),
        }
    )
    scaling = fca.Context.from_table(frame).scaling
    assert (len(scaling["age"].levels), scaling["age"].missing, len(scaling["code"].levels)) == (
        3,
        1,
        3,
    )
    assert (scaling["at"].levels, scaling["few"].reading) == (("2024-01-01 09:00:00",), "number")


def test_arff_as_weka_reads_it():
    text = """% a remark
@RELATION r
@attribute 'it\\'s' {no, 'a b'} % another
@attribute x real [0,10]
@data
'a b'\t1.5
{1 2.5}
{0 'a b'}, {1}
?,?
"""
    assert list(intents(fca.read(io.StringIO(text))).values()) == [
        {"it's=a b", "x=1.5"},
        {"it's=no", "x=2.5"},
        {"it's=a b", "x=0"},
        set(),
    ]


def test_xml_names_its_own_encoding(tmp_path):
    fca.Context([[1]], ["café"], ["é"]).save(path := tmp_path / "a.cex")
    text = path.read_text().partition("?>")[2]
    path.write_bytes(f'<?xml version="1.0" encoding="ISO-8859-1"?>{text}'.encode("latin-1"))
    assert fca.read(path).objects == ("café",)


def test_other_tools_open_what_is_written(tmp_path):
    import networkx

    ctx = fca.example()
    networkx.write_graphml(ctx.lattice().to_networkx(), tmp_path / "a.graphml")
    ctx.save(tmp_path / "a.csv")
    ctx.save(tmp_path / "b.csv", "binary-csv")
    ctx.save(tmp_path / "a.dat", drop_names=True)
    assert "leech,X,X,,,,,X,," in (tmp_path / "a.csv").read_text()
    assert "leech,1,1,0,0,0,0,1,0,0" in (tmp_path / "b.csv").read_text()
    assert (tmp_path / "a.dat").read_text().startswith("@CONVERTED_FROM_TEXT\n@ITEM=")


def test_columns_of_items_are_noticed_wherever_they_stand():
    text = "Item1,Item2,till\ntea,jam,a\njam,tea,b\nrye,,a\njam,rye,a\n"
    with pytest.raises(fca.InputError, match=r"items='Item\*'"):
        fca.read(io.StringIO(text))
