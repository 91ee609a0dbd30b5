"""Sparklines, bars and line charts, rendered as text. NaN and infinite values are skipped."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from textual.strip import Strip

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.half_blocks import HALF_BLOCKS
from glyphtron.tui.theme import TextPart, Theme

EIGHTH_BLOCKS = " ▁▂▃▄▅▆▇█"
CLASSIC_BLOCKS = " ▄█"
BRAILLE_CHARACTERS = " " + "".join(chr(0x2800 + code) for code in range(1, 256))
BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # the bit of each dot in a cell
HALF_BLOCK_BITS = np.array([[1], [2]])
AXIS_WIDTH = 7
TICK_INTERVAL = 3  # the number of rows between y-axis ticks
SAMPLES_PER_DOT = 6  # oversampling keeps steep segments connected


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    role: str


class _Curve(NamedTuple):
    x: Array
    y: Array
    role: str


class _Bounds(NamedTuple):
    x_max: float
    y_min: float
    y_max: float


def render_sparkline(theme: Theme, values: Sequence[float], width: int, height: int) -> list[Strip]:
    """Plot `values` on a log scale, averaged into at most `width` columns."""
    logarithms = np.log(np.array([value for value in values if 0 < value < np.inf]))
    if not len(logarithms):
        return []
    means = np.array([bucket.mean() for bucket in np.array_split(logarithms, min(width, len(logarithms)))])
    blocks = CLASSIC_BLOCKS if theme.classic else EIGHTH_BLOCKS
    levels_per_row = len(blocks) - 1
    fractions = (means - means.min()) / max(np.ptp(means), 0.05)
    levels = np.rint(1 + fractions * (height * levels_per_row - 1)).astype(int)
    rows = ((levels - row * levels_per_row).clip(0, levels_per_row) for row in reversed(range(height)))
    return [theme.format_line(("".join(blocks[level] for level in row), "accent")) for row in rows]


def render_bar(fraction: float, width: int, role: str) -> list[TextPart]:
    filled_width = 0 if math.isnan(fraction) else round(min(max(fraction, 0), 1) * width)
    return [("█" * filled_width, role), ("·" * (width - filled_width), "muted")]


def render_chart(
    theme: Theme, series: Sequence[Series], width: int, height: int, log: bool = False, percent: bool = False
) -> list[Strip]:
    """Later series are drawn over earlier ones. Return no lines if there is no data or too little space."""
    curves = [curve for item in series if len((curve := _create_curve(item, log)).x)]
    column_count, row_count = width - AXIS_WIDTH - 1, height - 1
    if not curves or column_count < 4 or row_count < 2:
        return []
    bounds = _compute_bounds(curves, include_zero=not (log or percent))
    bits, characters = (HALF_BLOCK_BITS, HALF_BLOCKS) if theme.classic else (BRAILLE_BITS, BRAILLE_CHARACTERS)
    codes, roles = _rasterize_curves(curves, bounds, row_count, column_count, bits)
    lines = []
    for row in range(row_count):
        value = bounds.y_max - (bounds.y_max - bounds.y_min) * row / (row_count - 1)
        has_tick = row == 0 or (row > 1 and (row_count - 1 - row) % TICK_INTERVAL == 0)
        axis = _format_tick(10**value if log else value, percent) if has_tick else " " * AXIS_WIDTH + "│"
        runs = groupby(zip(codes[row].tolist(), roles[row], strict=True), lambda cell: cell[1])
        parts = [("".join(characters[code] for code, _ in run), role) for role, run in runs]
        lines.append(theme.format_line((axis, "muted"), *parts))
    return [*lines, _render_x_axis(theme, series, bounds.x_max, column_count)]


def _create_curve(series: Series, log: bool) -> _Curve:
    points = np.array([series.x, series.y], float)
    is_plottable = np.isfinite(points).all(axis=0)
    if log:
        is_plottable &= points[1] > 0
    x, y = points[:, is_plottable]
    return _Curve(x, np.log10(y) if log else y, series.role)


def _compute_bounds(curves: Sequence[_Curve], include_zero: bool) -> _Bounds:
    x_max = max(curve.x.max() for curve in curves)
    y_min = min(curve.y.min() for curve in curves)
    y_max = max(curve.y.max() for curve in curves)
    return _Bounds(max(x_max, 1e-9), 0 if include_zero else y_min, max(y_max, y_min + 1e-3))


def _rasterize_curves(
    curves: Sequence[_Curve], bounds: _Bounds, row_count: int, column_count: int, bits: Array
) -> tuple[Array, Array]:
    """Return each cell's character index and role, both (row_count, column_count)."""
    cell_height, cell_width = bits.shape
    height, width = row_count * cell_height, column_count * cell_width
    dots = np.zeros((height, width), bool)
    roles = np.full((row_count, column_count), "plain", object)
    for curve in curves:
        x = np.linspace(curve.x.min(), curve.x.max(), SAMPLES_PER_DOT * width)
        fractions = (bounds.y_max - np.interp(x, curve.x, curve.y)) / (bounds.y_max - bounds.y_min)
        dot_x = np.rint(x / bounds.x_max * (width - 1)).astype(int).clip(0)
        dot_y = np.rint(fractions * (height - 1)).astype(int).clip(0, height - 1)
        dots[dot_y, dot_x] = True
        roles[dot_y // cell_height, dot_x // cell_width] = curve.role
    return np.einsum("rycx,yx->rc", dots.reshape(row_count, cell_height, column_count, cell_width), bits), roles


def _format_tick(value: float, percent: bool) -> str:
    label = f"{value:.1%}" if percent else f"{value:.3g}"
    return f"{label[:AXIS_WIDTH]:>{AXIS_WIDTH}}┤"


def _render_x_axis(theme: Theme, series: Sequence[Series], x_max: float, column_count: int) -> Strip:
    """Render the x-axis labels, with the legend between them if it fits."""
    start_label = theme.format_line(("0".rjust(AXIS_WIDTH + 1), "muted"))
    end_label = theme.format_line((f" epoch {x_max:.3g}", "muted"))
    legend_width = max(column_count - end_label.cell_length, 0)
    legend = theme.format_line(*((f"  ■ {item.name}", item.role) for item in series))
    if legend.cell_length > legend_width:
        legend = Strip([])
    return Strip.join([start_label, legend.adjust_cell_length(legend_width, theme.styles["plain"]), end_label])
