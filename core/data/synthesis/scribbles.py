"""Negative samples for glyph models, which train a low confidence on out-of-distribution input."""

import numpy as np

from glyphtron.core.arrays import Array

IMAGE_SIZE = 48
MAX_SEGMENT_COUNT = 40
POINT_COUNT = 800  # per polyline


def generate_scribbles(count: int, rng: np.random.Generator) -> Array:
    """Return (count, IMAGE_SIZE, IMAGE_SIZE) uint8, light on dark: random polylines, and a few noise images."""
    # The vertices are an AR(1) process: independent at a correlation of 0, and a random walk at 1.
    vertices = rng.normal(size=(2, count, MAX_SEGMENT_COUNT + 1))
    correlations = rng.uniform(-0.3, 2.2, count).clip(max=1)
    for index in range(MAX_SEGMENT_COUNT):
        vertices[..., index + 1] += correlations * vertices[..., index]

    positions = np.linspace(0, 1, POINT_COUNT, dtype=np.float32) * rng.integers(11, MAX_SEGMENT_COUNT, (count, 1))
    segment_indices = positions.astype(int)[None]
    starts, ends = (np.take_along_axis(vertices, segment_indices + offset, axis=2) for offset in (0, 1))
    points = starts + (ends - starts) * (positions % 1)
    points -= points.min(axis=2, keepdims=True)
    rows, columns = (2 + points * ((IMAGE_SIZE - 8) / points.max(axis=2, keepdims=True))).astype(int)
    images = np.zeros((count, IMAGE_SIZE, IMAGE_SIZE), np.uint8)
    images[np.arange(count)[:, None], rows, columns] = 255

    for subset in (images[::2], images[::5], images[::7]):  # dilate overlapping subsets to vary the stroke width
        subset[:, 1:] |= subset[:, :-1]
        subset[:, :, 1:] |= subset[:, :, :-1]
    noise_images = images[::12, 1:-1, 1:-1]
    noise_images[...] = 255 * rng.random(noise_images.shape) ** rng.uniform(0.3, 4, (len(noise_images), 1, 1))
    return images
