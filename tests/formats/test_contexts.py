import gzip
import io
import tracemalloc

import numpy as np
import polars as pl
import pytest
import scipy.sparse
import xlsxwriter
from naive import random_matrix
from support import AWKWARD, EXAMPLES, SHARED, needs_shared, shared_table

import fcakit as fca

MANIFEST = shared_table("files/manifest.tsv")
CLEAN = "name,flies,swims,sings\nowl,X,,\nduck,X,X,\nlark,X,,X\ncod,,X,\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return fca.read(tmp_path / name, **options)

    return read


@needs_shared
@pytest.mark.parametrize(
    "entry", [each for each in MANIFEST if each["objects"]], ids=lambda each: each["path"]
)
def test_every_real_file_has_its_stated_size(entry):
    path, options = SHARED / "files" / entry["path"], {}
    if format := {"basket": "baskets", "long": "pairs"}.get(path.parent.name):
        options["format"] = format
    elif path.name == "latin1.cxt":
        options["encoding"] = "latin-1"
    if options:
        with pytest.raises(
            fca.InputError, match="encoding" if "encoding" in options else f"format=.*{format}"
        ):
            fca.read(path)
    ctx = fca.read(path, **options)
    assert (*ctx.shape, ctx.crosses) == tuple(
        int(entry[key]) for key in ("objects", "attributes", "crosses")
    )


@needs_shared
def test_real_files_that_are_raw_or_malformed():
    files = SHARED / "files"
    with pytest.raises(fca.InputError, match=r"digits_bad.cxt: line \d+: .*name"):
        fca.read(files / "cxt/konlatt__digits_bad.cxt")
    with pytest.raises(fca.InputError, match=r"line \d+"):
        fca.read(files / "arff/spmf__example.arff")
    assert fca.read(files / "arff/spmf__example_contextZart.arff").crosses == 17
    assert fca.read(files / "csv-manyvalued/fcapy__mango.csv").closure("fruit") == ("fruit",)
    assert "nitro=3" in fca.read(files / "csv-manyvalued/fcar__aromatic.csv").intent(
        "1-3-5-Triazine"
    )
    adult = fca.read(files / "tables/adult.data")
    assert adult.shape[0] == 32561
    assert sum(scale.missing for scale in adult.scaling.values()) == 4262


@pytest.mark.parametrize("ending", ["cxt", "cex", "csv", "json", "dat", "cxt.gz"])
def test_contexts_read_back_unchanged(tmp_path, ending):
    path = tmp_path / f"context.{ending}"
    for seed in range(25):
        matrix = random_matrix(seed)
        if ending == "csv" and not matrix.size:
            continue
        objects = None if ending == "dat" else AWKWARD[::-1][: len(matrix)]
        ctx = fca.Context(
            matrix, objects, AWKWARD[seed % 5 :][: matrix.shape[1]] if seed % 3 else None
        )
        ctx.save(path)
        back = fca.read(path)
        assert (back.objects, back.attributes) == (ctx.objects, ctx.attributes)
        assert np.array_equal(back.to_numpy(), matrix)


@pytest.mark.parametrize(
    ("name", "ending"),
    [("two\nlines", "cxt"), (" padded", "csv"), ("bell\a", "cex"), ("owl", "dat")],
)
def test_what_a_format_cannot_hold_is_refused_and_loses_nothing(tmp_path, name, ending):
    path = tmp_path / f"context.{ending}"
    path.write_text("precious")
    with pytest.raises(fca.InputError, match="cannot hold"):
        fca.Context([[True]], [name], ["a"]).save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("X", "x"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n",
        CLEAN.removeprefix("name,"),
        "Birds and fish\n\n" + CLEAN,
        "Birds and fish,,,\n,,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_cross_table_as_users_save_it(read, variant):
    expected = fca.Context(
        [[1, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 0]],
        ["owl", "duck", "lark", "cod"],
        ["flies", "swims", "sings"],
    )
    assert read(variant) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.replace("lark,X,,X", "lark,X"), "line 4: it has 2 fields"),
        ("a.csv", CLEAN.replace("lark,X,,X", "lark,X,,X,X"), "line 4: .*5 fields"),
        ("a.csv", CLEAN.replace("lark,X", "lark,maybe"), "line 4: 'maybe' in column 'flies'"),
        ("a.csv", CLEAN.replace("lark,X", "lark,2"), "line 4: '2'"),
        ("a.csv", CLEAN.replace("duck", '"duck'), "line 3: the quotes"),
        ("a.csv", "a b c\n1 2 3\n4 5 6\n", "line 1: .*separator"),
        ("a.csv", "", "empty"),
        ("a.dat", "", "empty"),
        (
            "a.csv",
            ",Can,Also\n,flies,swims\nowl,X,\nduck,X,X\nlark,X,\ncod,,X\n",
            "line 2: 'flies'",
        ),
        ("a.csv", "Ann,31,5\nBob,42,6\nCy,28,7\n", "line 1: .*header=False"),
        ("a.csv", "day,n\n01/02/2024,1\n01/02/2024,2.5\n03/04/2024,3\n", "day or the month"),
        ("a.csv", "näme,a\nx,1\n".encode("latin-1"), "line 1: .*encoding"),
        ("a.cxt", "B\n\n2\n2\n\na\nb\nc\nd\nX.\n", "line 10: the file ends"),
        ("a.cxt", "B\n\n1\n2\n\na\nc\nd\nX?\n", "line 9: .*'\\?'"),
        ("a.cxt", "B\n\n1\n2\n\na\nc\nd\nX\n", "line 9: .*1 cells"),
        ("a.cxt", "B\n\n1\n1\n\na\nc\nX\nX\n", "line 9: .*goes on"),
        ("a.dat", "1 2\n3 milk\n", "line 2: .*'milk'"),
        ("a.dat", "1 -2\n", "line 1: .*'-2'"),
        ("a.json", '{"objects": [', "line 1: .*malformed"),
        (
            "a.json",
            '{"objects": ["a"], "properties": ["b"], "context": [[3]]}',
            "3 is not a position",
        ),
        ("a.cex", '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("a.slf", "[Lattice]\n1\n1\n[Objects]\na\n", "cut short"),
        ("a.xlsx", b"PK\x03\x04 nothing", "workbook"),
        ("a.parquet", b"PAR1 nothing", "damaged"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:20], "gzip"),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_cause(read, name, content, message):
    with pytest.raises(fca.InputError, match=f"{name}: .*{message}"):
        read(content, name)


def test_a_header_that_claims_a_billion_rows_allocates_nothing(read):
    read(CLEAN)
    tracemalloc.start()
    with pytest.raises(fca.InputError, match="1,000,000,000 objects"):
        read("B\n\n1000000000\n1000000000\n\na\n", "a.cxt")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


def test_repeated_and_empty_names_are_renamed_with_a_note(read):
    ctx = read(",a,a,a (2),\nx,1,0,0,1\nx,0,1,0,0\n,0,0,1,1\n")
    assert (ctx.objects, ctx.attributes) == (
        ("x", "x (2)", "object 3"),
        ("a", "a (3)", "a (2)", "attribute 4"),
    )
    assert len(ctx.notes) == 2


@pytest.mark.parametrize(
    ("content", "objects", "attributes"),
    [
        ("x,y\n1,0\n0,1\n1,1\n", "0 1 2", "x y"),
        ("1,0\n0,1\n1,1\n", "0 1 2", "0 1"),
        (",a,b\np,1,0\nq,1,1\nTotal,2,1\n", "p q", "a b"),
        ("id,a\n7,1\n8,0\n9,1\n", "7 8 9", "a"),
        ("mass,sick\n3.5,yes\n4.25,no\n3.5,yes\n", "0 1 2", "mass=3.5 mass=4.25 sick"),
        ("land,2019,2020\nFR,1.5,2\nDE,1.5,2\n", "FR DE", "2019=1.5 2020=2"),
        ("k,j,rate\na,c,5%\na,c,10%\n", "0 1", "k=a j=c rate=5 rate=10"),
        ('"","sp"\n"1","a"\n"2","a"\n"3","b"\n"4","b"\n"5","a"\n', "1 2 3 4 5", "sp=a sp=b"),
    ],
)
def test_headers_names_and_data_are_told_apart(read, content, objects, attributes):
    ctx = read(content)
    assert (" ".join(ctx.objects), " ".join(ctx.attributes)) == (objects, attributes)


def test_an_empty_cell_among_yes_and_no_is_missing(read):
    assert read("name,a,b\nAl,yes,no\nBo,yes,\nCy,yes,yes\n").check("a", "b").missing == ("Bo",)


def test_baskets_by_name():
    assert fca.Context.from_baskets({"o": ["a", "b"], "p": ["a"]}).extent("b") == ("o",)
    for baskets in (pl.DataFrame({"item": [0, 1]}), [["a"], None], [["a", float("nan")]]):
        with pytest.raises(fca.InputError):
            fca.Context.from_baskets(baskets)


def test_an_object_without_attributes_is_kept(read):
    assert read("5 7\n\n7\n", "a.dat").to_numpy().tolist() == [
        [True, True],
        [False, False],
        [False, True],
    ]
    assert read("a,b\nx,\n,\n,x\n").shape == (3, 2)


def test_excel_and_parquet_give_what_csv_gives(tmp_path):
    frame = pl.read_csv(EXAMPLES / "cafe.csv")
    frame.write_parquet(tmp_path / "cafe.parquet")
    with xlsxwriter.Workbook(tmp_path / "cafe.xlsx") as book:
        frame.write_excel(book, "Orders", position="B4")
        book.get_worksheet_by_name("Orders").write("B2", "Orders in May")
    expected = fca.read(EXAMPLES / "cafe.csv")
    assert fca.read(tmp_path / "cafe.parquet") == fca.read(tmp_path / "cafe.xlsx") == expected


def test_arrays_sparse_matrices_frames_and_baskets_agree():
    matrix, names = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1]]), ["milk", "bread", "jam"]
    expected = fca.Context(matrix == 1, attributes=names)
    frame = pl.DataFrame(matrix, names, orient="row")
    assert fca.Context(scipy.sparse.coo_array(matrix), attributes=names) == expected
    assert (
        fca.Context(frame)
        == fca.Context(frame.to_pandas())
        == fca.Context(frame.to_arrow())
        == expected
    )
    assert fca.Context.from_baskets([["milk", "bread", "milk"], "bread", {"jam"}]) == expected
    assert (expected.extent("bread"), expected.intent(["0", "1"])) == (("0", "1"), ("bread",))
    assert (expected.closure("milk"), expected.object_closure("1")) == (
        ("milk", "bread"),
        ("0", "1"),
    )
    assert expected.subcontext(["2"], ["jam", "milk"]).transpose().to_numpy().tolist() == [
        [False],
        [True],
    ]


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, np.nan]],
        [[1, 2]],
        [[True, "maybe"]],
        [[True, None]],
        scipy.sparse.csr_array([[0, 2]]),
        pl.DataFrame({"a": [True, None]}),
    ],
)
def test_a_stray_value_never_becomes_a_cross_or_a_blank(matrix):
    with pytest.raises(fca.InputError, match="neither a cross"):
        fca.Context(matrix)


def test_a_context_does_not_follow_its_input():
    matrix = np.eye(2, dtype=bool)
    ctx = fca.Context(matrix)
    matrix[:] = True
    assert ctx.crosses == 2
    with pytest.raises(fca.InputError, match="repeated"):
        fca.Context(matrix, attributes=["a", "a"])


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("table", "a,b\n{},u\n{},v\nx,v\n"),
        ("baskets", "{},u\n{}\n"),
        ("pairs", "id,item\n1,{}\n2,{}\n"),
    ],
)
def test_both_ways_of_writing_an_accent_are_one_value(tmp_path, format, text):
    (tmp_path / "in.csv").write_text(text.format("caf\u00e9", "cafe\u0301"), "utf-8")
    ctx = fca.read(tmp_path / "in.csv", format)
    (name,) = [name for name in ctx.attributes if "caf" in name]
    assert len(ctx.extent(name)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 1\n1 0 1\n", "cells of 0 and 1"),
        (
            '{"objects": [1, 2], "properties": [3, 4], "context": [[1, 0], [0, 1]]}',
            "true and false",
        ),
        ('{"objects": ["\\ud83d"], "properties": [], "context": [[]]}', "half of a character"),
        (
            '{"objects": [1, 2], "properties": [3, 4, 5], "context": [[1, 0, 1], [0, 1]]}',
            "true and false",
        ),
        ("1 -1 2 -2\n", "sequence format"),
    ],
)
def test_what_only_looks_like_a_context_is_refused(tmp_path, text, cause):
    (tmp_path / "in.txt").write_text(text)
    with pytest.raises(fca.InputError, match=cause):
        fca.read(tmp_path / "in.txt")


def test_a_byte_order_mark_is_dropped_under_a_named_encoding(water, tmp_path, capsysbinary):
    water.save("-", "cxt")
    (tmp_path / "in.cxt").write_bytes(b"\xef\xbb\xbf" + capsysbinary.readouterr().out)
    assert fca.read(tmp_path / "in.cxt", encoding="utf-8") == water


def test_open_files_are_read():
    expected = fca.read(EXAMPLES / "cafe.csv")
    for mode in ("r", "rb"):
        with (EXAMPLES / "cafe.csv").open(mode) as file:
            assert fca.read(file) == expected
    assert fca.read(io.BytesIO(gzip.compress(b"1 2\n2\n"))).shape == (2, 2)
    with pytest.raises(fca.InputError, match=r"the open file: .*empty"):
        fca.read(io.StringIO(""))
