"""Skew estimation, and its correction by a vertical shear, which approximates a rotation by a small angle."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import estimate_glyph_height, get_heights
from glyphtron.core.imaging.ink import INK_THRESHOLD

SLICE_COUNT = 12  # the number of vertical slices in which a line's projection profile is computed
MAX_SKEW = 17  # degrees


def extract_band(ink: Array, tops: Array, height: int) -> Array:
    """Return the `height` rows of each column that start at its entry in `tops`, padded with zeros."""
    band = np.zeros((height, len(tops)), np.uint8)
    for start, end in pairwise(np.flatnonzero(np.diff(tops, prepend=tops[0] - 1, append=tops[-1] + 1)).tolist()):
        top = int(tops[start])
        block = ink[max(top, 0) : max(top + height, 0), start:end]
        band[max(-top, 0) : max(-top, 0) + len(block), start:end] = block
    return band


def deskew_line(ink: Array) -> Array:
    """Shear the ink map of a single line so that its horizontal projection profile is sharpest."""
    height, width = ink.shape
    if width < 5 * height or width < 3 * SLICE_COUNT or height > 1000:
        return ink
    sampled = ink[:, : width // (3 * SLICE_COUNT) * 3 * SLICE_COUNT : 3] > INK_THRESHOLD
    profiles = np.zeros((SLICE_COUNT, 3 * height), np.float32)
    slice_width = sampled.shape[1] // SLICE_COUNT
    profiles[:, height:-height] = (sampled.reshape(height, SLICE_COUNT, -1) @ np.ones(slice_width, np.float32)).T
    rises = np.arange(1, 15) * (0.06 * height)
    rises = np.rint(np.concatenate([[0], rises, -rises]))
    shifts = np.rint(rises[:, None] * ((np.arange(SLICE_COUNT) + 0.5) / SLICE_COUNT - 0.5)).astype(int)
    shifted = sliding_window_view(profiles, 2 * height - 2, axis=1)[np.arange(SLICE_COUNT), shifts + height // 2 + 1]
    sharpness = np.square(np.ones(SLICE_COUNT, np.float32) @ shifted).sum(axis=1)
    rise = int(rises[sharpness.argmax()])
    if abs(rise) < 3 or sharpness.max() < 1.02 * sharpness[0]:
        return ink
    tops = np.rint(np.linspace(-rise / 2, rise / 2, width) - abs(rise) / 4).astype(int)
    return extract_band(ink, tops, height + abs(rise) // 2)


def estimate_skew(boxes: Array) -> float:
    """Return the clockwise angle, in degrees, at which the bottoms of the component `boxes` align best."""
    if len(boxes) < 5:
        return 0.0
    heights = get_heights(boxes)
    glyph_height = estimate_glyph_height(heights)
    glyphs = boxes[(heights > 0.6 * glyph_height) & (heights < 2 * glyph_height)]
    glyphs = glyphs[:: len(glyphs) // 1500 + 1]
    x = (glyphs[:, 0] + glyphs[:, 2]) / 2
    if len(glyphs) < 5 or np.ptp(x) < 3 * glyph_height:
        return 0.0

    def compute_sharpness(angles: Array) -> Array:
        projections = (glyphs[:, 3] - np.tan(np.radians(angles))[:, None] * x) * 6 / glyph_height
        bins = (projections - projections.min()).astype(int)
        bin_count = bins.max() + 3
        flat_bins = (bins + bin_count * np.arange(len(angles))[:, None]).ravel()
        counts: Array = np.bincount(flat_bins, minlength=bin_count * len(angles)).reshape(len(angles), -1)
        smoothed = counts[:, 2:] + 2 * counts[:, 1:-1] + counts[:, :-2]
        return np.asarray(np.square(smoothed).sum(axis=1) + counts[:, 0] ** 2)

    coarse_angles = np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.25)
    scores = compute_sharpness(coarse_angles)
    # A few glyphs can align by coincidence, so a nonzero angle must score significantly higher than zero.
    if scores.max() <= (1.02 + 3 / len(glyphs)) * scores[len(coarse_angles) // 2]:
        return 0.0
    fine_angles = coarse_angles[scores.argmax()] + np.arange(-0.25, 0.26, 0.05)
    return float(fine_angles[compute_sharpness(fine_angles).argmax()])
