"""Estimation of the background color, and of each pixel's contrast with it."""

import numpy as np
from PIL import Image, ImageChops

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.filters import apply_block_gain, compute_true_fraction, dilate, pool_blocks

GAIN_BLOCK_SIZE = 6
SAMPLE_COUNT = 8000  # the approximate number of pixels sampled to estimate the background color
CHANNEL_WEIGHTS = (0.32, 0.46, 0.22)  # approximates lightness, which subpixel rendering does not blur


def is_background_light(gray: Array) -> bool:
    """Estimate the polarity, assuming that most of the border and of each block with text is background."""
    block_size = min(*gray.shape, 48)
    rows, columns = (length // block_size for length in gray.shape)
    step = int((rows * columns / 400) ** 0.5) + 1
    blocks: Array = gray[: rows * block_size, : columns * block_size].reshape(rows, block_size, columns, block_size)
    blocks = blocks[::step, :, ::step].swapaxes(1, 2).reshape(-1, block_size**2)
    minima, maxima = blocks.min(axis=1).astype(float), blocks.max(axis=1).astype(float)
    ranges, means = maxima - minima, blocks.sum(axis=1) / block_size**2
    block_score = (2 * means - minima - maxima) @ ranges / (ranges @ ranges + 1)

    midrange = (int(gray.min()) + int(gray.max())) // 2
    border = np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])
    border_score = 2 * compute_true_fraction(border > midrange) - 1
    score = block_score + 0.3 * border_score
    if max(gray.shape) < 2 * block_size and abs(border_score) < 0.8:  # a single, tightly cropped glyph
        corner_score = 2 * compute_true_fraction(gray[[0, 0, -1, -1], [0, -1, 0, -1]] > midrange) - 1
        score += 0.4 * min(corner_score + 0.3, 0)
    return bool(score + 0.1 > 0)


def compute_contrast(image: Image.Image, is_light: bool, mask: Array | None = None) -> tuple[Array, int]:
    """Return each pixel's difference from the background, and the maximum possible difference.

    `is_light` is the polarity of the background. Its color is estimated within `mask`, if that is given.
    """
    step = int((image.width * image.height / SAMPLE_COUNT) ** 0.5) + 1
    size = -(-image.width // step), -(-image.height // step)
    subsampled = image.resize(size, Image.Resampling.NEAREST) if step > 1 else image
    colors = np.asarray(subsampled).reshape(size[0] * size[1], -1)
    gray = colors[:, 0] if subsampled.mode == "L" else np.asarray(subsampled.convert("L")).ravel()
    if mask is not None:
        is_inside = np.asarray(Image.fromarray(mask).resize(size, Image.Resampling.NEAREST)).ravel()
        gray, colors = gray[is_inside], colors[is_inside]
    midrange = (int(gray.min()) + int(gray.max())) / 2
    is_background = gray >= midrange if is_light else gray <= midrange
    counts = np.bincount(gray[is_background] if compute_true_fraction(is_background) > 0.15 else gray, minlength=256)
    level = int(counts.argmax())
    if counts[max(level - 1, 0) : level + 2].sum() < 0.5 * counts.sum():  # a nonuniform background, as in a photo
        level = int(np.searchsorted(counts.cumsum(), counts.sum() * (0.97 if is_light else 0.03)))
        background, gray_image = Image.new("L", image.size, level), image.convert("L")
        if is_light:
            return np.array(ImageChops.subtract(background, gray_image)), level
        return np.array(ImageChops.subtract(gray_image, background)), 255 - level
    background_color = tuple(colors[np.flatnonzero(gray == level)[counts[level] // 2]].tolist())
    difference = ImageChops.difference(image, Image.new(image.mode, image.size, background_color))
    contrast = _merge_channels(difference) if difference.mode == "RGB" else np.array(difference)
    return contrast, max(level, 255 - level)


def _merge_channels(difference: Image.Image) -> Array:
    """Convert RGB differences to gray. Strokes of a saturated color, such as blue on black, get full contrast."""
    gray = np.array(difference.convert("L", (*CHANNEL_WEIGHTS, 0)))
    colors = np.asarray(difference.reduce(GAIN_BLOCK_SIZE), np.float32)
    gain = (colors.max(axis=2) + 1) / (colors @ np.array(CHANNEL_WEIGHTS, np.float32) + 1)
    if gain.max() < 1.5:
        return gray
    is_filled = dilate(pool_blocks(gray, GAIN_BLOCK_SIZE, np.minimum), 1) > 12  # highlighted areas get no gain
    return apply_block_gain(gray, np.where(is_filled, 1, gain), GAIN_BLOCK_SIZE)
