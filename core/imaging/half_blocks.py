"""Rendering of images as half-block characters, two pixel rows per text row."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array

HALF_BLOCKS = " ▀▄█"  # bit 0 of the index is the upper half, bit 1 the lower half
HALF_BLOCK_CODES = np.array([ord(block) for block in HALF_BLOCKS], np.uint32)
INK_THRESHOLD = 0.4  # a fraction of the maximum pixel intensity


def encode_mask(mask: Array) -> Array:
    """Convert a boolean (2 * rows, columns) mask to (rows, columns) code points."""
    return np.asarray(HALF_BLOCK_CODES[mask[::2] + 2 * mask[1::2]])


def encode_colors(colors: Array) -> tuple[Array, Array, Array]:
    """Convert (2 * rows, columns) integer colors to (rows, columns) code points, foregrounds and backgrounds."""
    upper, lower = colors[::2], colors[1::2]
    return HALF_BLOCK_CODES[2 * (upper != lower)], lower, upper


def render_half_blocks(ink: Array, columns: int) -> list[str]:
    """Render a square uint8 bitmap with bright ink as `columns / 2` lines of `columns` characters."""
    resized = np.asarray(Image.fromarray(ink).resize((columns, columns), Image.Resampling.BOX))
    return ["".join(map(chr, row)) for row in encode_mask(resized > INK_THRESHOLD * resized.max())]
