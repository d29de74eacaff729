"""A laid-out picture as SVG, PNG or PDF."""

import io
import textwrap
import warnings
from typing import Any

from fcakit.errors import optional
from fcakit.views.picture import FONT, FONT_SIZE, LINE_HEIGHT, Layout, Picture, one_at_a_time

MARGIN, LEAST_WIDTH, KEY_HEIGHT = 12.0, 400.0, 34.0
INK, EDGE, UNKNOWN = "#1f2933", "#8793a1", "#ffffff"
FILLS = {"attributes": "#e1ecf7", "objects": "#ffffff"}
PALETTE = "cividis_r"  # made to read alike with and without colour vision
MOST_PIXELS = 8000


def colour(picture: Picture, shade: float | None) -> str:
    matplotlib, (low, high) = optional("matplotlib", "draw"), picture.shade_range
    if shade is None:
        return UNKNOWN
    return str(
        matplotlib.colors.to_hex(
            matplotlib.colormaps[PALETTE](min((shade - low) / (high - low), 1.0))
        )
    )


@one_at_a_time
def render(picture: Picture, layout: Layout, format: str) -> bytes:
    figure, content = make_figure(picture, layout), io.BytesIO()
    undated = {
        "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
        "pdf": {"CreationDate": None},
    }
    settings = {"svg.fonttype": "none", "svg.hashsalt": "fcakit", "pdf.fonttype": 42}
    with optional("matplotlib", "draw").rc_context(settings), warnings.catch_warnings():
        if format == "svg":  # whose reader brings the fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        dots = min(170, MOST_PIXELS / max(figure.get_size_inches()))
        figure.savefig(
            content, format=format, dpi=dots, metadata=undated.get(format), facecolor="white"
        )
    return content.getvalue()


def make_figure(picture: Picture, layout: Layout) -> Any:
    """Elements get ids such as `node-3` and `edge-0-3`, by which the report finds them."""
    figures, patches, paths = (
        optional(f"matplotlib.{name}", "draw") for name in ("figure", "patches", "path")
    )
    width = max(layout.width, LEAST_WIDTH)
    caption = [
        line
        for text in picture.caption()
        for line in textwrap.wrap(text, int(min(width, 700) / (0.55 * FONT_SIZE)))
    ]
    left, bottom = (layout.width - width) / 2, -MARGIN - len(caption) * LINE_HEIGHT - KEY_HEIGHT
    figure = figures.Figure(((width + 2 * MARGIN) / 72, (layout.height - bottom + 2 * MARGIN) / 72))
    axes = figure.add_axes(
        (0, 0, 1, 1),
        xlim=(left - MARGIN, left + width + MARGIN),
        ylim=(bottom - MARGIN, layout.height + MARGIN),
    )
    axes.set_axis_off()

    def write(x: float, y: float, text: str, **style: Any) -> None:
        axes.text(
            x,
            y,
            text,
            family=[FONT, "sans-serif"],
            size=FONT_SIZE,
            color=INK,
            va="center_baseline",
            parse_math=False,
            usetex=False,
            **style,
        )

    for (upper, lower), points in zip(picture.edges, layout.routes, strict=True):
        path = paths.Path(points, [paths.Path.MOVETO] + [paths.Path.CURVE4] * (len(points) - 1))
        axes.add_artist(
            patches.PathPatch(
                path, fill=False, color=EDGE, linewidth=0.8, zorder=1.5, gid=f"edge-{upper}-{lower}"
            )
        )
    for node, kind, lines, box in layout.labels:
        corner, size = (box.left, box.bottom), (box.right - box.left, box.top - box.bottom)
        axes.add_artist(
            patches.FancyBboxPatch(
                corner,
                *size,
                boxstyle="round,pad=0,rounding_size=3",
                facecolor=FILLS[kind],
                edgecolor="#c3ccd6",
                linewidth=0.5,
                alpha=0.82,  # an edge shows through enough to be followed, but not to cross out text
                zorder=1.8,
                gid=f"label-{node}-{kind}",
            )
        )
        for number, line in enumerate(lines):
            y = box.centre[1] + ((len(lines) - 1) / 2 - number) * LINE_HEIGHT
            write(box.centre[0], y, line, ha="center", gid=f"text-{node}-{kind}-{number}")
    for number, (each, disc) in enumerate(zip(picture.nodes, layout.discs, strict=True)):
        style = {
            "facecolor": colour(picture, each.shade),
            "edgecolor": INK,
            "linestyle": "--" if each.shade is None else "-",
        }
        axes.add_artist(
            patches.Circle(
                disc.centre,
                (disc.right - disc.left) / 2,
                linewidth=0.8,
                zorder=2,
                gid=f"node-{number}",
                **style,
            )
        )
    for number, line in enumerate(caption):
        write(left, -MARGIN - (number + 0.5) * LINE_HEIGHT, line)
    low, high = picture.shade_range
    write(left, bottom + 16, picture.shade_title)
    for step in range(5 * bool(picture.shade_title)):
        shade, x = low + (high - low) * step / 4, left + 90 + 58 * step
        axes.add_artist(
            patches.Circle(
                (x, bottom + 16), 5, facecolor=colour(picture, shade), edgecolor=INK, linewidth=0.6
            )
        )
        write(x + 9, bottom + 16, f"{shade:.3g}" if shade < 100 else f"{shade:,.0f}")
    return figure
