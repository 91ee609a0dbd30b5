"""Grouping of rows into blocks (consecutive rows of one column), and splitting of blocks into paragraphs."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import label_components
from glyphtron.core.imaging.geometry import X_AXIS, Y_AXIS, compute_overlap, get_heights, get_widths, group_indices


def find_blocks(row_boxes: Array) -> list[Array]:
    """Return the row indices of each block, from top to bottom."""
    labels = label_components(len(row_boxes), *_link_consecutive_rows(row_boxes))
    return [block[np.argsort(row_boxes[block, 1])] for block in group_indices(labels)]


def split_paragraphs(row_indices: Array, boxes: Array) -> list[list[int]]:
    """Split a block at each unusually large line pitch and at each first-line indent. `boxes` are the row boxes."""
    row_height = float(np.median(get_heights(boxes)))
    center_pitches = np.diff(boxes[:, 1] + boxes[:, 3]) / 2
    typical_pitch = min(float(np.quantile(center_pitches, 0.3)), 2 * row_height) if len(center_pitches) else 0
    # The smaller of the top and bottom edge pitches, to reduce the effect of ascenders.
    pitches = np.diff(boxes[:, 1::2], axis=0).min(axis=1)
    is_prose = np.mean(boxes[:, 2] > boxes[:, 2].max() - 5 * row_height) > 0.6  # indents in code are not paragraphs
    paragraphs = [[int(row_indices[0])]]
    for index in range(1, len(boxes)):
        previous, row, following = boxes[index - 1], boxes[index], boxes[min(index + 1, len(boxes) - 1)]
        margin = max(previous[0], following[0]) if index + 1 < len(boxes) else previous[0]
        is_indented = 0.6 * row_height < row[0] - margin < 5 * row_height
        is_full_width = row[2] > max(previous[2], following[2]) - 0.5 * row_height and row[2] - row[0] > 12 * row_height
        if pitches[index - 1] > 1.3 * typical_pitch + 1 or (is_prose and is_indented and is_full_width):
            paragraphs.append([])
        paragraphs[-1].append(int(row_indices[index]))
    return paragraphs


def _link_consecutive_rows(boxes: Array) -> tuple[Array, Array]:
    """Return the upper and lower indices of the pairs of consecutive rows. The matrices are indexed [upper, lower]."""
    heights, widths, centers = get_heights(boxes), get_widths(boxes), (boxes[:, 1] + boxes[:, 3]) / 2
    overlaps = compute_overlap(boxes[:, None], boxes, X_AXIS)
    offsets = centers - centers[:, None]
    min_heights = np.minimum(heights, heights[:, None])
    is_candidate = (overlaps > 0) & (offsets > 0.5 * min_heights)
    distances = np.where(is_candidate, offsets, np.inf)
    pitch = min(np.median(distances.min(axis=1)), 3.5 * np.median(heights))
    pair_heights = np.minimum(np.maximum(heights, heights[:, None]), 1.3 * min_heights)  # capped for headings
    is_candidate &= offsets < np.maximum(1.6 * pair_heights, 1.3 * pitch)
    # A row with no horizontal neighbor ends every column above it.
    is_isolated = (compute_overlap(boxes[:, None], boxes, Y_AXIS) > 0.15 * heights).sum(axis=1) == 1
    isolated_above = np.searchsorted(np.sort(centers[is_isolated]), centers)
    is_candidate &= isolated_above - (isolated_above + is_isolated)[:, None] <= 0
    is_candidate &= (offsets < 1.5 * distances.min(axis=1, keepdims=True)) & (offsets < 1.5 * distances.min(axis=0))
    # A row that spans two columns, above or below them, belongs to neither.
    covered_below = (is_candidate & (overlaps > 0.7 * widths)).sum(axis=1, keepdims=True)
    covered_above = (is_candidate & (overlaps > 0.7 * widths[:, None])).sum(axis=0)
    overlaps = overlaps * (is_candidate & (covered_below < 2) & (covered_above < 2))
    upper, lower = np.arange(len(boxes)), overlaps.argmax(axis=1)
    is_mutual = (overlaps[upper, lower] > 0) & (overlaps.argmax(axis=0)[lower] == upper)
    return upper[is_mutual], lower[is_mutual]
