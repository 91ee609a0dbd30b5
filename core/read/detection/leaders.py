"""Dot leaders, as in a table of contents. Their dots outnumber the letters and would bias the glyph height."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import label_components, merge_boxes_by_group
from glyphtron.core.imaging.geometry import find_horizontal_neighbors, get_heights, get_widths, transpose_boxes

MIN_DOT_COUNT = 8


def find_leaders(boxes: Array, areas: Array) -> tuple[Array, Array]:
    """Return the bounding box of each leader, and whether each component is a dot of one."""
    heights, widths = get_heights(boxes), get_widths(boxes)
    is_square = np.maximum(heights, widths) <= 2 * np.minimum(heights, widths)
    dots = np.flatnonzero((areas >= 0.6 * heights * widths) & is_square)
    is_leader_dot = np.zeros(len(boxes), bool)
    if len(dots) < MIN_DOT_COUNT:
        return boxes[:0], is_leader_dot
    dot_boxes = boxes[dots]
    left, right = find_horizontal_neighbors(dot_boxes, max_gap=8, max_height_ratio=2)
    vertical_pairs = find_horizontal_neighbors(transpose_boxes(dot_boxes), max_gap=2.5, max_height_ratio=2)
    is_stacked = np.zeros(len(dots), bool)  # marks vertically adjacent dots, as in a halftone
    is_stacked[np.concatenate(vertical_pairs)] = True
    is_spaced = dot_boxes[right, 0] - dot_boxes[left, 2] >= 0.5 * widths[dots[left]]  # excludes small bold letters
    is_linked = is_spaced & ~is_stacked[left] & ~is_stacked[right]
    labels = label_components(len(dots), left[is_linked], right[is_linked])
    is_leader = np.bincount(labels) >= MIN_DOT_COUNT
    is_leader_dot[dots[is_leader[labels]]] = True
    return merge_boxes_by_group(dot_boxes, labels, len(is_leader))[is_leader], is_leader_dot
