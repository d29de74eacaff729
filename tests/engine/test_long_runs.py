import errno
import functools
import itertools
import json
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from distributed import Client
from naive import Naive, numbers, random_matrix
from support import COMMAND, terminal

import fcakit as fca
from fcakit.algorithms.ledger import WalkLedger
from fcakit.algorithms.walker import Walker
from fcakit.engine import run as running


@pytest.fixture
def ticking(monkeypatch):
    """A clock that moves only with the walk's turns, whatever the machine's speed."""
    turns, run = [], Walker.run
    monkeypatch.setattr("fcakit.engine.clock.now", lambda: 0.4 * len(turns))
    monkeypatch.setattr(
        Walker, "run", lambda *call, **named: turns.append(1) or run(*call, **named)
    )


@pytest.fixture(scope="module")
def medium():
    """A context whose basis takes about a second."""
    return fca.Context(np.random.default_rng(1).random((150, 33)) < 0.62)


@pytest.mark.usefixtures("short_turns")
@pytest.mark.parametrize("method", ["auto", "levelwise", "next-closure"])
def test_what_a_stopped_run_carries_is_in_the_basis(stop_after, method):
    carried = 0
    for seed in range(60):
        matrix = random_matrix(seed, 16, 10)
        try:
            found = fca.Context(matrix).implications(
                method=method, threads=3, **stop_after(seed % 12)
            )
        except fca.TimeLimitError as error:
            found = error.partial
            assert not found.complete
            carried += len(found)
        assert {
            numbers(each.premise): numbers(each.premise + each.conclusion) for each in found
        }.items() <= Naive(matrix).basis().items()
    assert carried


@pytest.mark.parametrize("job", ["concepts", "lattice", "rules", "implications", "count_concepts"])
def test_a_time_limit_stops_every_job(endless, job, ticking):
    ctx = fca.read(endless)
    with pytest.raises(fca.TimeLimitError) as stopped:
        getattr(ctx, job)(time_limit=1, threads=1)
    partial = stopped.value.partial
    assert partial > 1000 if job == "count_concepts" else not partial.complete
    if job in ("concepts", "lattice"):
        assert all(
            ctx.concept(attributes=each.intent) == each for each in partial[:: len(partial) // 20]
        )


@pytest.mark.usefixtures("ticking")
def test_the_command_marks_a_stopped_run(fcakit, endless):
    limits = ("--time-limit", 1, "--threads", 1)
    ended = fcakit("implications", endless, *limits, "--format", "json")
    assert (ended.status, json.loads(ended.out)["complete"]) == (3, False)
    ended = fcakit("implications", endless, *limits, "--format", "csv")
    assert ended.out.splitlines()[0].endswith(",complete")
    assert re.fullmatch(
        r"INCOMPLETE: at least \d{4,}\n", fcakit("concepts", endless, "--count", *limits).out
    )


def test_a_lattice_that_will_not_fit_suggests_a_threshold(endless):
    words = [
        COMMAND,
        "concepts",
        endless,
        "--max-memory",
        "500MB",
        "-o",
        os.devnull,
        "--format",
        "csv",
    ]
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    assert ended.returncode == 3
    assert "--min-support" in ended.stderr


def test_input_past_the_limits_is_refused_under_a_cap(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (tmp_path / "wide.dat").write_text("".join(f"{number}\n" for number in range(200_000)))
    for words in (["implications", "wide.dat"], ["convert", "wide.dat", "wide.cxt"]):
        ended = subprocess.run(
            [COMMAND, *words],
            cwd=tmp_path,
            preexec_fn=cap,
            capture_output=True,
            text=True,
            check=False,
        )
        assert ended.returncode == 2
        assert "16,384" in ended.stderr or "too many" in ended.stderr


def test_progress_shows_and_ctrl_c_answers_in_the_command(endless):
    session = terminal("concepts", endless, "--count")
    session.expect(r"Searching.*\d+%")
    session.sendintr()
    assert "Traceback" not in session.read()
    assert session.wait() == 130


def test_ctrl_c_in_python_leaves_no_thread_behind(endless):
    def searching():  # the helpers of short steps stay, idle
        return [each for each in threading.enumerate() if not each.name.startswith("helper")]

    ctx, threads = fca.read(endless), len(searching())
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ctx.implications(threads=2)
    timer.join()
    assert len(searching()) <= threads


@pytest.mark.usefixtures("short_turns")
@pytest.mark.parametrize("is_sliced", [False, True])
def test_a_run_stopped_again_and_again_ends_as_a_straight_one(
    request, stop_after, tmp_path, is_sliced
):
    if is_sliced:
        request.getfixturevalue("narrow_slices")
    stops = 0
    for seed in range(12):
        ctx = fca.Context(np.random.default_rng(seed).random((14, 9)) < 0.55)
        for job in (ctx.implications, ctx.count_concepts):
            job = functools.partial(job, min_count=int(is_sliced))
            straight, path = job(), tmp_path / f"{seed}{job.func.__name__}"
            # Helper threads may finish so small a job unchecked, so one thread starts it.
            for threads in itertools.cycle((1, 1, 2, 3)):
                try:
                    limit = stop_after(3 + 9 * is_sliced)
                    found = job(threads=threads, checkpoint=path, checkpoint_every=0, **limit)
                    break
                except fca.TimeLimitError:
                    stops += 1
            assert found == straight == job(checkpoint=path)
    assert stops > 24


def test_the_same_command_goes_on_after_kill_9(medium, tmp_path):
    medium.save(tmp_path / "data.dat")
    straight, state = medium.implications(), tmp_path / "state"
    words = [
        COMMAND,
        "implications",
        "data.dat",
        "--checkpoint",
        state,
        "--checkpoint-every",
        "0.02",
        "-o",
        "out.parquet",
        "--threads",
    ]
    for threads in ("1", "3"):
        size = state.stat().st_size if state.exists() else 10_000
        child = subprocess.Popen([*words, threads], cwd=tmp_path)
        while child.poll() is None and not (state.exists() and state.stat().st_size > size):
            time.sleep(0.005)
        child.kill()
        assert child.wait() == -signal.SIGKILL
    subprocess.run([*words, "2"], cwd=tmp_path, check=True)
    assert fca.load(tmp_path / "out.parquet").to_polars().equals(straight.to_polars())


def test_a_checkpoint_is_refused_for_anything_else(water, tmp_path):
    path = tmp_path / "state"
    water.implications(checkpoint=path)
    saved = path.read_bytes()
    assert all(array.dtype != object for array in np.load(path, allow_pickle=False).values())
    for attempt, reason in [
        (water.transpose().implications, "other data"),
        (water.count_concepts, "other options"),
        (
            lambda checkpoint: water.implications(min_count=2, checkpoint=checkpoint),
            "other options",
        ),
    ]:
        with pytest.raises(fca.InputError, match=reason):
            attempt(checkpoint=path)
    assert path.read_bytes() == saved
    for damaged in (
        saved[:-40],
        saved.replace(b'"concepts": 1', b'"concepts": 2'),
        b"",
        b"my notes",
    ):
        path.write_bytes(damaged)
        with pytest.raises(fca.InputError, match="damaged"):
            water.implications(checkpoint=path)


@pytest.mark.usefixtures("ticking")
def test_a_full_disk_leaves_the_last_checkpoint(monkeypatch, endless, tmp_path):
    ctx, path = fca.read(endless), tmp_path / "state"
    with pytest.raises(fca.TimeLimitError):
        ctx.count_concepts(checkpoint=path, time_limit=0.05)
    saved = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="No space"), pytest.raises(fca.TimeLimitError):
        ctx.count_concepts(checkpoint=path, checkpoint_every=0, time_limit=0.05)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [saved]


def test_a_cluster_gives_the_same_result_though_a_worker_dies(monkeypatch, medium, fcakit):
    monkeypatch.setattr(running, "LONGEST_TURN", 400_000)
    basis = medium.implications()
    count = medium.count_concepts()
    concepts = medium.concepts(min_count=15)
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert medium.count_concepts(executor=client) == count
        assert medium.concepts(min_count=15, executor=client)._intents() == concepts._intents()
        deep = fca.Context(~np.eye(22, dtype=bool))  # deeper than a new worker has room for
        assert deep.count_concepts(executor=client, time_limit=60) == 2**22
        medium.save("data.dat")
        assert (
            fcakit("concepts", "data.dat", "--count", "--scheduler", client.scheduler.address).out
            == f"{count}\n"
        )
        victims, absorb = list(client.run(os.getpid).values())[:1], WalkLedger.absorb

        def absorb_and_kill(search, *outcome):
            absorb(search, *outcome)
            if victims and search.concepts > count // 4:
                os.kill(victims.pop(), signal.SIGKILL)

        monkeypatch.setattr(WalkLedger, "absorb", absorb_and_kill)
        assert medium.implications(executor=client)._sides() == basis._sides()
        assert not victims

        def absorb_and_close(search, *outcome):
            absorb(search, *outcome)
            if client.status == "running":
                client.close()

        monkeypatch.setattr(WalkLedger, "absorb", absorb_and_close)
        with pytest.raises(fca.ClusterError) as lost:
            medium.count_concepts(executor=client)
        assert lost.value.partial < count
        with pytest.raises(fca.InputError, match="an open"):
            medium.count_concepts(executor=client)


def test_a_cluster_that_loses_every_worker_is_an_error(monkeypatch, medium):
    monkeypatch.setattr(running, "LONGEST_TURN", 10_000)
    monkeypatch.setattr("fcakit.engine.cluster.LOST_SECONDS", 0.5)
    with Client(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        absorb = WalkLedger.absorb
        monkeypatch.setattr(
            WalkLedger, "absorb", lambda *call: absorb(*call) or client.cluster.scale(0)
        )
        with pytest.raises(fca.ClusterError, match="no worker") as lost:
            medium.implications(executor=client)
        assert client.status == "running"
    assert not lost.value.partial.complete


def test_a_cluster_without_workers_keeps_the_time_limit(water):
    empty = Client(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with empty, pytest.raises(fca.TimeLimitError):
        water.count_concepts(executor=empty, time_limit=0.2)


def test_estimates(water):
    assert (water.estimate().concepts, water.estimate().exact) == (19, True)
    ctx = fca.Context(~np.eye(36, dtype=bool))
    guess = ctx.estimate(budget_concepts=10_000)
    assert not guess.exact
    assert guess.low <= guess.concepts <= guess.high
    assert 2**33 < guess.concepts < 2**39
    assert ctx.count_concepts(min_count=guess.suggested_min_count) < 20_000


def test_a_thread_that_outlives_the_main_one_gets_its_result():
    script = """import threading, fcakit as fca
ctx = fca.random_context(300, 30, 0.4, seed=0)
def late():
    threading.main_thread().join()
    print(len(ctx.lattice(threads=2)) == wanted)
wanted = len(ctx.lattice(threads=2))
threading.Thread(target=late).start()"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
