"""Line art. Matching by tone would fade its thin strokes, so they are traced or thickened."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.encoding.cells import split_cells
from glyphtron.core.imaging.color import find_nearest_color, to_lab, to_linear
from glyphtron.core.imaging.filters import dilate
lazy from glyphtron.core.nn.model import Model

MIN_STROKE_CONTRAST = 12  # 8-bit levels from the background


class LineArt(NamedTuple):
    ink: Array  # (height, width) from 0 to 1, normalized so that every stroke reaches 1
    tint: Array  # (height, width, 3): the difference from `background_rgb`
    background_rgb: Array

    def thicken_strokes(self) -> Image.Image:
        """Return the image with strokes about half a cell wide."""
        colors = _saturate_tint(dilate(self.tint, 1) + dilate(self.tint, 1, np.minimum), self.background_rgb)
        opacity = (2 * dilate(self.ink, 1)).clip(max=1)[..., None]
        return Image.fromarray((self.background_rgb + (colors - self.background_rgb) * opacity).astype(np.uint8))

    def trace_strokes(self, size: tuple[int, int], model: Model, colors: Array) -> tuple[Array, Array, int]:
        """Return the glyphs that `model` predicts, the foregrounds and one background, as indices into `colors`."""
        # An underscore lies on the boundary between two rows, so the cells are sampled a quarter row lower.
        ink = np.vstack([self.ink[:3].max(axis=0), self.ink[3:], np.zeros_like(self.ink[:2])])
        tile_size = model.header.preprocessing.size
        cells = split_cells(ink.repeat(2, axis=0).repeat(2, axis=1)[..., None], size, (tile_size, tile_size // 2))
        glyphs = model.inference.forward(cells).argmax(axis=1)

        tints = split_cells(dilate(self.tint, 2) + dilate(self.tint, 2, np.minimum), size, (1, 1))[:, 0]
        strokes = _saturate_tint(tints, self.background_rgb).astype(np.uint8)
        background = int(find_nearest_color(to_lab(to_linear(self.background_rgb.astype(np.uint8))), colors))
        other_colors = np.delete(np.arange(len(colors)), background)
        foreground = other_colors[find_nearest_color(to_lab(to_linear(strokes)), colors[other_colors])]
        return glyphs.reshape(size[::-1]), foreground.reshape(size[::-1]), background


def detect_line_art(image: Image.Image) -> LineArt | None:
    """Return None unless the RGB `image`, at 4 by 8 pixels per cell, is thin strokes on a uniform background."""
    pixels = np.asarray(image, np.float32)
    background_rgb = np.sort(pixels[::3, ::3].reshape(-1, 3), axis=0)[pixels[::3, ::3].size // 6]
    tint = pixels - background_rgb
    contrast = np.maximum.reduce(list(np.abs(tint).transpose(2, 0, 1)))
    local_contrast = dilate(contrast, 2)
    is_stroke = (contrast > MIN_STROKE_CONTRAST) & (contrast > local_contrast / 3)
    if not 0 < is_stroke.mean() < 0.3 or dilate(is_stroke, 2, np.minimum).sum() > 0.04 * is_stroke.sum():
        return None
    return LineArt(
        contrast * (local_contrast > MIN_STROKE_CONTRAST) / np.maximum(local_contrast, 1), tint, background_rgb
    )


def _saturate_tint(tint: Array, background_rgb: Array) -> Array:
    """Scale each `tint` until its dominant channel reaches 0 or 255, and return the resulting colors."""
    max_gain = np.where(tint > 0, 255 - background_rgb, background_rgb) / np.maximum(np.abs(tint), 1e-3)
    gain = np.take_along_axis(max_gain, np.abs(tint).argmax(axis=-1)[..., None], axis=-1)
    return np.asarray((background_rgb + tint * gain).clip(0, 255))
