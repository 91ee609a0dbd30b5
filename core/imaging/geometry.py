"""Operations on bounding boxes, given as (boxes, 4) arrays of left, top, right and bottom."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import expand_ranges

X_AXIS, Y_AXIS = 0, 1
MAX_WEIGHTED_HEIGHT = 12  # the cap, in pixels, on the height that weights a component


def get_heights(boxes: Array) -> Array:
    return np.asarray(boxes[:, 3] - boxes[:, 1])


def get_widths(boxes: Array) -> Array:
    return np.asarray(boxes[:, 2] - boxes[:, 0])


def transpose_boxes(boxes: Array) -> Array:
    """Swap the x and y axes."""
    return boxes[:, [1, 0, 3, 2]]


def compute_overlap(first: Array, second: Array, axis: int) -> Array:
    """Return the overlap along `axis`, which is negative for a gap. The arguments are broadcast."""
    end: Array = np.minimum(first[..., axis + 2], second[..., axis + 2])
    start: Array = np.maximum(first[..., axis], second[..., axis])
    overlap: Array = end - start
    return overlap


def estimate_glyph_height(heights: Array) -> float:
    """Return the median of `heights`, weighted by capped squared height so that noise components do not dominate."""
    if not len(heights):
        return 1.0
    heights = np.sort(heights)
    cumulative_weights = np.cumsum(np.minimum(heights, MAX_WEIGHTED_HEIGHT) ** 2)
    return float(heights[np.searchsorted(cumulative_weights, cumulative_weights[-1] / 2)])


def find_horizontal_neighbors(boxes: Array, max_gap: float, max_height_ratio: float) -> tuple[Array, Array]:
    """Return the left and right indices of the pairs of boxes that are mutual nearest neighbors in a row.

    `max_gap` is relative to the mean height of the pair.
    """
    if len(boxes) < 2:
        return np.zeros(0, int), np.zeros(0, int)
    heights = get_heights(boxes)
    band_height = max(float(np.sort(heights)[len(heights) // 2]) / 2, 1)
    indices, bands = expand_ranges(
        (boxes[:, 1] // band_height).astype(int), ((boxes[:, 3] - 1) // band_height).astype(int) + 1
    )
    order = np.lexsort((boxes[indices, 0], bands))
    indices, bands = indices[order], bands[order]
    # The next box in a band may be a noise component or a diacritic, so the next three are candidates.
    left, right = np.concatenate(
        [np.stack([indices[:-lag], indices[lag:]])[:, bands[:-lag] == bands[lag:]] for lag in (1, 2, 3)], axis=1
    )
    x0, y0, x1, y1 = np.ascontiguousarray(boxes.T)  # indexing a contiguous column is much faster
    shorter, taller = np.minimum(heights[left], heights[right]), np.maximum(heights[left], heights[right])
    gaps = x0[right] - x1[left]
    overlaps = np.minimum(y1[left], y1[right]) - np.maximum(y0[left], y0[right])
    is_valid = (
        (gaps <= max_gap * (shorter + taller) / 2)
        & (taller <= max_height_ratio * shorter)
        & (overlaps >= 0.55 * shorter)
    )
    order = np.flatnonzero(is_valid)[np.argsort(gaps[is_valid], kind="stable")]
    left, right, ranks = left[order], right[order], np.arange(len(order))
    is_nearest = np.ones(len(order), bool)
    for side in (left, right):
        best_ranks = np.full(len(boxes), len(order))
        np.minimum.at(best_ranks, side, ranks)
        is_nearest &= best_ranks[side] == ranks
    return left[is_nearest], right[is_nearest]


def group_indices(labels: Array) -> list[Array]:
    """Return the indices of each label, for the labels from 0 to the maximum."""
    if not len(labels):
        return []
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
