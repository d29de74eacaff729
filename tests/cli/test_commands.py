import csv
import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import CAFE, COMMAND, WATER, terminal

import fcakit as fca


@pytest.mark.parametrize(
    ("words", "key", "length"),
    [
        (["implications"], "implications", 10),
        (
            [
                "implications",
                "--min-count",
                2,
                "--max-premise",
                2,
                "--short",
                "--method",
                "levelwise",
            ],
            "implications",
            3,
        ),
        (["rules"], "rules", 32),
        (["rules", "--basis", "tree", "--exact", "--sort", "lift", "--short"], "rules", 28),
        (["rules", "--min-confidence", 1], "rules", 10),
        (["rules", "--concludes", "can move", "--min-count", 3], "rules", 3),
        (["concepts", "--stability", "--extent"], "concepts", 19),
        (["concepts", "--top", 4], "concepts", 4),
        (["leads-to", "has limbs"], "implications", 2),
    ],
)
def test_results_in_every_format(fcakit, words, key, length):
    command = [words[0], WATER, *words[1:]]
    content = json.loads(fcakit(*command, "--format", "json").out)
    assert (content["complete"], len(content[key])) == (True, length)
    assert len(list(csv.DictReader(io.StringIO(fcakit(*command, "--format", "csv").out)))) == length
    assert len(fcakit(*command).out.splitlines()) == length + 1
    assert fcakit(*command, "-o", "out.json")[:2] == (0, "")
    assert json.loads(Path("out.json").read_text()) == content


def test_info_count_check_and_follows(fcakit):
    info = json.loads(fcakit("info", WATER, "--estimate", "--format", "json").out)
    assert (info["objects"], info["attributes"], info["crosses"], info["estimate"]["concepts"]) == (
        8,
        9,
        34,
        19,
    )
    assert "price<3, price>=3" in fcakit("info", CAFE, "--scale", "price=cuts:3").out
    assert fcakit("concepts", WATER, "--count").out == "19\n"
    answer = json.loads(
        fcakit("check", WATER, "--if", "has limbs", "--then", "can move", "--format", "json").out
    )
    assert (answer["holds"], [step["conclusion"] for step in answer["proof"]]) == (
        True,
        [["needs water"], ["can move"]],
    )
    assert "'leech'" in fcakit("check", WATER, "--if", "can move", "--then", "has limbs").out
    assert "can move" in fcakit("follows", WATER, "has limbs").out


def test_a_filtered_tree_says_that_it_is_incomplete(fcakit):
    ended = fcakit("rules", WATER, "--basis", "tree", "--min-confidence", 0.6, "--format", "json")
    assert not json.loads(ended.out)["complete"]
    assert "does not determine" in ended.err


def test_validate_suits_a_pipeline(fcakit):
    fcakit("implications", CAFE, "--min-count", 20, "-o", "basis.json")
    assert fcakit("validate", "basis.json", CAFE).status == 0
    Path("new.csv").write_text(
        CAFE.read_text().splitlines()[0] + "\nB1,latte,large,no,no,morning,4.40\n"
    )
    ended = fcakit("validate", "basis.json", "new.csv", "--format", "json")
    assert ended.status == 1
    assert json.loads(ended.out)["violations"][0]["objects"] == ["B1"]
    assert fcakit("validate", "basis.json", WATER).status == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["info", "absent.cxt"], "absent.cxt: No such file"),
        (["info", "."], "directory"),
        (["implications", WATER, "--min-support", 5], "--min-count"),
        (["implications", WATER, "-o", "no/such/out.csv"], "folder"),
        (["implications", WATER, "-o", "out.doc"], "--format"),
        (["implications", "own.csv", "-o", "own.csv"], "would be lost"),
        (["check", WATER, "--then", "can mov"], "Did you mean 'can move'"),
        (["info", CAFE, "--scale", "price=fancy"], "not a scale"),
        (["convert", WATER, "out.dat"], "--drop-names"),
        (["draw", WATER, "-o", "out.bmp"], ".svg"),
    ],
)
def test_bad_input_exits_2_with_one_message(fcakit, words, message):
    shutil.copy(CAFE, "own.csv")
    ended = fcakit(*words)
    assert (ended.status, ended.out, len(ended.err.splitlines())) == (2, "", 1)
    assert message in ended.err
    assert os.listdir() == ["own.csv"]


def test_convert(fcakit):
    fcakit("convert", WATER, "out.cex")
    assert fca.read("out.cex") == fca.read(WATER)
    fcakit("convert", WATER, "out.dat", "--drop-names")
    assert fca.read("out.dat").attributes == fca.read(WATER).attributes


def test_standard_input_and_a_closed_pipe(endless):
    assert (
        subprocess.check_output([COMMAND, "concepts", "-", "--count"], input=WATER.read_bytes())
        == b"19\n"
    )
    ended = subprocess.run(
        f"{COMMAND} concepts {endless} --min-count 170 | head -1",
        shell=True,
        capture_output=True,
        text=True,
        check=True,
    )
    assert (ended.stdout.split(), ended.stderr) == (["count", "support", "intent"], "")


def test_a_terminal_gets_one_screenful():
    shown = terminal("rules", WATER, rows=20).read()
    assert "32 rules; the first" in shown
    assert len(shown.splitlines()) <= 20


def test_a_first_report_is_compiled_beside_and_leaves_no_process(tmp_path):
    words = [COMMAND, "report", CAFE, "--threads", "2", "-o", tmp_path / "page.html"]
    command = psutil.Popen(words, env=os.environ | {"FCAKIT_CACHE_DIR": str(tmp_path / "cache")})
    while not (children := command.children()) and command.poll() is None:
        time.sleep(0.02)
    assert command.wait() == 0
    assert [child.is_running() for child in children] == [False]


def test_a_terminal_is_told_the_way_to_fewer_rules():
    assert "add --top 10" in terminal("rules", CAFE).read()
    assert "add --top 10" not in terminal("rules", CAFE, "--top", 40).read()
    assert "--background scales" in terminal("implications", CAFE).read()
    assert "--background scales" not in terminal("implications", CAFE, "--min-count", 1).read()


def test_exploring_at_a_real_terminal(tmp_path):
    file = tmp_path / "shapes.csv"
    file.write_text(",square,rectangle\ntile,X,X\nblob,,\n")
    session = terminal("explore", file)
    session.expect("rectangle → square")
    for prompt, reply in [
        ("true", "n"),
        ("Name", "door"),
        ("commas", "square, rectangle"),
        ("does not refute", "n"),
        ("Name", "door"),
        ("commas", "rectangle"),
        ("square → rectangle", "q"),
    ]:
        session.expect(prompt)
        session.sendline(reply)
    session.expect("same command")
    session.read()
    assert session.wait() == 3
    session = terminal("explore", file, "-o", tmp_path / "basis.json")
    session.expect("square → rectangle")
    session.sendline("y")
    assert "Finished" in session.read()
    assert list(map(str, fca.load(tmp_path / "basis.json"))) == ["square → rectangle"]


@pytest.mark.parametrize(
    "code",
    [
        "import fcakit",
        "from fcakit.cli.app import app; app(['rules', '--help'], standalone_mode=False)",
    ],
)
def test_starting_loads_no_heavy_library(code):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not {"numba", "numpy", "polars"} & set(loaded.split())


def test_compiling_is_announced_and_done_once(tmp_path):
    def count():
        return subprocess.run(
            [COMMAND, "concepts", WATER, "--count"],
            env=os.environ | {"FCAKIT_CACHE_DIR": str(tmp_path)},
            capture_output=True,
            text=True,
            check=True,
        )

    assert "compiling" in count().stderr
    assert count().stderr == ""
    one, two, three, *_ = sorted(tmp_path.iterdir())
    whole = one.read_bytes()
    one.write_bytes(whole[:100])
    two.write_bytes(whole)  # whole, but another kernel's
    three.chmod(0o666)
    mended = count()
    assert (mended.stdout, "compiling" in mended.stderr) == ("19\n", True)
    assert (len(one.read_bytes()), three.stat().st_mode & 0o22) == (len(whole), 0)
    assert two.read_bytes() != whole
    assert count().stderr == ""


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_job_runs_without_a_safe_folder(tmp_path, monkeypatch, is_shared):
    from fcakit.kernels import machine_code, setlists
    from fcakit.kernels.compilation import kernel

    (tmp_path / "file").touch()
    tmp_path.chmod(0o777)
    monkeypatch.setenv("FCAKIT_CACHE_DIR", str(tmp_path if is_shared else tmp_path / "file" / "no"))
    counts = np.zeros(2, np.int64)
    kernel(setlists.tally.__wrapped__)(np.array([1, 1]), counts)
    assert counts.tolist() == [0, 2]
    assert not list(machine_code.folder().glob("*.o"))


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["implications"], {"numba"}),
        (["info"], {"numba", "llvmlite"}),
        (["convert", "out.json"], {"numba", "llvmlite"}),
    ],
)
def test_a_warm_command_loads_no_compiler(tmp_path, words, unwanted):
    command = [sys.executable, "-X", "importtime", COMMAND, words[0], CAFE, *words[1:]]
    *_, warm = (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert not unwanted & set(warm.stderr.split())
