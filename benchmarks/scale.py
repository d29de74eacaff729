"""Large, wide and long jobs."""

import time

import numpy as np
import polars as pl
from harness import COMMAND, SUITE, baskets_of, process, pyfim, python, table, target, timed

import fcakit as fca
from fcakit.algorithms.ledger import WalkLedger
from fcakit.algorithms.plan import prepare
from fcakit.algorithms.walker import News, Walk, Walker
from fcakit.engine.run import LONGEST_TURN

WARM = "fca.Context([[1, 0], [0, 1]]).lattice()"


def large(setting):
    seconds, peak, _ = process(
        COMMAND, "implications", setting.path("chess"), "-o", setting.scratch / "chess.csv"
    )
    print(
        f"\nchess: {len(fca.load(setting.scratch / 'chess.csv')):,} implications in {seconds:.1f} s"
    )
    target("its peak in MB", peak, most=500)
    mushroom = f"ctx = fca.read({str(setting.path('mushroom'))!r})"
    target(
        "mushroom's lattice in MB",
        python(f"{WARM}; {mushroom}; ctx.lattice()")[1] - python(f"{WARM}; fca.read")[1],
        most=150,
    )
    crx = fca.read(setting.path("crx_inter10"))

    def growth(percent):
        ctx = crx.subcontext(crx.objects[: len(crx.objects) * percent // 100])
        started = time.perf_counter()
        lattice = ctx.lattice()
        lattice.stability()
        seconds = time.perf_counter() - started
        return (
            f"{percent}%",
            len(lattice),
            len(lattice.covers),
            seconds,
            1e9 * seconds / len(lattice.covers),
        )

    crx.subcontext(crx.objects[:50]).lattice().stability()
    table(
        "Lattice and stability of crx_inter10",
        ["Rows", "Concepts", "Covers", "Seconds", "ns a cover"],
        map(growth, (20, 40, 70, 100)),
    )

    def questions(name):
        ctx, random = fca.read(setting.path(name)), np.random.default_rng(setting.seed)
        premises = [
            ctx.intent(ctx.objects[row])[-4:] for row in random.integers(len(ctx.objects), size=5)
        ]
        premises += [random.choice(ctx.attributes, 4, replace=False) for _ in range(5)]
        proofs = [timed(lambda p=p: ctx.check(p, ctx.closure(p)[:40]).proof, 1) for p in premises]
        return (
            name,
            timed(lambda: ctx.most_stable(20), 1),
            timed(lambda: ctx.most_stable(200), 1),
            max(proofs),
        )

    table(
        "Without the lattice, in seconds",
        ["Context", "Top 20", "Top 200", "Slowest of 10 proofs"],
        map(questions, ("chess", "retail")),
    )


def wide(setting):
    def row(name, min_count):
        path = setting.path(name)
        ctx = fca.read(path)
        ours = timed(lambda: ctx.count_concepts(min_count=min_count))
        theirs = pyfim(baskets_of(path), min_count)
        start = f"fca.read({str(path)!r})"
        peaks = [
            python(f"{start}.{job}(min_count={min_count})")[1]
            for job in ("lattice", "implications", "rules")
        ]
        tenfold = fca.Context.from_baskets(baskets_of(path) * 10)
        longer = timed(lambda: tenfold.count_concepts(min_count=10 * min_count), 1)
        return (
            name,
            min_count,
            ctx.count_concepts(min_count=min_count),
            1e3 * ours,
            theirs / ours,
            *peaks,
            longer / ours,
        )

    columns = [
        "Context",
        "Least count",
        "Concepts",
        "ms",
        "× pyfim",
        "Lattice MB",
        "Basis MB",
        "Rules MB",
        "Time at 10× rows",
    ]
    rows = table(
        "Wide, sparse baskets",
        columns,
        (row(name, count) for name in ("retail", "T10I4D100K") for count in (5, 10)),
    )
    target("the worst speed-up", min(each[4] for each in rows), least=2)
    target("the highest peak in MB", max(max(each[5:8]) for each in rows), most=1000)
    target("the worst growth", max(each[8] for each in rows), most=10)


def files(setting):
    adult = setting.path("retail").parent.parent.parent / "files/tables/adult.data"
    tall = setting.scratch / "adult.csv"
    tall.write_text((adult.read_text().rstrip() + "\n") * 31)

    def dummies():
        frame = pl.read_csv(tall, has_header=False)
        frame.to_dummies([frame.columns[place] for place in (1, 3, 5, 6, 7, 8, 9, 13, 14)])

    ours = timed(lambda: fca.read(tall))
    print(f"\nA million rows are read and scaled in {ours:.2f} s.")
    target("that over Polars' read_csv and to_dummies", ours / timed(dummies), most=3)
    target(
        "reading retail in MB",
        python(f"fca.read({str(setting.path('retail'))!r})")[1] - python("fca.read")[1],
        most=200,
    )
    ctx, theirs = fca.read(setting.path("msweb")), setting.lincbo(setting.path("msweb"))[1]
    basis, random = ctx.implications(), np.random.default_rng(setting.seed)
    sets = [
        [ctx.attributes[each] for each in random.integers(285, size=size)]
        for size in random.integers(1, 6, 100_000)
    ]
    target(
        "closing 100,000 sets over lincbo",
        timed(lambda: basis[:].close_all(sets), 1) / theirs,
        most=1,
    )
    supported = ctx.implications(min_count=1)
    for ending in ("csv", "json"):
        target(
            f"writing {ending} over lincbo",
            timed(lambda e=ending: supported.save(setting.scratch / f"out.{e}")) / theirs,
            most=0.25,
        )


def estimates(setting):
    known = {"crx_inter10": 9_244_883, "magic_inter4": 24_826_721, "chess": 930_851_337}

    def row(name):
        ctx = fca.read(setting.path(name))
        truth = known.get(name) or ctx.count_concepts()
        seconds = timed(ctx.estimate, 1)
        guess = ctx.estimate()
        counting = (
            f"{guess.seconds / timed(ctx.count_concepts, 1):.2f}"
            if name != "chess"
            else f"{guess.seconds:.0f} s"
        )
        return (
            name,
            truth,
            "exact" if guess.exact else f"{guess.concepts / truth - 1:+.0%}",
            "yes" if guess.low <= truth <= guess.high else "no",
            counting,
            seconds,
        )

    columns = ["Context", "Concepts", "Error", "In range", "Time guessed / taken", "Seconds"]
    table("Estimates", columns, map(row, [*SUITE, *known, "retail", "T10I4D100K"]))


def cluster(setting):
    from distributed import Client

    ctx = fca.read(setting.path("chess"))
    ctx.implications(min_support=0.9)

    def row(workers):
        with Client(
            n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as client:
            ctx.implications(min_support=0.6, method="walk", executor=client)
            started = time.perf_counter()
            return (
                workers,
                len(ctx.implications(method="walk", executor=client)),
                time.perf_counter() - started,
            )

    rows = table(
        "The walk for the basis of chess on Dask",
        ["Workers", "Implications", "Seconds"],
        map(row, (1, 2)),
    )
    target("the speed-up", rows[0][2] / rows[1][2], least=1.6)


def flight(setting):
    """Plays rounds of tasks that know only what earlier rounds found, as on so many workers."""
    rows = fca.read(setting.path("chess"))._table.rows
    job = Walk(prepare(rows, 0), "basis")

    def row(width):
        search, seconds, rounds = WalkLedger(rows, job), [], []
        while search.frontier.waiting:
            news, tasks = list(search.found), []
            while search.frontier.waiting and len(tasks) < width:
                tasks.append(search.frontier.take(1 if width > 1 else None))
            walker = Walker(job)
            walker.learn(0, news)
            for task in tasks:
                started = time.perf_counter()
                outcome = walker.run(task, LONGEST_TURN, News(news))
                seconds.append(time.perf_counter() - started)
                search.frontier.settle(task, outcome.leftover)
                search.absorb(task, News(), outcome.found)
                if width > 1 and outcome.found.found is not None:  # the next must not know of it
                    walker = Walker(job)
                    walker.learn(0, news)
            rounds.append(max(seconds[-len(tasks) :]))
        return (
            width,
            len(seconds),
            sum(seconds),
            max(seconds),
            sum(rounds),
            sum(len(batch.counts) for batch in search.found),
        )

    columns = [
        "In flight",
        "Tasks",
        "Total work, s",
        "Longest task, s",
        "Longest chain, s",
        "Implications before minimising",
    ]
    table("Tasks in flight, for the basis of chess", columns, map(row, (1, 64, 1024)))
