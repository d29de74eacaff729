"""Draw the chart of docs/performance.md from that page's tables for the basis."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"

section = (DOCS / "performance.md").read_text("utf-8").split("## The basis")[1].split("\n## ")[0]
rows = [line.split(" | ") for line in re.findall(r"(?m)^\| (\w+ \| \d.*) \|$", section)]
places = range(len(rows))

figure = Figure((7, 5.5), layout="constrained")
axes = figure.subplots()
for column, shift, label, colour in ((4, -0.2, "one", "#9db8d4"), (5, 0.2, "two", "#0b4f8a")):
    speeds = [float(row[column]) for row in rows]
    bars = axes.barh([place + shift for place in places], speeds, 0.4, color=colour, label=label)
    axes.bar_label(bars, fmt="%.3g", padding=2, size=7)
axes.set_yticks(places, [row[0] for row in rows])
axes.set(xlabel="Times as fast as the C++ yardstick", ylim=(len(rows) - 0.4, -0.6))
axes.spines[["top", "right"]].set_visible(False)
axes.legend(title="Threads", frameon=False, loc="upper right")
figure.savefig(DOCS / "images/speed.png", dpi=110)
