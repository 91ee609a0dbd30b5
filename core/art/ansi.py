"""Serialization of a canvas as terminal escape sequences."""

from functools import cache, lru_cache
from typing import Any, Literal

lazy import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.canvas import BRIGHT, COLOR_COUNT, DEFAULT_COLOR, DEFAULT_PAIR, Canvas
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.palettes import Palette
from glyphtron.core.art.xterm import get_rgb, map_to_xterm_256

type ColorDepth = Literal["truecolor", "256", "16"]

RESET = "\x1b[0m"
SGR_FOREGROUND, SGR_BACKGROUND, SGR_BRIGHT_OFFSET = 30, 40, 60


def to_ansi(canvas: Canvas, depth: ColorDepth = "16") -> str:
    """Return lines with SGR sequences only. At `depth` 16 the colors are indices into the viewer's theme."""
    pairs = canvas.color_pairs
    previous_pairs = np.column_stack([np.full(len(pairs), DEFAULT_PAIR), pairs[:, :-1]])
    fragments = np.empty((len(pairs), 2 * pairs.shape[1] + 1), object)
    fragments[:, :-1:2] = _encode_color_changes(previous_pairs, pairs, canvas.palette, depth)
    fragments[:, 1::2] = _decode_code_points(canvas.characters)
    fragments[:, -1] = np.where(pairs[:, -1] == DEFAULT_PAIR, "\n", RESET + "\n")
    return "".join(fragments.ravel().tolist())


def encode_cell_buffer(cells: CellBuffer, depth: ColorDepth = "16") -> str:
    """The equivalent of `to_ansi(cells.to_canvas(), depth)`, without NumPy."""
    table, fragments = _build_sgr_table(cells.palette, depth), []
    compute_index = cache(_compute_sgr_index)
    for line, pairs in zip(cells.lines, cells.color_pairs, strict=True):
        current_pair = DEFAULT_PAIR
        for character, pair in zip(line, pairs, strict=True):
            if pair != current_pair:
                fragments.append(table[compute_index(current_pair, pair)])
                current_pair = pair
            fragments.append(character)
        fragments.append("\n" if current_pair == DEFAULT_PAIR else RESET + "\n")
    return "".join(fragments)


def encode_frame_update(previous: Canvas, canvas: Canvas, depth: ColorDepth) -> str:
    """Redraw the cells that differ from `previous`. The cursor starts and ends in column 1 below the canvas."""
    pairs = canvas.color_pairs
    rows, columns = np.nonzero((pairs != previous.color_pairs) | (canvas.characters != previous.characters))
    if not len(rows):
        return ""
    changed_pairs, height = pairs[rows, columns], len(pairs)
    row_steps = np.diff(rows, prepend=0)
    needs_column_move = (np.diff(columns, prepend=-2) != 1) | (row_steps > 0)
    down_moves, column_moves = _build_cursor_moves(max(canvas.size))
    fragments = np.column_stack(
        [
            down_moves[row_steps],
            column_moves[np.where(needs_column_move, columns + 1, 0)],
            _encode_color_changes(np.append(DEFAULT_PAIR, changed_pairs[:-1]), changed_pairs, canvas.palette, depth),
            _decode_code_points(canvas.characters[rows, columns]),
        ]
    )
    reset = "" if changed_pairs[-1] == DEFAULT_PAIR else RESET
    return f"\x1b[{height}A{''.join(fragments.ravel().tolist())}{reset}\x1b[{height - rows[-1]}B\r"


def _decode_code_points(code_points: Array) -> Array:
    distinct = np.flatnonzero(np.bincount(code_points.ravel()))
    characters = np.empty(distinct[-1] + 1, object)
    characters[distinct] = list(map(chr, distinct))
    return np.asarray(characters[code_points])


def _encode_color_changes(old_pairs: Array, new_pairs: Array, palette: Palette, depth: ColorDepth) -> Array:
    return np.asarray(np.array(_build_sgr_table(palette, depth), object)[_compute_sgr_index(old_pairs, new_pairs)])


def _compute_sgr_index(old_pair: Any, new_pair: Any) -> Any:
    """Return the table index of the shortest sequence between two color pairs, which are integers or arrays."""
    old_foreground, old_background = divmod(old_pair, COLOR_COUNT)
    foreground, background = divmod(new_pair, COLOR_COUNT)
    sets_foreground, sets_background = foreground != old_foreground, background != old_background
    resets = (sets_foreground & (foreground == DEFAULT_COLOR)) | (sets_background & (background == DEFAULT_COLOR))
    foreground = DEFAULT_COLOR + (foreground - DEFAULT_COLOR) * (sets_foreground | resets)
    background = DEFAULT_COLOR + (background - DEFAULT_COLOR) * (sets_background | resets)
    return (resets * COLOR_COUNT + foreground) * COLOR_COUNT + background


@lru_cache(maxsize=8)
def _build_sgr_table(palette: Palette, depth: ColorDepth) -> list[str]:
    """Return a flat table indexed by (reset, foreground, background). DEFAULT_COLOR adds no parameter."""
    foregrounds, backgrounds = (
        [*(_format_color_parameter(color, base, palette, depth) for color in range(16)), ""]
        for base in (SGR_FOREGROUND, SGR_BACKGROUND)
    )
    parameter_lists = (
        ";".join(filter(None, (reset, foreground, background)))
        for reset in ("", "0")
        for foreground in foregrounds
        for background in backgrounds
    )
    return [f"\x1b[{parameters}m" if parameters else "" for parameters in parameter_lists]


def _format_color_parameter(color: int, base: int, palette: Palette, depth: ColorDepth) -> str:
    if depth == "truecolor":
        return f"{base + 8};2;{';'.join(map(str, get_rgb(palette, color)))}"
    if depth == "256":
        return f"{base + 8};5;{map_to_xterm_256(palette)[color]}"
    return str(base + SGR_BRIGHT_OFFSET + color - BRIGHT if color >= BRIGHT else base + color)


@lru_cache(maxsize=2)
def _build_cursor_moves(max_distance: int) -> Array:
    """Return the sequences that move down by n rows, and to column n. Index 0 does not move."""
    return np.array([["", *(f"\x1b[{n}{final}" for n in range(1, max_distance + 1))] for final in "BG"], object)
