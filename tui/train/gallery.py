"""Grids of small bitmaps with captions."""

from collections.abc import Sequence

import numpy as np
from textual.strip import Strip

from glyphtron.core.arrays import Array
from glyphtron.core.training.tasks.base import Example
from glyphtron.tui.theme import Theme
from glyphtron.tui.widgets.bitmaps import (
    INK_RAMP,
    OVERLAY_RAMP,
    SIGNED_RAMP,
    ColorRamp,
    quantize_levels,
    quantize_overlay,
    resize_bitmap,
    to_half_block_canvas,
)
from glyphtron.tui.widgets.cell_grid import render_canvas
from glyphtron.tui.widgets.pane import center_lines

PREFERRED_GAP = 2
MIN_CAPTION_WIDTH = 11
LINE_IMAGE_HEIGHT = 16
MIN_PAGE_WIDTH = 32


def render_examples(theme: Theme, examples: Sequence[Example], width: int, height: int) -> list[Strip]:
    if any(example.mask is not None for example in examples):
        return _render_page_examples(theme, examples, width, height)
    if any(example.bitmap.shape[1] > 2 * len(example.bitmap) for example in examples):
        return _render_line_examples(theme, examples, width)
    captions = [_format_caption(theme, example) for example in examples]
    return _render_grid(theme, [example.bitmap for example in examples], captions, INK_RAMP, width, height)


def render_weight_maps(theme: Theme, maps: Array, labels: Sequence[str], width: int, height: int) -> list[Strip]:
    bitmaps = list((127.5 + 127 * maps).astype(np.uint8))
    captions = [theme.format_line((label, "muted")) for label in labels]
    return _render_grid(theme, bitmaps, captions, SIGNED_RAMP, width, height)


def _format_caption(theme: Theme, example: Example) -> Strip:
    """Format as `predicted (confidence)`, preceded by `label→` if the prediction is wrong."""
    prediction, confidence = example.prediction.strip() or "space", (f" ({example.confidence:.0%})", "muted")
    if example.prediction == example.label:
        return theme.format_line((prediction, "good"), confidence)
    return theme.format_line((f"{example.label.strip() or 'space'}→", "muted"), (prediction, "bad"), confidence)


def _compute_tile_height(bitmap_height: int, caption_height: int, pane_height: int) -> int:
    """Return the minimum tile height in pixels, so that as many tiles as possible fit."""
    if bitmap_height > 50 and pane_height >= 26:
        return 24
    scale = max((12 if caption_height else 8) // bitmap_height, 1)
    max_height = 14 if bitmap_height % 14 == 0 else 20
    return min(bitmap_height * scale, 2 * max(pane_height - caption_height, 1), max_height)


def _render_grid(
    theme: Theme, bitmaps: list[Array], captions: list[Strip], ramp: ColorRamp, width: int, height: int
) -> list[Strip]:
    if not bitmaps:
        return []
    caption_height = 1 if captions else 0
    pixel_height = _compute_tile_height(len(bitmaps[0]), caption_height, height)
    levels = (quantize_levels(resize_bitmap(bitmap, 2 * pixel_height, pixel_height)) for bitmap in bitmaps)
    tiles = [render_canvas(theme, to_half_block_canvas(theme, tile_levels, ramp)) for tile_levels in levels]
    column_width = max(tiles[0][0].cell_length, MIN_CAPTION_WIDTH if captions else 0)
    is_gap_free = (width + 1) // (column_width + 1) == (width + PREFERRED_GAP) // (column_width + PREFERRED_GAP)
    gap = PREFERRED_GAP if captions and is_gap_free else 1
    column_count = max((width + gap) // (column_width + gap), 1)
    row_count = max((height + 1 - caption_height) // (len(tiles[0]) + 1), 1)

    separator, lines = theme.format_line(" " * gap), []
    for start in range(0, min(len(tiles), column_count * row_count), column_count):
        columns = [
            [*tile, *center_lines(theme, [captions[index] if captions else Strip([])], tile[0].cell_length, 1)]
            for index, tile in enumerate(tiles[start : start + column_count], start)
        ]
        for row in zip(*columns, strict=True):
            cells = [cell.adjust_cell_length(column_width, theme.styles["plain"]) for cell in row]
            lines.append(Strip.join([part for cell in cells for part in (separator, cell)][1:]))
    return center_lines(theme, lines if captions else lines[:-1], width, height)


def _render_page_examples(theme: Theme, examples: Sequence[Example], width: int, height: int) -> list[Strip]:
    """Show a part of each page with its predicted mask. A whole page would be illegible."""
    examples = examples[: max((width + 1) // (MIN_PAGE_WIDTH + 1), 1)]
    tile_width, pixel_height = max((width + 1) // len(examples) - 1, 1), 2 * max(height - 1, 1)
    columns = []
    for example in examples:
        assert example.mask is not None
        window = _find_detailed_window(example.bitmap, pixel_height, tile_width)
        levels = quantize_overlay(example.bitmap[window], example.mask[window])
        tile = render_canvas(theme, to_half_block_canvas(theme, levels, OVERLAY_RAMP))
        caption = theme.format_line((example.prediction, "muted"))
        columns.append([*tile, caption.adjust_cell_length(levels.shape[1], theme.styles["plain"])])
    separator = theme.format_line(" ")
    lines = [Strip.join([part for cell in row for part in (separator, cell)][1:]) for row in zip(*columns, strict=True)]
    return center_lines(theme, lines, width, height)


def _find_detailed_window(bitmap: Array, height: int, width: int) -> tuple[slice, slice]:
    """Return the rows, and within them the columns, with the most vertical edges. Text is most likely there."""
    edges = np.abs(np.diff(bitmap.astype(np.int16), axis=1, append=bitmap[:, -1:]))
    top = int(np.convolve(edges.sum(axis=1), np.ones(min(height, len(edges))), "valid").argmax())
    column_sums = edges[top : top + height].sum(axis=0)
    left = int(np.convolve(column_sums, np.ones(min(width, len(column_sums))), "valid").argmax())
    return slice(top, top + height), slice(left, left + width)


def _render_line_examples(theme: Theme, examples: Sequence[Example], width: int) -> list[Strip]:
    lines: list[Strip] = []
    for example in examples:
        bitmap = resize_bitmap(example.bitmap, 10**6, LINE_IMAGE_HEIGHT)[:, :width]
        lines += render_canvas(theme, to_half_block_canvas(theme, quantize_levels(bitmap)))[1:-1]
        prediction = example.prediction or "(empty)"
        if example.prediction == example.label:
            lines.append(theme.format_line((prediction, "good")))
        else:
            lines.append(theme.format_line((prediction, "bad"), (f"  label: {example.label}", "muted")))
    return lines
