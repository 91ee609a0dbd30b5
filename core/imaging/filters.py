"""Neighborhood filters on arrays whose first two axes are rows and columns."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array


def dilate(values: Array, radius: int, reduction: np.ufunc = np.maximum) -> Array:
    """Apply `reduction` over a square window of `radius` around each element. `np.minimum` gives an erosion."""
    values = values.copy()
    for view in (values, values.swapaxes(0, 1)):
        covered_radius = 0
        while covered_radius < radius:
            step = min(covered_radius + 1, radius - covered_radius)
            view[step:] = reduction(view[step:], view[:-step])
            view[:-step] = reduction(view[:-step], view[step:])
            covered_radius += step
    return values


def pool_blocks(values: Array, block_size: int, reduction: np.ufunc = np.maximum) -> Array:
    """Apply `reduction` over each square block. Blocks at the right and bottom edges may be smaller."""
    for _ in range(2):
        pooled = values[::block_size].copy()
        for offset in range(1, block_size):
            rows = values[offset::block_size]
            reduction(pooled[: len(rows)], rows, out=pooled[: len(rows)])
        values = pooled.swapaxes(0, 1)
    return np.ascontiguousarray(values)


def blur_image(values: Array, sigma: float) -> Array:
    """Apply a Gaussian blur to float `values`, with symmetric padding."""
    radius = int(3 * sigma + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    weights = (kernel / kernel.sum()).astype(values.dtype)
    for _ in range(2):
        padded = np.pad(values, [(radius, radius)] + [(0, 0)] * (values.ndim - 1), mode="symmetric")
        windows = np.lib.stride_tricks.sliding_window_view(padded.reshape(len(padded), -1), len(kernel), axis=0)
        rows = weights @ windows.swapaxes(1, 2)
        values = np.ascontiguousarray(rows.reshape(values.shape).swapaxes(0, 1))
    return values


def compute_true_fraction(mask: Array) -> float:
    """Return the fraction of true elements. This is equivalent to `mask.mean()`, but faster."""
    return int(np.count_nonzero(mask)) / mask.size


def compute_cumulative_histogram(gray: Array) -> Array:
    """For each level of a uint8 image, count the pixels at or below it."""
    return np.fromiter(Image.fromarray(gray).histogram(), int, 256).cumsum()


def apply_block_gain(ink: Array, gain: Array, block_size: int) -> Array:
    """Multiply uint8 `ink` by a per-block `gain` from 1 to 15, with saturation."""
    # Fixed-point arithmetic is several times faster than float.
    fixed_point_gain = (gain * 16 + 0.5).clip(max=255).astype(np.uint8)
    scaled = np.multiply(upsample_blocks(fixed_point_gain, block_size, ink.shape), ink, dtype=np.uint16)
    scaled >>= 4
    return np.asarray(scaled.clip(np.uint16(0), np.uint16(255), out=scaled).astype(np.uint8))


def upsample_blocks(block_values: Array, block_size: int, shape: tuple[int, ...]) -> Array:
    """Interpolate one value per block bilinearly to `shape`."""
    row_step = max(block_size // 4, 1)  # rows within a step are nearly equal, so one is computed and repeated
    row_count = -(-shape[0] // row_step)
    box = (0, 0, shape[1] / block_size, min(row_count * row_step / block_size, len(block_values)))
    interpolated = Image.fromarray(block_values).resize((shape[1], row_count), Image.Resampling.BILINEAR, box)
    return np.asarray(interpolated).repeat(row_step, axis=0)[: shape[0]]
