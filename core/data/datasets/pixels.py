"""Conversion of image arrays in any layout and value range to uint8."""

import math

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError

CHANNEL_COUNTS = (1, 3, 4)
CHUNK_SAMPLES = 1000
PROBE_SAMPLES = 100
OUTLIER_DISTANCE = 2  # the distance from the median sample's value range, in multiples of that range
MAX_CLIPPED_FRACTION = 0.05  # a sample with a larger fraction of out-of-range pixels is scaled by its own range


def convert_pixels(images: Array, source: object) -> Array:
    """Return (samples, height, width) uint8, with a trailing channel axis only if the images have color."""
    if images.dtype.kind not in "biuf":
        raise InputError(source, f"the images have type {images.dtype}; expected numbers")
    return _scale_to_uint8(_normalize_layout(images, source), source)


def is_square(number: int) -> bool:
    return number > 0 and math.isqrt(number) ** 2 == number


def _normalize_layout(images: Array, source: object) -> Array:
    """Unflatten square images, move channels last, and drop channels that carry no information."""
    if images.ndim == 2 and is_square(images.shape[1]):
        side = math.isqrt(images.shape[1])
        return images.reshape(len(images), side, side)
    if images.ndim == 4 and images.shape[3] not in CHANNEL_COUNTS and images.shape[1] in CHANNEL_COUNTS:
        images = np.moveaxis(images, 1, 3)
    has_channels = images.ndim == 4 and images.shape[3] in CHANNEL_COUNTS
    if not (images.ndim == 3 or has_channels) or 0 in images.shape[1:]:
        raise InputError(source, f"the images have shape {images.shape}; expected (samples, height, width)")
    if has_channels:
        if images.shape[3] == 4 and (images[..., 3] == images[:1, :1, :1, 3]).all():
            images = images[..., :3]
        if images.shape[3] < 4 and (images[..., 1:] == images[..., :1]).all():
            images = images[..., 0]
    return images


def _scale_to_uint8(images: Array, source: object) -> Array:
    """Map the value range of the data set to 0 to 255. Outliers do not affect the other samples."""
    pixel_axes = tuple(range(1, images.ndim))
    if not images.size:
        return images
    if images.dtype == np.uint8 and (len(images) == 1 or np.median(images[:PROBE_SAMPLES].max(pixel_axes)) > 127):
        return images
    minima, maxima = images.min(pixel_axes).astype(float), images.max(pixel_axes).astype(float)
    if not (np.isfinite(minima) & np.isfinite(maxima)).all():
        raise InputError(source, "a pixel is NaN or infinite")
    is_outlier = _find_outliers(minima, maxima)
    low, high = float(minima[~is_outlier].min()), float(maxima[~is_outlier].max())
    if low >= 0 and 127 < high <= 255:
        low, high = 0, 255
    scaled = np.empty(images.shape, np.uint8)
    for start in range(0, len(images), CHUNK_SAMPLES):
        scaled[start : start + CHUNK_SAMPLES] = _scale_range(images[start : start + CHUNK_SAMPLES], low, high)
    for index in np.flatnonzero(is_outlier):
        if np.mean((images[index] < low) | (images[index] > high)) > MAX_CLIPPED_FRACTION:
            scaled[index] = _scale_range(images[index], minima[index], maxima[index])
    return scaled


def _find_outliers(minima: Array, maxima: Array) -> Array:
    """Return a mask of the samples whose value range is far outside that of the median non-blank sample."""
    ranges = maxima - minima
    non_blank = np.flatnonzero(ranges)
    if not len(non_blank):
        return np.zeros(len(ranges), bool)
    median_index = non_blank[np.argsort(ranges[non_blank])[(len(non_blank) - 1) // 2]]
    margin = OUTLIER_DISTANCE * ranges[median_index]
    return np.asarray((minima < minima[median_index] - margin) | (maxima > maxima[median_index] + margin))


def _scale_range(values: Array, low: float, high: float) -> Array:
    scaled: Array = (values.astype(np.float32) - low) * (255 / ((high - low) or 1)) + 0.5
    return scaled.clip(0, 255, out=scaled)
