"""Limits hold in every phase, and output is whole or an error."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import CAFE, COMMAND, WATER, terminal

import fcakit as fca
from fcakit.engine import machine


def run(*words, limit=None, **options):
    def cap():
        resource.setrlimit(limit[0], (limit[1], limit[1]))

    options = {"stdout": subprocess.PIPE, "preexec_fn": limit and cap, "timeout": 200} | options
    return subprocess.run(
        list(map(str, words)), stderr=subprocess.PIPE, text=True, check=False, **options
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda ctx, **limit: fca.read(CAFE, **limit),
        lambda ctx, **limit: fca.Context.from_table(pl.read_csv(CAFE), **limit),
        lambda ctx, **limit: ctx.save("out.cxt", **limit),
        lambda ctx, **limit: ctx.rules().sort("lift", **limit),
        lambda ctx, **limit: ctx.rules().where(mentions="a", **limit),
        lambda ctx, **limit: ctx.rules().to_pandas(**limit),
        lambda ctx, **limit: ctx.concepts().to_polars(extent=True, **limit),
        lambda ctx, **limit: ctx.concepts().save("out.parquet", extent=True, **limit),
        lambda ctx, **limit: ctx.implications().canonical(**limit),
        lambda ctx, **limit: ctx.draw("out.svg", **limit),
        lambda ctx, **limit: fca.report(ctx, "out.html", **limit),
    ],
)
def test_every_phase_takes_the_limits(water, fcakit, call):
    with pytest.raises(fca.TimeLimitError):
        call(water, time_limit=0)
    with pytest.raises(fca.MemoryLimitError):
        call(water, max_memory="1MB")
    assert not os.listdir()


def test_a_block_keeps_its_limits_in_every_call(water):
    with fca.limits(time_limit=0), pytest.raises(fca.TimeLimitError, match="of 0 s"):
        water.count_concepts(time_limit=100)
    assert water.count_concepts() == 19


@pytest.mark.parametrize("ending", ["csv", "json", "parquet", "xlsx", "txt", None])
def test_wherever_the_limit_falls_the_output_is_marked(fcakit, monkeypatch, stop_after, ending):
    monkeypatch.setattr("fcakit.data.sheet.BATCH", 8)
    monkeypatch.setattr("fcakit.formats.results.EXCEL_BATCH", 8)
    words = ["concepts", WATER, "--stability", "--extent", "--threads", 1, "--time-limit", 1000]
    readers = {"csv": pl.read_csv, "parquet": pl.read_parquet, "xlsx": pl.read_excel}
    partial_rows = []
    for checks in range(100):
        stop_after(checks)
        ended = fcakit(*words, *(["-o", f"{checks}.{ending}"] if ending else ["--format", "csv"]))
        file = Path(f"{checks}.{ending}")
        if ending in readers or not ending:
            frame = readers[ending](file) if ending else pl.read_csv(ended.out.encode())
            is_complete, rows = "complete" not in frame.columns, len(frame)
        elif ending == "json":
            content = json.loads(file.read_text())
            is_complete, rows = content["complete"], len(content["concepts"])
        else:
            is_complete, rows = (
                "INCOMPLETE" not in file.read_text(),
                file.read_text().count("\n") - 1,
            )
        assert ended.status == (0 if is_complete else 3)
        if is_complete:
            break
        partial_rows.append(rows)
    assert rows == 19
    assert max(partial_rows) > 0


def test_planning_that_is_stopped_gives_a_number(stop_after, narrow_slices, water):
    with pytest.raises(fca.TimeLimitError) as stopped:
        water.count_concepts(**stop_after(0))
    assert stopped.value.partial == 2


def test_extents_are_written_within_the_memory_allowed(tmp_path):
    fca.Context(np.random.default_rng(0).random((4000, 16)) < 0.75).save(tmp_path / "data.dat")
    words = [COMMAND, "concepts", tmp_path / "data.dat", "--extent", "-o", tmp_path / "out.parquet"]
    run(*words, "--min-support", 0.9)  # compiling takes memory of its own
    assert run(*words, "--max-memory", "500MB").returncode == 0
    assert pl.read_parquet(tmp_path / "out.parquet")["extent"].list.len().sum() > 20_000_000


def test_nested_control_groups_set_the_defaults(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_memory_limits", machine._memory_limits.__wrapped__)
    new = {
        "cgroup": "0::/job/step",
        "job/memory.max": "1000",
        "job/step/memory.max": "max",
        "job/cpu.max": "250 100",
    }
    old = {
        "cgroup": "4:memory:/job/step\n3:cpu,cpuacct:/job",
        "memory/job/memory.limit_in_bytes": "1000",
        "cpu/cpu.cfs_quota_us": "-1",
        "cpu/cpu.cfs_period_us": "100",
        "cpu/job/cpu.cfs_quota_us": "250",
        "cpu/job/cpu.cfs_period_us": "100",
    }
    for files in (new, old):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        assert (machine.memory(), machine._quota.__wrapped__()) == (1000, 3)


def test_ulimit_gives_a_partial_result(endless, tmp_path):
    ended = run(
        COMMAND,
        "concepts",
        endless,
        "--threads",
        2,
        "-o",
        tmp_path / "out.csv",
        limit=(resource.RLIMIT_DATA, 2 << 30),
    )
    assert (ended.returncode, "ulimit" in ended.stderr) == (3, True)
    assert not pl.read_csv(tmp_path / "out.csv")["complete"][0]


@pytest.mark.parametrize("format", ["table", "csv", "json", "parquet", "excel"])
def test_a_full_disk_is_an_error(tmp_path, format):
    words = [COMMAND, "rules", CAFE, "--format", format]
    assert run(*words, stdout=subprocess.DEVNULL).returncode == 0
    full = {"limit": (resource.RLIMIT_FSIZE, 2000), "env": os.environ | {"PYTHONUNBUFFERED": "1"}}
    with (tmp_path / "piped").open("w") as file:
        attempts = [run(*words, stdout=file, **full), run(*words, "-o", tmp_path / "named", **full)]
    for ended in attempts:
        assert ended.returncode == 2
        assert "too large" in ended.stderr
        assert "Traceback" not in ended.stderr
    assert os.listdir(tmp_path) == ["piped"]


def test_standard_input_is_not_replaced(tmp_path):
    (file := tmp_path / "c.csv").write_bytes(CAFE.read_bytes())
    with file.open() as stream:
        assert run(COMMAND, "implications", "-", "-o", file, stdin=stream).returncode == 2
    assert file.read_bytes() == CAFE.read_bytes()


@pytest.mark.parametrize("words", [["implications"], ["check", "--then", "needs water"]])
def test_a_terminal_without_arrows(words):
    session = terminal(words[0], WATER, *words[1:], PYTHONIOENCODING="cp1252")
    assert "needs water" in session.read()
    assert session.wait() == 0


def test_a_fault_does_not_pass_for_a_broken_rule(fcakit, monkeypatch):
    monkeypatch.setattr(fca.Context, "implications", None)
    assert fcakit("implications", WATER).status == 70


def test_termination_leaves_no_draft(tmp_path):
    code = f"""
import time, fcakit as fca, fcakit.formats.saving
fcakit.formats.saving.WRITERS["csv"] = lambda *_: time.sleep(100)
fca.Implications.parse("a -> b").save({str(tmp_path / "out.csv")!r})"""
    child = subprocess.Popen([sys.executable, "-c", code])
    while child.poll() is None and not os.listdir(tmp_path):
        time.sleep(0.01)
    child.terminate()
    assert (child.wait(), os.listdir(tmp_path)) == (-signal.SIGTERM, [])


def test_pools_of_processes_work_or_name_the_cure():
    code = f"""
import multiprocessing, joblib, fcakit as fca
def count(source):
    return (fca.read(source) if isinstance(source, str) else source).count_concepts()
def pooled(source):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.map(count, [source])[0]
        except fca.FcaError as error:
            return "spawn" in str(error)
path = {str(CAFE)!r}
before, ctx = pooled(path), fca.read(path)
jobs = joblib.Parallel(2)(joblib.delayed(count)(each) for each in (path, ctx))
print(before, pooled(ctx), *jobs, pooled(path))"""
    concepts = str(fca.read(CAFE).count_concepts())
    assert run(sys.executable, "-c", code).stdout.split() == [concepts] * 4 + ["True"]
