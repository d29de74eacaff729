"""Every public operation, through Python and through the command, on several shapes of input."""

import itertools
import statistics
import sys
import threading
from typing import NamedTuple

import inputs
import numpy as np
import polars as pl
import psutil
from harness import COMMAND, process, table, target, timed

import fcakit as fca


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{1e3 * self.seconds:,.0f} ({self.megabytes:,.0f})"


def _measured(work) -> Cost | str:
    """The time once compiled, and how far the process grew."""
    me, peaks, done = psutil.Process(), [], threading.Event()

    def follow():
        while not done.wait(0.01):
            peaks.append(me.memory_info().rss)

    before, follower = me.memory_info().rss, threading.Thread(target=follow)
    follower.start()
    try:
        seconds = timed(work, 3)
    except fca.InputError:
        return "refused"
    finally:
        done.set()
        follower.join()
    return Cost(seconds, (max([before, *peaks]) - before) / 1e6)


def _other_files(matrix, raw, folder):
    """Writes the formats that fcakit only reads, and yields each with its path and input format."""
    rows, width = matrix.shape
    pairs = pl.DataFrame(np.argwhere(matrix), ["object", "attribute"], orient="row")
    pairs.write_csv(folder / "pairs.csv")
    baskets = pairs.group_by("object").agg(pl.format("item {}", "attribute").str.join(","))
    baskets[:, 1:].write_csv(folder / "baskets.csv", include_header=False, quote_style="never")
    raw.write_csv(folder / "table.csv")
    raw.write_parquet(folder / "table.parquet")
    raw.head(10_000).write_excel(folder / "table.xlsx")
    columns = "".join(f"@attribute {name} numeric\n" for name in raw.columns)
    data = raw.write_csv(include_header=False)
    (folder / "table.arff").write_text(f"@relation r\n{columns}@data\n{data}")
    head = ["[Lattice]", rows, width, "[Objects]", *range(rows), "[Attributes]", *range(width)]
    cells = pl.DataFrame(matrix.view(np.uint8), orient="row")
    crosses = cells.write_csv(include_header=False, separator=" ")
    (folder / "context.slf").write_text("\n".join(map(str, [*head, "[Relation]", crosses])))
    yield ".slf", folder / "context.slf", None
    yield "pairs", folder / "pairs.csv", "pairs"
    yield "baskets", folder / "baskets.csv", "baskets"
    for ending in ("csv", "parquet", "arff"):
        yield f"a raw .{ending}", folder / f"table.{ending}", None
    yield "10,000 rows of .xlsx", folder / "table.xlsx", None


def _explore(ctx):
    """Twenty questions about the first sixteen attributes, each one accepted."""
    exploration = fca.Exploration(ctx.subcontext(attributes=ctx.attributes[:16]))
    for _ in range(20):
        if exploration.question is not None:
            exploration.accept()


def _operations(matrix, least, folder):
    ctx = fca.Context(matrix)
    lattice, basis = ctx.lattice(min_count=least), ctx.implications(min_count=least)
    rules = ctx.rules(min_count=least, min_confidence=0.5)
    premise = lattice[len(lattice) // 2].intent
    raw = pl.DataFrame(matrix[:, :24].reshape(len(matrix), -1, 2) @ [2.5, 1.0], orient="row")
    yield "Context from an array", lambda: fca.Context(matrix)
    yield "from_table", lambda: fca.Context.from_table(raw)
    for ending in ("dat", "cxt", "csv", "json", "cex"):
        path = folder / f"context.{ending}"
        yield f"write .{ending}", lambda path=path: ctx.save(path)
        yield f"read .{ending}", lambda path=path: fca.read(path)
    for name, path, format in _other_files(matrix, raw, folder):
        yield f"read {name}", lambda path=path, format=format: fca.read(path, format)
    yield "clarify", ctx.clarify
    yield "reduce", ctx.reduce
    yield "estimate", lambda: ctx.estimate(min_count=least)
    yield "stream concepts", lambda: sum(1 for _ in ctx.iter_concepts(min_count=least))
    yield "explore", lambda: _explore(ctx)
    yield "count_concepts", lambda: ctx.count_concepts(min_count=least)
    yield "lattice", lambda: ctx.lattice(min_count=least)
    yield "lattice and stability", lambda: ctx.lattice(min_count=least).stability_bounds()
    yield "keys", lattice.keys
    yield "most_stable(20)", lambda: ctx.most_stable(20)
    yield "implications", lambda: ctx.implications(min_count=least)
    yield "short premises", basis.short
    yield "rules", lambda: ctx.rules(min_count=least, min_confidence=0.5)
    yield "iterate 10,000 concepts", lambda: list(itertools.islice(lattice, 10_000))
    yield "iterate 10,000 rules", lambda: list(itertools.islice(rules, 10_000))
    yield "rules to Polars", rules.to_polars
    yield "rules to pandas", rules.to_pandas
    for ending in ("csv", "json", "parquet", "txt"):
        yield f"rules to .{ending}", lambda ending=ending: rules.save(folder / f"rules.{ending}")
    yield "10,000 rules to .xlsx", lambda: rules[:10_000].save(folder / "rules.xlsx")
    yield "load rules from .json", lambda: fca.load(folder / "rules.json")
    yield "check with proof", lambda: ctx.check(premise, ctx.closure(premise)).proof
    yield "leads_to", lambda: ctx.leads_to(ctx.attributes[0], min_count=least, max_premise=3)
    yield "violations", lambda: basis.violations(ctx)
    yield "draw", lambda: ctx.draw(folder / "diagram.svg")
    yield "report", lambda: fca.report(ctx, folder / "report.html")
    yield "(concepts, implications, rules)", f"{len(lattice):,}, {len(basis):,}, {len(rules):,}"


def _commands(file, least, folder, attribute="0"):
    mined = [file, "--min-count", least, "-o"]
    return {
        "info": ["info", file],
        "implications": ["implications", *mined, folder / "basis.json"],
        "rules": ["rules", *mined, folder / "out.csv", "--min-confidence", 0.5],
        "concepts --count": ["concepts", *mined, folder / "out.txt", "--count"],
        "concepts --stability": ["concepts", *mined, folder / "out.csv", "--stability"],
        "concepts --top 20": ["concepts", file, "--top", 20],
        "check": ["check", file, "--if", attribute, "--then", attribute],
        "follows": ["follows", file, attribute],
        "leads-to": ["leads-to", file, attribute, "--min-count", least, "--max-premise", 3],
        "validate": ["validate", folder / "basis.json", file],
        "convert": ["convert", file, folder / "converted.json"],
        "draw": ["draw", file, "-o", folder / "out.svg"],
        "report": ["report", file, "-o", folder / "out.html"],
    }


def doors(setting):
    shapes, calls, commands = inputs.shapes(setting.seed), {}, {}
    for shape, (matrix, least) in shapes.items():
        for name, work in _operations(matrix, least, setting.scratch):
            calls.setdefault(name, {})[shape] = _measured(work) if callable(work) else work
            print(shape, name, calls[name][shape], file=sys.stderr)
        file = setting.scratch / "context.dat"
        for name, words in _commands(file, least, setting.scratch).items():
            commands.setdefault(name, {})[shape] = Cost(*process(COMMAND, *words)[:2])
            print(shape, name, commands[name][shape], file=sys.stderr)
    growth = _costs("Python: milliseconds (MB of growth)", calls, list(shapes))
    target("a call's worst growth in time", max(row[-1] or 0 for row in growth), most=10)
    growth = _costs("The command: milliseconds (peak MB)", commands, list(shapes))
    target("a command's worst growth in time", max(row[-1] for row in growth), most=10)
    peaks = (each["tall"].megabytes / each["tenth"].megabytes for each in commands.values())
    target("a command's worst growth in memory", max(peaks), most=10)


def _costs(title, costs, shapes):
    def row(name, cells):
        is_timed = isinstance(cells["tall"], Cost)
        growth = cells["tall"].seconds / cells["tenth"].seconds if is_timed else ""
        return name, *map(str, cells.values()), growth

    return table(
        title, ["Operation", *shapes, "tall / tenth"], itertools.starmap(row, costs.items())
    )


def _features(file, folder, aim, least):
    """For each, the call from a context and the command from a file to a file."""
    ctx, saved = fca.read(file), folder / "found.json"
    found, frame = ctx.findings(aim), ctx if ctx.scaling is None else pl.read_csv(file)
    found.save(saved)
    few, known = {"min_count": least}, ctx.scaling and "scales"
    counted = ["implications", "--min-count", least]
    yield "read", lambda: fca.read(file), ["info"]
    yield "findings of a target", lambda: ctx.findings(aim), ["findings", "--target", aim]
    yield "findings", ctx.findings, ["findings"]
    yield "suspects", ctx.suspects, ["suspects"]
    yield "evaluate", lambda: found.evaluate(frame), ["validate", saved]
    yield "the ten best rules", lambda: ctx.rules(top=10), ["rules", "--top", 10]
    search = ["rules", "--concludes", aim, "--min-count", least]
    yield "rules that conclude", lambda: ctx.rules(concludes=aim, **few), search
    yield (
        "premises",
        lambda: ctx.implications(method="premises", **few),
        [*counted, "--method", "premises"],
    )
    yield (
        "direct basis",
        lambda: ctx.implications(basis="direct", **few),
        [*counted, "--basis", "direct"],
    )
    if known:
        yield (
            "relative basis",
            lambda: ctx.implications(background=known, **few),
            [*counted, "--background", known],
        )
    page = folder / "page.html"
    yield (
        "report",
        lambda: fca.report(ctx, page, target=aim),
        ["report", "--target", aim, "-o", page],
    )


def features(setting):
    random, folder, cells = np.random.default_rng(setting.seed), setting.scratch, {}
    shapes = {"300 × 8": (300, 8), "300,000 × 15": (300_000, 15), "3,000 × 100": (3000, 100)}
    for place, size in enumerate(shapes.values()):
        inputs.people(random, *size).write_csv(folder / f"{place}.csv")
    jobs = [
        (folder / f"{place}.csv", "buys", rows // 20)
        for place, (rows, _) in enumerate(shapes.values())
    ]
    jobs.append(
        (inputs.write(inputs.baskets(random, 50_000, 2000, 6), folder / "baskets.dat"), "3", 50)
    )
    for file, aim, least in jobs:
        for name, call, words in _features(file, folder, aim, least):
            head = 2 if words[0] == "validate" else 1
            output = [] if "-o" in words else ["-o", folder / "out.json"]
            seconds = timed(call, 3)
            whole = process(COMMAND, *words[:head], file, *words[head:], *output)[0]
            cells.setdefault(name, {})[file] = f"{seconds:.2g} / {whole:.2g}"
            print(file.name, name, cells[name][file], file=sys.stderr)
    rows = ((name, *(each.get(file, "") for file, *_ in jobs)) for name, each in cells.items())
    table("Seconds in Python / as a command", ["Feature", *shapes, "50,000 baskets"], rows)


def start(setting):
    file = inputs.write(
        inputs.survey(np.random.default_rng(setting.seed), 100, 6, 3), setting.scratch / "small.dat"
    )

    def row(number, name, words):
        empty_cache = {"FCAKIT_CACHE_DIR": str(setting.scratch / f"cache-{number}")}
        first, *later = (process(COMMAND, *words, environment=empty_cache)[0] for _ in range(6))
        return name, first, statistics.median(later)

    commands = enumerate(_commands(file, 1, setting.scratch).items())
    rows = table(
        "Seconds from start to end on a small file",
        ["Command", "First run", "Later"],
        (row(number, *each) for number, each in commands),
    )
    bare, loading = (
        statistics.median(process(sys.executable, "-c", code)[0] for _ in range(5))
        for code in ("import numba; numba.njit(lambda x: x + 1)(1)", "import numpy, polars")
    )
    runs = {name: times for name, *times in rows}
    target("the first basis over a bare Numba call", runs["implications"][0] / bare, most=6)
    target("the first report over a bare Numba call", runs["report"][0] / bare, most=14)
    target("a later basis over loading NumPy and Polars", runs["implications"][1] / loading, most=2)
