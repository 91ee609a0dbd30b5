"""Grouping of boxes into rows, which may contain wide gaps but never cross a gutter."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import label_components
from glyphtron.core.imaging.geometry import find_horizontal_neighbors, get_heights, get_widths, group_indices
from glyphtron.core.read.layout.gutters import GutterFinder

DROP_CAP_RATIO = 1.45  # the minimum height of a drop cap, relative to the row that it starts


def group_rows(region_boxes: Array, word_boxes: Array, glyph_height: float) -> list[Array]:
    """Return the region indices of each row, from left to right.

    The boxes should cover only recognized text, because the noise components of a photo would obstruct the gutters.
    """
    boxes = crop_drop_caps(region_boxes)
    left, right = find_horizontal_neighbors(boxes, max_gap=np.inf, max_height_ratio=2.1)
    labels = label_rows(boxes, left, right, GutterFinder(word_boxes, glyph_height))
    return [row[boxes[row, 0].argsort()] for row in group_indices(labels)]


def label_rows(boxes: Array, left: Array, right: Array, gutter_finder: GutterFinder) -> Array:
    """Return the row label of each box, after joining the `left` and `right` pairs that no gutter separates."""
    is_separated = gutter_finder.find_gutters(boxes[left], boxes[right])
    return label_components(len(boxes), left[~is_separated], right[~is_separated])


def crop_drop_caps(boxes: Array) -> Array:
    """Crop each drop cap to the first of the rows beside it, so that it is grouped with that row."""
    boxes, heights = boxes.copy(), get_heights(boxes)
    for index in np.flatnonzero(get_widths(boxes) < 1.5 * heights):
        box = boxes[index]
        is_first_row = (
            (heights[index] > DROP_CAP_RATIO * heights)
            & (np.abs(boxes[:, 1] - box[1]) < 0.6 * heights)
            & (np.abs(boxes[:, 0] - box[2]) < heights)
        )
        if is_first_row.any():
            box[1::2] = boxes[is_first_row.argmax(), 1::2]
    return boxes
