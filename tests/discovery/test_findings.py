import json

import numpy as np
import polars as pl
import pytest
from support import PENGUINS, adult, needs_shared

import fcakit as fca


def noise(seed, rows=1500):
    random = np.random.default_rng(seed)
    numbers = {f"n{place}": (100 * random.random(rows)).round(1) for place in range(4)}
    texts = {
        f"t{place}": random.choice(list("abcd"), rows, p=[0.5, 0.3, 0.17, 0.03])
        for place in range(3)
    }
    return random, pl.DataFrame(numbers | texts | {"flag": random.random(rows) < 0.3})


def rows_of(ctx, names):
    return set(ctx.extent(names))


def test_planted_groups_are_found_with_hardly_anything_else():
    extras = 0
    for seed in range(12):
        random, frame = noise(seed, 4000)
        groups = [
            (frame["n0"] >= 70) & (frame["t0"] == "a"),
            (frame["n1"] < 20) & frame["flag"],
            frame["t2"] == "d",
        ]
        planted = np.any(groups, axis=0)
        ctx = fca.Context.from_table(
            frame.with_columns(y=random.random(4000) < np.where(planted, 0.8, 0.1))
        )
        found = [set(map(int, rows_of(ctx, each.premise))) for each in ctx.findings("y=yes")]
        for group in (set(np.flatnonzero(each).tolist()) for each in groups):
            assert max(len(group & rows) / len(group | rows) for rows in found) > 0.9, seed
        extras += len(found) - 3
    assert extras <= 4


@pytest.mark.parametrize("target", [None, "flag", "t0", "t1=d", "n0", "skewed"])
def test_pure_noise_has_no_findings(target):
    alarms = 0
    for seed in range(60):
        random, frame = noise(seed, [60, 400, 1500][seed % 3])
        frame = frame.with_columns(skewed=random.lognormal(0, 2, len(frame)))
        if target != "t1=d" or "d" in frame["t1"]:
            found = fca.Context.from_table(frame).findings(target)
            alarms += bool(found)
            assert found or "Nothing stands out" in found.notes[0]
    assert alarms <= 3


@pytest.mark.parametrize("target", [None, "species", "sex=male", "island", "body_mass_g>=4000"])
def test_the_figures_are_plain_counts_over_the_known_rows(target):
    ctx, frame = fca.read(PENGUINS), pl.read_csv(PENGUINS, null_values="NA")
    found = ctx.findings(target)
    assert found
    assert found.complete
    for each, again in zip(found, found.evaluate(frame), strict=True):
        column = next(name for name in frame.columns if name in each.conclusion[0])
        known = {str(row) for row in np.flatnonzero(frame[column].is_not_null())}
        covered, holders = rows_of(ctx, each.premise), rows_of(ctx, each.conclusion)
        counts = len(covered & known), len(covered & holders), len(covered - known)
        assert (
            (each.covered, each.count, each.missing)
            == counts
            == (again.covered, again.count, again.missing)
        )
        assert each.confidence > each.base_rate == len(holders) / len(known)
        assert each.interval[0] < each.confidence <= each.interval[1]
        assert (again.lift, again.verdict) == (pytest.approx(each.lift), "held")
        assert 0 < each.p_value <= 0.05
        assert not any(column in name for name in each.premise)


@pytest.mark.parametrize("target", ["flag", "heavy"])
@pytest.mark.parametrize("column", ["n0", "t0"])
def test_a_column_is_no_finding_because_its_gaps_are(column, target):
    alarms = 0
    for seed in range(12):
        random, frame = noise(seed)
        heavy = 2.0 * frame["flag"].to_numpy() + random.normal(size=len(frame))
        is_blank = ~pl.col("flag") & pl.Series(random.random(len(frame)) < 0.6)
        frame = frame.with_columns(pl.when(~is_blank).then(pl.col(column)), heavy=heavy)
        ctx = fca.Context.from_table(frame.drop({"flag", "heavy"} - {target}))
        alarms += bool(ctx.findings(target))
    assert alarms <= 1


def test_a_clear_difference_in_a_few_rows_is_found():
    random = np.random.default_rng(0)
    is_light = np.arange(30) < 11
    frame = pl.DataFrame(
        {"light": is_light, "speed": (4 * is_light + random.normal(size=30)).round(2)}
    )
    assert "light" in fca.Context.from_table(frame).findings("speed")[0].premise[0]


def test_one_column_does_not_fill_the_findings():
    random, frame = noise(0)
    frame = frame.with_columns(
        y=pl.col("n0") + 12 * pl.col("flag") + random.normal(0, 3, len(frame))
    )
    found = fca.Context.from_table(frame).findings("y")
    assert sum(all("n0" in name for name in each.premise) for each in found) == 2
    assert "More cuts of 'n0'" in found.notes[0]


def test_a_target_of_numbers_gives_means():
    ctx, frame = fca.read(PENGUINS), pl.read_csv(PENGUINS, null_values="NA")
    found = ctx.findings("body_mass_g")
    assert str(found[0]) == "species=Gentoo → body_mass_g: mean 5,076 in 123 rows (4,202 overall)"
    assert "Left out 2 rows" in found.notes[0]
    assert found.evaluate(frame)[0].mean == pytest.approx(found[0].mean)
    lighter = frame.with_columns(body_mass_g=pl.col("body_mass_g") - 500)
    assert [
        each.evaluate(data)[0].verdict for each, data in ((found, frame), (found, lighter))
    ] == ["held", "weakened"]


@pytest.mark.parametrize(
    "reading", [{"scales": {"c": fca.split(";")}}, {"items": "c", "columns": ["n0", "y"]}]
)
def test_items_beside_columns_can_be_conditions(reading):
    random, frame = noise(0, 600)
    answers = random.choice(["p", "q", "r", "q;r"], 600)
    frame = frame.with_columns(c=answers, y=random.random(600) < np.where(answers == "p", 0.9, 0.1))
    ctx = fca.Context.from_table(frame.with_columns(pl.col("c").replace("r", None)), **reading)
    assert ctx.findings("y=yes")[0].premise in (("p",), ("c=p",))


@pytest.mark.parametrize("column", ["n0", "t0", "flag"])
def test_gaps_that_are_kept_are_a_condition_and_leave_with_their_column(column):
    random, frame = noise(0)
    is_blank = pl.Series(random.random(len(frame)) < 0.3)
    frame = frame.with_columns(
        pl.when(~is_blank).then(pl.col(column)),
        y=is_blank ^ pl.Series(random.random(len(frame)) < 0.1),
    )
    found = fca.Context.from_table(frame, keep_missing=True).findings("y=yes")
    assert found[0].premise == (f"{column} is missing",)
    rest = fca.Context.from_table(frame, keep_missing=True, without=column)
    assert not any(column in name for name in rest.attributes)
    with pytest.raises(fca.InputError, match="was left out"):
        rest.findings(column)


def test_the_smaller_side_of_a_cut_is_named():
    for seed in range(6):
        random, frame = noise(seed)
        frame = frame.with_columns(y=9 * (pl.col("n0") >= 90) + random.normal(size=len(frame)))
        assert fca.Context.from_table(frame).findings("y")[0].premise == ("n0>=90",)


def test_a_column_can_be_left_out_or_concluded_by_its_name():
    ctx = fca.read(PENGUINS, without="flipper_length_mm")
    assert not any("flipper" in name for name in ctx.attributes)
    assert not any("flipper" in str(each) for each in ctx.findings("species"))
    assert fca.read(PENGUINS, scales=ctx.scaling) == ctx
    species = ctx.scaling["species"].attributes
    assert fca.read(PENGUINS, without=species[0]).rules(concludes="species", top=1)
    assert ctx.rules(concludes="species", top=20) == ctx.rules(concludes=species, top=20)


def test_findings_saved_as_text_say_that_they_do_not_load(tmp_path):
    fca.read(PENGUINS).findings("species").save(tmp_path / "found.txt")
    with pytest.raises(fca.InputError, match="for reading only"):
        fca.load(tmp_path / "found.txt")


def test_cuts_are_round_and_a_chosen_scale_is_kept():
    random, frame = noise(0, 3000)
    days = pl.date(2020, 1, 1) + pl.duration(days=pl.Series(random.integers(1000, size=3000)))
    frame = frame.with_columns(
        day=days, y=random.random(3000) < np.where(frame["n0"] >= 37, 0.9, 0.1)
    )
    assert fca.Context.from_table(frame).findings("y=yes")[0].premise == ("n0>=37",)
    assert fca.Context.from_table(frame, {"n0": "cuts:50"}).findings("y=yes")[0].premise == (
        "n0>=50",
    )
    late = (pl.col("day") >= pl.date(2021, 7, 1)) ^ pl.Series(random.random(3000) < 0.1)
    assert fca.Context.from_table(frame.with_columns(y=late)).findings("y=yes")[0].premise == (
        "day>=2021-07-01",
    )


def test_columns_that_restate_are_named_once():
    random, frame = noise(0)
    frame = frame.with_columns(
        score=pl.col("n0") + 30 * pl.col("flag") + random.normal(0, 9, len(frame))
    )
    passed = pl.col("score") >= 60
    frame = frame.with_columns(
        passed=passed, result=pl.when(passed).then(pl.lit("P")).otherwise(pl.lit("F"))
    )
    found = fca.Context.from_table(frame).findings("passed")
    assert found.notes[0] == "Set aside, as merely restating the target: 'score', 'result'."
    assert all("n0" in name or "flag" in name for each in found for name in each.premise)
    found = fca.Context.from_table(frame.with_columns(twice=2 * pl.col("n0"))).findings()
    assert [note.partition(": ")[2] for note in found.notes] == [
        "'n0', 'twice'.",
        "'passed', 'result'.",
    ]
    assert not any("twice" in str(each) or "result" in str(each) for each in found)


def test_products_that_go_together_beat_the_best_sellers():
    random, baskets = np.random.default_rng(0), []
    for _ in range(5000):
        basket = [f"item {n}" for n in range(60) if random.random() < 0.6 / (n + 1)]
        baskets.append(
            basket
            + [each for each in ("pasta", "sauce") if random.random() < 0.8]
            * (random.random() < 0.06)
        )
    (finding,) = fca.Context.from_baskets(baskets).findings()
    assert {*finding.premise, *finding.conclusion} == {"pasta", "sauce"}
    assert "↔" in str(finding)


def test_without_a_target_an_interaction_is_found_and_a_scale_is_not():
    random, frame = noise(0)
    frame = frame.with_columns(
        other=random.random(len(frame)) < 0.5, flag=random.random(len(frame)) < 0.5
    )
    frame = frame.with_columns(
        odd=(pl.col("flag") ^ pl.col("other")) ^ pl.Series(random.random(len(frame)) < 0.1)
    )
    (finding,) = fca.Context.from_table(frame, {"n0": "ordinal:20,50,80"}).findings()
    assert {name.partition("=")[0] for name in finding.premise + finding.conclusion} == {
        "flag",
        "other",
        "odd",
    }


@pytest.mark.parametrize("job", [fca.Context.findings, fca.Context.suspects])
def test_premises_that_are_too_many_are_left_out_whole(monkeypatch, job):
    ctx, reached = fca.read(PENGUINS), set()
    monkeypatch.setattr("fcakit.algorithms.productive.EFFORT_A_ROW", 0)
    monkeypatch.setattr("fcakit.algorithms.productive.TURN", 100)
    for effort in np.geomspace(10, 1e6, 30):
        monkeypatch.setattr("fcakit.algorithms.productive.EFFORT", effort)
        found = job(ctx, threads=1)
        assert list(found) == list(job(ctx, threads=3))
        size = 3 if found.complete else int(found.notes[-1].split()[4])
        assert all(len(each.premise) <= size for each in found)
        reached.add(size)
    assert {1, 3} <= reached


def test_a_search_that_is_cut_short_says_so(monkeypatch, stop_after):
    ctx = fca.read(PENGUINS)
    whole = ctx.findings("species", threads=1)
    assert whole == ctx.findings("species", threads=3)
    partials = []
    for checks in range(0, 60, 2):
        try:
            ctx.findings("species", threads=1, **stop_after(checks))
        except fca.TimeLimitError as error:
            partials.append(error.partial)
    assert any(partials)
    assert all(not each.complete and list(each) == list(whole[: len(each)]) for each in partials)
    monkeypatch.setattr("fcakit.algorithms.groups.EFFORT", 0)
    monkeypatch.setattr("fcakit.algorithms.groups.EFFORT_A_ROW", 20)
    narrowed = ctx.findings("species")
    assert (narrowed.complete, "most promising" in narrowed.notes[-1]) == (False, True)


@pytest.mark.parametrize("ending", ["json", "parquet", "csv", "xlsx"])
@pytest.mark.parametrize("target", [None, "species", "body_mass_g"])
def test_findings_load_and_apply_to_new_rows(tmp_path, ending, target):
    found, frame = fca.read(PENGUINS).findings(target), pl.read_csv(PENGUINS, null_values="NA")
    found.save(tmp_path / f"found.{ending}")
    loaded = fca.load(tmp_path / f"found.{ending}")
    assert list(map(str, loaded)) == list(map(str, found))
    unlabelled = frame.drop(target or [])
    assert loaded.matches(unlabelled).sum(axis=0).tolist() == [
        each.covered + each.missing for each in found
    ]


def test_questions_take_any_condition(fcakit):
    ctx, frame = fca.read(PENGUINS), pl.read_csv(PENGUINS, null_values="NA")
    mass = pl.col("body_mass_g")
    for name, test in {
        "body_mass_g>5000": mass > 5000,
        "3000<=body_mass_g<3333": mass.is_between(3000, 3332),
        "sex != male": pl.col("sex") != "male",
    }.items():
        assert len(ctx.extent(name)) == len(frame.filter(test))
    assert ctx.check("body_mass_g>=5000", "species=Gentoo").proof
    assert "island=Biscoe" in fcakit("follows", PENGUINS, "body_mass_g>=5000").out
    for slip in ("sex=mael", "sex>male", "body_mass_g>heavy"):
        with pytest.raises(fca.InputError, match="cannot be compared"):
            ctx.extent(slip)
    content = json.loads(fcakit("findings", PENGUINS, "--target", "sex", "--format", "json").out)
    assert (content["complete"], len(content["findings"])) == (True, len(ctx.findings("sex")))


@needs_shared
def test_adult():
    ctx = adult()
    found = ctx.findings("income=>50K")
    rows = found.matches(ctx).astype(int)
    shared = rows.T @ rows
    joint = np.add.outer(shared.diagonal(), shared.diagonal()) - shared
    assert (len(found), found.complete) == (10, True)
    assert np.triu(shared / joint, 1).max() <= 0.6
    assert "'education', 'education_num'" in ctx.findings().notes[0]
