"""Export as HTML. Block elements are drawn with CSS backgrounds, since a browser's font leaves gaps between them."""

import html
import itertools

import numpy as np

from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.charsets import CELL_HEIGHT, CELL_WIDTH, QUADRANTS, THIN_BLOCKS, render_masks
from glyphtron.core.art.rasterization import compute_shade_colors
from glyphtron.core.art.shades import Shades

BLOCKS = QUADRANTS.strip() + THIN_BLOCKS
PAGE_STYLE = (
    'pre{font:15px/18px "Cascadia Mono",Consolas,"DejaVu Sans Mono",monospace;font-variant-ligatures:none}\n'
    "span{display:inline-block;width:calc(var(--n,1)*9px);height:18px;vertical-align:top;overflow:hidden}\n"
    ".block{-webkit-text-fill-color:transparent}"
)


def to_html(canvas: Canvas, font: str = "modern", shades: Shades = "auto") -> str:
    colors = [canvas.palette.format_hex(color) for color in range(16)]
    default_foreground, default_background = canvas.default_colors
    rules = [f"body{{color:{colors[default_foreground]};background:{colors[default_background]}}}", PAGE_STYLE]
    rules += (f".f{index}{{color:{color}}}.b{index}{{background-color:{color}}}" for index, color in enumerate(colors))
    rules += (_format_block_rule(block) for block in BLOCKS if ord(block) in canvas.characters)
    is_shade, shade_rgb = compute_shade_colors(canvas, font, shades)
    shade_colors = np.full(is_shade.shape, "", object)
    shade_colors[is_shade] = [rgb.tobytes().hex() for rgb in shade_rgb]
    rows = zip(canvas.to_lines(), canvas.foreground.tolist(), canvas.background.tolist(), shade_colors, strict=True)
    style, text = "\n".join(rules), "\n".join(_format_row(*row) for row in rows)
    return (
        f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Text art</title>\n<style>\n{style}\n</style>\n'
        f"<pre>{text}</pre>\n"
    )


def _format_row(text: str, foregrounds: list[int], backgrounds: list[int], shade_colors: list[str]) -> str:
    shapes = [f" block g{ord(character):x}" if character in BLOCKS else "" for character in text]
    spans, start = [], 0
    for key, run in itertools.groupby(zip(foregrounds, backgrounds, shapes, shade_colors, strict=True)):
        foreground, background, shape, shade_color = key
        length = len(list(run))
        classes = f"f{foreground} b{background}{' block' if shade_color else shape}"
        style = f"--n:{length}" + (f";background:#{shade_color}" if shade_color else "")
        spans.append(f'<span class="{classes}" style="{style}">{html.escape(text[start : start + length])}</span>')
        start += length
    return "".join(spans)


def _format_block_rule(block: str) -> str:
    """Return a background layer for each band of equal pixel rows. The ink of a band is contiguous."""
    (mask,) = render_masks(block, "modern")
    layers, top = [], 0
    for row, band in itertools.groupby(mask.tolist()):
        height = len(list(band))
        if any(row):
            start, end = row.index(1) / CELL_WIDTH, (row.index(1) + sum(row)) / CELL_WIDTH
            gradient = f"linear-gradient(90deg,#0000 {start:.1%},currentColor 0 {end:.1%},#0000 0)"
            layers.append((gradient, f"0 {'100%' if top else 0}", f"9px {height / CELL_HEIGHT:.1%}"))
        top += height
    images, positions, sizes = map(",".join, zip(*layers, strict=True))
    declarations = f"background-image:{images};background-position:{positions};background-size:{sizes}"
    return f".g{ord(block):x}{{{declarations};background-repeat:repeat-x}}"
