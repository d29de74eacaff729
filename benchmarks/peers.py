"""The algorithms beside their peers, on the suite and on inputs made from the seed."""

import fim
import inputs
import numpy as np
from harness import SUITE, agree, baskets_of, mean, pyfim, table, target, timed

import fcakit as fca


def _groups(setting):
    made = inputs.untuned(setting.seed).items()
    if setting.data.exists():
        yield "the suite", [setting.path(name) for name in SUITE]
    yield (
        "untuned inputs",
        [inputs.write(matrix, setting.scratch / f"{name}.dat") for name, matrix in made],
    )


def _as_the_yardstick_reads(path):
    """It takes every number up to the greatest as an attribute."""
    ctx = fca.read(path)
    numbers = list(map(int, ctx.attributes))
    return fca.Context(ctx._table.rows.renamed(np.array(numbers), max(numbers) + 1).to_dense())


def basis(setting):
    def row(path):
        ctx, (found, theirs) = _as_the_yardstick_reads(path), setting.lincbo(path)
        agree(len(ctx.implications()), found, path)
        one, two = (timed(lambda n=n: ctx.implications(threads=n), 7) for n in (1, 2))
        levelwise = timed(lambda: ctx.implications(threads=2, method="levelwise"), 3)
        return (
            path.stem,
            found,
            1e3 * theirs,
            1e3 * two,
            theirs / one,
            theirs / two,
            theirs / levelwise,
        )

    columns = [
        "Context",
        "Implications",
        "lincbo ms",
        "fcakit ms",
        "× 1 thread",
        "× 2 threads",
        "× level-wise",
    ]
    for group, paths in _groups(setting):
        rows = table(f"The basis, {group}", columns, map(row, paths))
        target("the mean on two threads", mean(rows, 5), least=20 if group == "the suite" else 8)
        target("the mean on one thread", mean(rows, 4), least=5)
        target("the worst on two threads", min(each[5] for each in rows), least=3)
        target("the level-wise mean", mean(rows, 6), least=2.5)
        target("the worst level-wise", min(each[6] for each in rows), least=1)


def lattice(setting):
    def row(path):
        ctx, baskets = fca.read(path), baskets_of(path)
        theirs = min(pyfim(baskets) for _ in range(2))
        counted = sum(fim.fpgrowth(baskets, target="c", supp=-1, zmin=0, report="#").values())
        agree(ctx.count_concepts(min_count=1) - 1, counted, path)
        count, whole, stable, rules, tree = map(
            timed,
            (
                lambda: ctx.count_concepts(threads=2),
                lambda: ctx.lattice(threads=2),
                lambda: ctx.lattice(threads=2).log_stability(threads=2),
                lambda: ctx.rules(threads=2, min_confidence=0.5),
                lambda: ctx.rules(threads=2, basis="tree"),
            ),
        )
        return (
            path.stem,
            ctx.count_concepts(),
            1e3 * theirs,
            theirs / count,
            theirs / whole,
            theirs / stable,
            rules / whole,
            tree / whole,
        )

    columns = [
        "Context",
        "Concepts",
        "pyfim ms",
        "× count",
        "× lattice",
        "× with stability",
        "Rules / lattice",
        "Tree / lattice",
    ]
    for group, paths in _groups(setting):
        rows = table(f"Concepts, {group}", columns, map(row, paths))
        target("the mean for counting", mean(rows, 3), least=4)
        target("the worst for counting", min(each[3] for each in rows), least=1)
        target("the mean for the lattice", mean(rows, 4), least=1)
        target("the mean with stability", mean(rows, 5), least=3)
        target("rules over their lattice", mean(rows, 6), most=1.5)
        target("the tree over its lattice", mean(rows, 7), most=1.5)
    ctx, baskets = fca.read(setting.path("mushroom")), baskets_of(setting.path("mushroom"))
    ours = timed(lambda: len(ctx.lattice(min_count=1).keys()))
    target(
        "the speed-up for mushroom's keys",
        min(pyfim(baskets, target="g") for _ in range(2)) / ours,
        least=1,
    )


def methods(setting):
    def row(name):
        ctx, cells = fca.read(setting.path(name)), []
        matrix = ctx.to_numpy().astype("f4")
        for method in ("auto", "levelwise", "next-closure"):
            cells.append(ctx.implications(method=method, threads=1).saturations)
            cells.append(1e3 * timed(lambda m=method: ctx.implications(method=m, threads=1), 1))
        return name, f"{(matrix.T @ matrix == 0).mean():.0%}", *cells, cells[4] / cells[2]

    columns = [
        "Context",
        "Pairs never together",
        "auto",
        "ms",
        "levelwise",
        "ms",
        "next-closure",
        "ms",
        "Saving",
    ]
    names = [
        "spect",
        "vote",
        "magic_ord5",
        "rand_1000x50_20",
        "tictactoe",
        "nursery",
        "zoo",
        "nom10crx",
        "mushroom",
    ]
    table("Saturations and time on one thread", columns, map(row, names))
