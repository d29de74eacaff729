import csv
import io
import json

import numpy as np
import polars as pl
from support import adult, bench_context, needs_shared

import fcakit as fca


def test_a_slip_is_named_by_its_line_and_a_rare_value_is_not(fcakit, seeds):
    random = np.random.default_rng(0)
    rows = [
        ("husband", "m") if random.random() < 0.5 else ("single", random.choice(["m", "f", "f"]))
        for _ in range(900)
    ]
    rows[70], rows[80], rows[90] = ("husband", "f"), ("husband", "x"), ("husband", "")
    with open("people.csv", "w") as file:
        file.write(
            "role,sex,n\n\n" + "".join(f"{role},{sex},{random.random()}\n" for role, sex in rows)
        )
    for _ in seeds(3):
        (suspect,) = json.loads(fcakit("suspects", "people.csv", "--format", "json").out)[
            "suspects"
        ]
    women = sum(sex == "f" for _, sex in rows)
    assert (suspect["object"], suspect["line"]) == ("70", 73)
    assert (
        suspect["reason"]
        == f"line 73: role=husband, but {women - 1} of {women} rows with sex=f have role=single"
    )
    assert (
        "line 73, line 83"
        in fcakit("check", "people.csv", "--if", "role=husband", "--then", "sex=m").out
    )


def test_a_longer_premise_is_used_where_it_says_more(tmp_path):
    bits = np.random.default_rng(0).random((2, 2000)) < 0.5
    odd = bits[0] ^ bits[1] ^ (np.arange(2000) == 5)
    names = ["=1+1" if row == 5 else f"row {row}" for row in range(2000)]
    found = fca.Context.from_table(
        pl.DataFrame({"name": names, "a": bits[0], "b": bits[1], "odd": odd})
    ).suspects()
    assert [(each.object, each.line, len(each.premise)) for each in found] == [("=1+1", None, 2)]
    found.save(tmp_path / "out.csv")
    assert (
        next(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))["object"] == "'=1+1"
    )


def test_independent_noise_has_no_suspects():
    for seed in range(20):
        random = np.random.default_rng(seed)
        columns = {
            f"c{n}": random.choice(list("abc"), 3000, p=random.dirichlet([0.5] * 3))
            for n in range(10)
        }
        assert not fca.Context.from_table(pl.DataFrame(columns)).suspects()


@needs_shared
def test_altered_rows_of_mushroom_come_first():
    matrix = bench_context("mushroom").to_numpy()
    meet, columns = matrix.T.astype(int) @ matrix, []
    for attribute in range(matrix.shape[1]):
        if columns and not meet[attribute, columns[-1]].any():
            columns[-1].append(attribute)
        else:
            columns.append([attribute])
    columns = [matrix[:, each].argmax(axis=1) for each in columns if len(each) > 1]
    for seed in range(3):
        random, cells = np.random.default_rng(seed), np.array(columns)
        altered = random.choice(len(matrix), 40, replace=False)
        for row in altered:
            column = cells[random.integers(len(cells))]
            column[row] = random.choice(np.setdiff1d(column, column[row]))
        frame = pl.DataFrame(
            {f"c{n}": [f"v{cell}" for cell in column] for n, column in enumerate(cells)}
        )
        found = fca.Context.from_table(frame).suspects()
        assert sum(int(each.object) in altered for each in found) >= 19


@needs_shared
def test_the_one_female_husband():
    assert adult().suspects()[0].reason == (
        "line 7111: sex=Female, but 13,192 of 13,193 rows with relationship=Husband have sex=Male"
    )
