"""A picture as source text for other programs: Graphviz's DOT, and TikZ."""

import re

from fcakit.views.canvas import EDGE, FILLS, colour
from fcakit.views.picture import FONT_SIZE, LINE_HEIGHT, Layout, Picture

_TEX = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\dots{}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "∅": r"$\emptyset$",
    "-": "-{}",  # so that two do not become a dash
    "`": r"\`{}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
}


def dot(picture: Picture) -> str:
    """Graphviz draws plain boxes, so the key to colours and sizes gives way to one for those."""
    key = "In a box, attributes stand over objects. Darker borders are more stable."
    caption = picture.caption(("", ""), key)
    lines = [
        "digraph lattice {",
        f"  label={_quoted(caption)};",
        "  node [shape=box, style=rounded, penwidth=2];",
        "  edge [dir=none];",
    ]
    for number, node in enumerate(picture.nodes):
        rule = ["—"] if node.attributes and node.objects else []
        text = [*node.attributes, *rule, *node.objects]
        looks = [f"label={_quoted(text)}"]
        if node.shade is None:
            looks.append(f'color="{EDGE}", style="rounded,dashed"')
        else:
            looks.append(f'color="{colour(picture, node.shade)}"')
        if not text:
            looks.append("shape=circle, width=0.2")
        lines.append(f"  {number} [{', '.join(looks)}];")
    lines += [f"  {upper} -> {lower};" for upper, lower in picture.edges]
    return "\n".join([*lines, "}", ""])


def tikz(picture: Picture, layout: Layout) -> str:
    lines = [
        rf"\begin{{tikzpicture}}[x=1pt, y=1pt, "
        rf"font=\sffamily\fontsize{{{FONT_SIZE}}}{{{LINE_HEIGHT}}}\selectfont]"
    ]
    for points in layout.routes:
        start, *rest = map(_point, points)
        curves = "".join(
            f" .. controls {rest[at]} and {rest[at + 1]} .. {rest[at + 2]}"
            for at in range(0, len(rest), 3)
        )
        lines.append(rf"\draw[draw={_rgb(EDGE)}] {start}{curves};")
    for node, disc in zip(picture.nodes, layout.discs, strict=True):
        fill, radius = _rgb(colour(picture, node.shade)), (disc.right - disc.left) / 2
        style = f"fill={fill}, dashed" if node.shade is None else f"fill={fill}"
        lines.append(rf"\filldraw[{style}] {_point(disc.centre)} circle ({radius:.1f}pt);")
    for _, kind, texts, box in layout.labels:
        text = r"\\".join(f"{{{escaped_for_latex(each)}}}" for each in texts)
        lines.append(
            rf"\node[align=center, inner sep=2pt, rounded corners=3pt, "
            rf"fill={_rgb(FILLS[kind])}] at {_point(box.centre)} {{{text}}};"
        )
    caption = escaped_for_latex(" ".join(picture.caption()))
    lines.append(
        rf"\node[anchor=north west, text width={max(layout.width, 300):.0f}pt] "
        f"at (0,-10) {{{caption}}};"
    )
    return "\n".join([*lines, r"\end{tikzpicture}", ""])


def _quoted(lines: list[str]) -> str:
    escaped = (re.sub(r'(["\\])', r"\\\1", line).replace("&", "&amp;") for line in lines)
    return '"' + r"\n".join(escaped) + '"'


def escaped_for_latex(text: str) -> str:
    return text.translate(str.maketrans(_TEX))


def _point(point: tuple[float, float]) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})"


def _rgb(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
