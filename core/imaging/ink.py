"""Ink extraction: separates text from its background for any colors and polarity, with panels and shadows."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.background import compute_contrast, is_background_light
from glyphtron.core.imaging.filters import (
    apply_block_gain,
    compute_cumulative_histogram,
    compute_true_fraction,
    dilate,
    pool_blocks,
    upsample_blocks,
)
from glyphtron.core.imaging.grayscale import flatten_alpha, select_contrast_channel
from glyphtron.core.imaging.panels import HIGH_CONTRAST, LARGE_PANEL_SIDE, LOW_CONTRAST, remove_panels

INK_THRESHOLD = 96  # pixels above this intensity are ink
SMALL_IMAGE_SIDE = 56  # pixels; a smaller image is assumed to contain no panel or shadow
MIN_CONTRAST = 10  # an image with less contrast contains no text


def extract_ink(image: Image.Image) -> Array:
    """Return the ink map: (height, width) uint8, from 0 for the background to about 255 for text."""
    image = flatten_alpha(image)
    if image.mode == "RGB":  # the background is located by luminance
        image = image.getchannel(0) if _is_grayscale(image) else select_contrast_channel(image)
    is_light = is_background_light(np.asarray(image if image.mode == "L" else image.convert("L")))
    contrast, max_contrast = compute_contrast(image, is_light)
    if max(image.size) < SMALL_IMAGE_SIDE and contrast.max() >= MIN_CONTRAST:
        return np.asarray((contrast * np.float32(255 / contrast.max())).astype(np.uint8))
    is_uniform = compute_true_fraction(contrast[::7, ::7] < 3) > 0.3
    if is_uniform:
        remove_panels(contrast, image, LOW_CONTRAST)
    elif min(image.size) > LARGE_PANEL_SIDE:  # on a noisy background, only large high-contrast panels are detectable
        remove_panels(contrast, image, HIGH_CONTRAST)
    if not is_uniform or image.height >= SMALL_IMAGE_SIDE:
        contrast = _remove_shadows(contrast, max_contrast)
    return _normalize_local_contrast(contrast)


def _is_grayscale(image: Image.Image) -> bool:
    red, green, blue = (channel.tobytes() for channel in image.split())
    return red == green == blue


def _remove_shadows(contrast: Array, max_contrast: int) -> Array:
    """Subtract features much wider than a stroke (a morphological opening), and restore the contrast under them."""
    sampled_rows = contrast[:: len(contrast) // 40 + 1] > contrast.max() // 2
    stroke_count = np.count_nonzero(sampled_rows[:, 1:] > sampled_rows[:, :-1], axis=1).max(initial=0)
    block_size = max(12, min(contrast.shape) // 60, contrast.shape[1] // (3 * max(int(stroke_count), 1)))
    shadow = dilate(dilate(pool_blocks(contrast, block_size, np.minimum), 1, np.minimum), 1)
    if shadow.max() < 6:
        return contrast
    gain = max_contrast / np.maximum(max_contrast - shadow.astype(np.float32), max_contrast / 3)
    ink = contrast - np.minimum(contrast, upsample_blocks(shadow, block_size, contrast.shape))
    return apply_block_gain(ink, gain, block_size)


def _normalize_local_contrast(ink: Array) -> Array:
    """Amplify low-contrast text to the level of the rest, without amplifying the background noise."""
    cumulative = compute_cumulative_histogram(ink)
    if cumulative[0] == cumulative[254]:  # a binary image
        return ink
    floor, background, peak = cumulative.searchsorted(np.multiply([0.05, 0.4, 1], cumulative[-1])).tolist()
    noise = background - floor
    if peak - background < max(MIN_CONTRAST, 4 * noise) and background < peak // 2 + MIN_CONTRAST:
        return np.zeros_like(ink)
    background = min(background, peak // 3)
    ink = ink.clip(np.uint8(background), np.uint8(255))
    ink -= background
    if peak - background < 32:  # the gain would exceed the range of `apply_block_gain`
        ink = np.minimum(ink, 31) * 8
        peak, background, noise = (peak - background) * 8, 0, noise * 8
    block_size = max(8, min(ink.shape) // 100)
    local_peaks = dilate(pool_blocks(ink, block_size), 1 if noise < 2 else 2).astype(np.float32)
    if not background and local_peaks[local_peaks > 0].min(initial=255) > 200:  # all text has full contrast
        return ink
    ink_range = peak - background
    min_peak = min(max(0.25 * ink_range, 5 * noise), 0.7 * ink_range)
    gain = 255 / np.where(local_peaks > min_peak, np.maximum(local_peaks, 0.3 * peak), max(ink_range, 1))
    return apply_block_gain(ink, gain, block_size)
