"""Vectorized ink extraction for stacks of glyphs on a flat background, where it reduces to a linear map."""

import numpy as np

from glyphtron.core.arrays import Array

SMALL_SIDE = 56  # pixels; a smaller image may be cropped so tightly that its border is not background
MIN_BACKGROUND_FRACTION = 0.25  # the minimum fraction of background pixels in a small image with a flat background
FULL_INTENSITY = 250  # ink at this level on black needs no contrast stretch
MAX_NOISE_FRACTION = 0.2  # the fraction of the contrast to which background pixels are clipped for noise estimation


def compute_color_distance(stack: Array) -> Array:
    """Reduce (samples, height, width, channels) uint8 to the largest channel distance from the median border color."""
    background = np.median(_get_border(stack), axis=1).astype(np.uint8)[:, None, None]
    distance: Array = (np.maximum(stack, background) - np.minimum(stack, background)).max(axis=3)
    return distance


def has_flat_background(stack: Array) -> Array:
    """Return a mask of the (samples, height, width) uint8 images that have no shading and no noise."""
    border = _get_border(stack)
    tolerance = border.shape[1] // 8  # strokes may touch the border
    is_flat: Array = np.count_nonzero(border, axis=1) <= tolerance
    remaining = np.flatnonzero(~is_flat)
    pixels = stack[remaining].reshape(len(remaining), stack[0].size)
    for level in (pixels.max(axis=1, keepdims=True), pixels.min(axis=1, keepdims=True)):
        is_flat[remaining] |= np.count_nonzero(border[remaining] != level, axis=1) <= tolerance
        if max(stack.shape[1:]) < SMALL_SIDE and not is_flat.all():
            is_flat[remaining] |= (pixels == level).mean(axis=1) >= MIN_BACKGROUND_FRACTION
    return is_flat


def normalize_contrast(stack: Array, min_contrast: int) -> Array:
    """Map (samples, height, width) uint8 of either polarity to ink from 0 to 255, or to 0 below `min_contrast`."""
    sample_count, height, width = stack.shape
    pixels, border = stack.reshape(sample_count, -1), _get_border(stack)
    maxima = pixels.max(axis=1)
    pending = np.flatnonzero((np.count_nonzero(border, axis=1) > border.shape[1] // 8) | (maxima < FULL_INTENSITY))
    if not len(pending):
        return stack
    gray = pixels[pending].astype(np.float32)
    low, high = gray.min(axis=1, keepdims=True), maxima[pending, None].astype(np.float32)
    is_light = gray > (low + high) / 2
    light_border_fraction = (border[pending] > (low + high) / 2).mean(axis=1)
    is_on_dark = _has_dark_background(
        is_light.reshape(-1, height, width), light_border_fraction, sample_count - len(pending)
    )[:, None]
    gray = np.where(is_on_dark, gray - low, high - gray)
    is_background = is_light != is_on_dark
    weights = is_background / np.maximum(is_background.sum(axis=1, keepdims=True), 1).astype(np.float32)
    # The maximum of uniform noise is twice its mean.
    noise_level = 2 * (np.minimum(gray, MAX_NOISE_FRACTION * (high - low)) * weights).sum(axis=1, keepdims=True)
    gain = np.where(high - low < min_contrast, 0, 255 / np.maximum(high - low - noise_level, 1))
    ink = pixels.copy()
    ink[pending] = ((gray - noise_level) * gain + 0.5).clip(0, 255)
    return ink.reshape(stack.shape)


def _get_border(stack: Array) -> Array:
    is_border = np.ones(stack.shape[1:3], bool)
    is_border[1:-1, 1:-1] = False
    return stack.reshape(len(stack), is_border.size, *stack.shape[3:]).take(np.flatnonzero(is_border), axis=1)


def _has_dark_background(is_light: Array, light_border_fraction: Array, known_dark_count: int) -> Array:
    """Classify the polarity of (samples, height, width) masks of light pixels.

    The border is assumed to be background. A tight crop uses the stack's majority polarity, or else its corner pixels.
    """
    has_dark_border, has_light_border = light_border_fraction < 0.15, light_border_fraction > 0.85
    dark_votes, light_votes = known_dark_count + int(has_dark_border.sum()), int(has_light_border.sum())
    majority = max(dark_votes, light_votes)
    if majority >= 5 and min(dark_votes, light_votes) < 0.05 * majority:
        return np.asarray(has_dark_border | (~has_light_border & (dark_votes > light_votes)))
    light_corner_fraction = is_light[:, [0, 0, -1, -1], [0, -1, 0, -1]].mean(axis=1)
    lightness = light_border_fraction + is_light.mean(axis=(1, 2)) + 0.5 * light_corner_fraction
    return np.asarray(has_dark_border | (lightness < 0.8))
