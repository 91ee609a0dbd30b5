"""Bitmaps and weights as canvases of half blocks, two pixels per cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.palettes import Palette
from glyphtron.core.imaging.half_blocks import encode_colors, encode_mask
from glyphtron.tui.theme import Theme

LEVEL_COUNT = 14  # the palette's other two colors are for overlays
FRAME, HIGHLIGHT = 14, 15


class ColorRamp(NamedTuple):
    palette: Palette
    indices: tuple[int, ...]  # each level's color on a 16-color terminal
    is_ink: tuple[bool, ...]  # whether each level is drawn when color is disabled


def _interpolate_palette(*stops: Sequence[float]) -> Palette:
    positions = np.linspace(0, len(stops) - 1, LEVEL_COUNT)
    colors = np.transpose([np.interp(positions, range(len(stops)), channel) for channel in zip(*stops, strict=True)])
    return Palette(colors.astype(np.uint8).tobytes() + bytes.fromhex("2f6f8f ffd75f"))


INK_RAMP = ColorRamp(
    _interpolate_palette((0, 0, 0), (255, 255, 255)),
    (0, 0, 0, 8, 8, 8, 8, 7, 7, 7, 7, 15, 15, 15, 6, 11),
    (False,) * 5 + (True,) * 11,
)
SIGNED_RAMP = ColorRamp(
    _interpolate_palette((255, 135, 60), (16, 16, 16), (95, 215, 255)),
    (9, 9, 9, 1, 1, 0, 0, 0, 0, 6, 6, 14, 14, 14, 6, 11),
    (False,) * 8 + (True,) * 8,
)
# The first half of the levels is gray, and the second half is the same range tinted green.
OVERLAY_RAMP = ColorRamp(
    _interpolate_palette(
        *np.linspace((0, 0, 0), (255, 255, 255), LEVEL_COUNT // 2).tolist(),
        *np.linspace((0, 90, 20), (110, 255, 130), LEVEL_COUNT // 2).tolist(),
    ),
    (0, 0, 8, 8, 7, 7, 15, 2, 2, 2, 2, 10, 10, 10, 6, 11),
    (False,) * 7 + (True,) * 9,
)


def resize_bitmap(ink: Array, width: int, height: int) -> Array:
    """Fit a uint8 bitmap into `width` by `height` pixels. Enlargement is by integer factors, to keep edges sharp."""
    scale = min(width / ink.shape[1], height / ink.shape[0])
    if scale >= 1:
        return ink.repeat(int(scale), axis=0).repeat(int(scale), axis=1)
    size = max(round(ink.shape[1] * scale), 1), max(round(ink.shape[0] * scale), 1)
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling.BOX))


def quantize_levels(ink: Array) -> Array:
    """Convert uint8 values to the levels of a ramp."""
    return np.asarray((ink.astype(np.uint16) * LEVEL_COUNT >> 8).astype(np.uint8))


def quantize_overlay(gray: Array, mask: Array) -> Array:
    """Convert uint8 values and a bool mask to the levels of OVERLAY_RAMP."""
    return np.asarray(quantize_levels(gray) // 2 + mask * (LEVEL_COUNT // 2), np.uint8)


def to_half_block_canvas(theme: Theme, levels: Array, ramp: ColorRamp = INK_RAMP) -> Canvas:
    if len(levels) % 2:
        levels = np.vstack([levels, np.full_like(levels[:1], 0 if ramp is INK_RAMP else LEVEL_COUNT // 2)])
    if not theme.color:
        colors = np.zeros_like(levels[::2])
        return Canvas(encode_mask(np.array(ramp.is_ink)[levels]), colors, colors, ramp.palette)
    if theme.indexed:
        levels = np.array(ramp.indices, np.uint8)[levels]
    return Canvas(*encode_colors(levels), ramp.palette)
