import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import CAFE

import fcakit as fca

PENGUINS = {
    "name": ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"],
    "species": ["Adelie", "Gentoo", "Adelie", None, "Gentoo", "Gentoo", "Adelie"],
    "mass": [3000.0, 5000.0, 3500.0, 4000.0, None, 5500.0, 4500.0],
    "ringed": [True, False, True, False, True, None, False],
}


def read_text(tmp_path, text, **options):
    (tmp_path / "table.csv").write_text(text)
    return fca.read(tmp_path / "table.csv", **options)


@pytest.mark.parametrize(
    "make", [pl.DataFrame, pd.DataFrame, lambda data: pl.DataFrame(data).to_arrow()]
)
def test_default_scales(make):
    ctx = fca.Context.from_table(make(PENGUINS))
    assert ctx.objects == tuple(PENGUINS["name"])
    assert ctx.attributes == (
        "species=Adelie",
        "species=Gentoo",
        "mass<4000",
        "4000<=mass<5000",
        "mass>=5000",
        "ringed",
    )
    assert (ctx.intent("Di"), ctx.intent("Ed")) == (
        ("4000<=mass<5000",),
        ("species=Gentoo", "ringed"),
    )
    assert [scale.missing for scale in ctx.scaling.values()] == [0, 1, 1, 1]


def test_numeric_scales_mean_what_their_names_say():
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=40).round(seed % 6) * 10.0 ** (seed % 3)
        for scale in (
            fca.bins(4),
            fca.bins([0, -1.5]),
            fca.ordinal(),
            fca.interordinal(),
            fca.interordinal([0, 1]),
        ):
            ctx = fca.Context.from_table(pl.DataFrame({"x": values}), {"x": scale})
            expected = [[eval(name, {"x": value}) for name in ctx.attributes] for value in values]
            assert ctx.to_numpy().tolist() == expected


def test_no_bin_of_a_skewed_column_is_empty():
    ctx = fca.Context.from_table(pl.DataFrame({"gain": [0] * 90 + list(range(5, 15))}))
    assert ctx.attributes == ("gain<5", "gain>=5")


def test_ordered_text_dates_and_a_pandas_index():
    days = [datetime.date(2024, month, 1) for month in range(1, 7)]
    size = pd.Categorical(list("SMLSML"), list("SML"), ordered=True)
    frame = pd.DataFrame(
        {"size": size, "day": pd.to_datetime(days), "note": list("aabbcc")}, index=list("uvwxyz")
    )
    ctx = fca.Context.from_table(frame, {"size": "ordinal", "note": fca.ignore()})
    assert ctx.intent("v") == ("size>=S", "size>=M", "day<2024-03-01")
    with pytest.raises(fca.InputError, match="in order"):
        fca.Context.from_table(frame, {"note": "ordinal"})
    with pytest.raises(fca.InputError, match="Did you mean 'size'"):
        fca.Context.from_table(frame, {"sise": "ordinal"})


def test_a_fitted_scaling_applies_to_new_rows():
    old = fca.Context.from_table(pl.DataFrame(PENGUINS))
    new = fca.Context.from_table(
        pl.DataFrame({"ringed": [True], "mass": [9000], "species": ["Emperor"]}), old.scaling
    )
    assert (new.attributes, new.intent("0")) == (old.attributes, ("mass>=5000", "ringed"))
    assert "'Emperor'" in new.notes[0]


def test_missing_values_are_attributes_only_on_request():
    ctx = fca.Context.from_table(pd.DataFrame(PENGUINS), keep_missing=True)
    assert ctx.extent("mass is missing") == ("Ed",)
    assert ctx.intent("Flo") == ("species=Gentoo", "mass>=5000", "ringed is missing")


def test_names_stay_as_typed(tmp_path):
    ctx = read_text(tmp_path, "land,code,n\nNA,007,1\nnull,007,2\nNA,010,\n")
    assert ctx.attributes == ("land=NA", "land=null", "code=007", "code=010", "n=1", "n=2")


def test_a_marker_that_stands_among_numbers_is_missing_everywhere(tmp_path):
    text = "sex,mass,isle\nmale,3,A\nNA,NA,A\nmale,4,B\n"
    assert read_text(tmp_path, text).attributes == (
        "sex=male",
        "mass=3",
        "mass=4",
        "isle=A",
        "isle=B",
    )
    assert "sex=NA" in read_text(tmp_path, text, missing=[]).attributes


def test_decimal_commas_and_thousands(tmp_path):
    assert read_text(tmp_path, "k;x\na;1,5\na;1.200,25\n").attributes[1:] == ("x=1.5", "x=1200.25")
    assert read_text(tmp_path, 'k,x\na,"1,500"\na,20\n').attributes[1:] == ("x=20", "x=1500")
    with pytest.raises(fca.InputError, match="with decimal"):
        read_text(tmp_path, "k\tx\na\t1,500\na\t2,250\n")


def test_a_stray_text_among_numbers_is_an_error(tmp_path):
    text = "kind,mass\n" + "".join(f"a,{number}.5\n" for number in range(30)) + "a,heavy\n"
    with pytest.raises(fca.InputError, match="line 32: 'heavy' in column 'mass'"):
        read_text(tmp_path, text, format="table")
    assert read_text(tmp_path, text, format="table", missing=["heavy"]).scaling["mass"].missing == 1


def test_a_column_of_very_many_values_is_not_expanded_unasked():
    frame = pl.DataFrame(
        {"note": [f"n{number // 2}" for number in range(200_000)], "even": [True, False] * 100_000}
    )
    ctx = fca.Context.from_table(frame)
    assert ctx.attributes == ("even",)
    assert "100,000 different values" in ctx.scaling["note"].reason
    assert fca.Context.from_table(frame, {"note": fca.nominal()}).shape == (200_000, 100_001)


def test_a_filtered_pandas_frame_scales_as_the_whole_does(tmp_path):
    frame = pd.DataFrame(
        {"name": list("uvwxyz"), "month": pd.period_range("2020", periods=2, freq="M").repeat(3)}
    )
    part = frame.iloc[[0, 1, 3, 5]]
    assert fca.Context.from_table(part).objects == tuple("uvxz")
    assert fca.Context.from_table(part).attributes == ("month=2020-01", "month=2020-02")
    assert fca.Context.from_table(part[[]]).objects == tuple("0135")
    part.to_parquet(tmp_path / "part.parquet")
    stored = fca.read(tmp_path / "part.parquet")
    assert (stored.objects, list(stored.scaling)) == (tuple("uvxz"), ["name", "month"])


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("a;b;c\n1.000;1,5;q\n2.000;2,5;q\n400;3,5;r\n", ("400", "1000", "2000")),
        ("a;b;c\n1.250;1.5;q\n2.250;2.5;q\n400;3.5;r\n", ("1.25", "2.25", "400")),
        (f"a,b,c\n{2**60},u,q\n{2**60 + 1},u,q\n{2**60},v,r\n", (f"{2**60}", f"{2**60 + 1}")),
        ("a,b,c\n1/13/24,u,q\n2/1/24,u,q\n2/1/24,v,r\n", ("2024-01-13", "2024-02-01")),
        ("a,b,c\n1/13/2024 9:30 PM,u,q\n1/13/2024 9:30 PM,v,r\n", ("2024-01-13 21:30:00",)),
        ("^a$,b,c\nq,y,u\nz,y,u\nq,w,u\n", ("q", "z")),
    ],
)
def test_values_of_the_first_column(tmp_path, text, levels):
    (tmp_path / "in.csv").write_text(text)
    scaling = fca.read(tmp_path / "in.csv", "table", header=True).scaling
    assert next(iter(scaling.values())).levels == levels


@pytest.mark.parametrize(("form", "stray"), [("2024-02-0{}", "2024-02-30"), ("{}", "#DIV/0!")])
def test_a_stray_in_a_short_column_is_an_error(tmp_path, form, stray):
    cells = [*map(form.format, range(1, 8)), stray]
    (tmp_path / "in.csv").write_text("a,b,c\n" + "".join(f"{cell},u,v\n" for cell in cells))
    with pytest.raises(fca.InputError, match=f"line 9: '{stray}'"):
        fca.read(tmp_path / "in.csv")


def test_transform_needs_only_the_columns_asked_for():
    frame = pl.read_csv(CAFE)
    ctx = fca.Context.from_table(frame)
    assert np.array_equal(ctx.scaling.transform(frame).to_numpy(), ctx.to_numpy())
    sizes = ctx.scaling.transform(frame.select("size").to_pandas(), ["size"])
    assert sizes["size=large"].to_list() == (frame["size"] == "large").to_list()
    with pytest.raises(fca.InputError, match="no column 'drink'"):
        ctx.scaling.transform(frame.select("size"))
