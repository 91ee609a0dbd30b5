"""Grouping of connected components into words, and of words into line segments."""

from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import label_components, merge_boxes_by_group
from glyphtron.core.imaging.geometry import (
    estimate_glyph_height,
    find_horizontal_neighbors,
    get_heights,
    group_indices,
)
from glyphtron.core.read.detection.small_components import attach_isolated_symbols, merge_small_groups
from glyphtron.core.read.layout.gutters import GutterFinder
from glyphtron.core.read.layout.rows import DROP_CAP_RATIO, crop_drop_caps, label_rows


class ComponentGroup(NamedTuple):
    box: Array  # the bounding box, including punctuation and diacritics
    glyph_boxes: Array  # the boxes of the components that are aligned in the row


def group_components(boxes: Array) -> list[ComponentGroup]:
    """Return the line segments, in arbitrary order. `boxes` must be deskewed."""
    if not len(boxes):
        return []
    heights = get_heights(boxes)
    glyph_height = estimate_glyph_height(heights)
    word_labels = label_components(len(boxes), *find_horizontal_neighbors(boxes, max_gap=0.7, max_height_ratio=1.9))
    words = merge_boxes_by_group(boxes, word_labels, word_labels.max() + 1)
    gutter_finder = GutterFinder(words[get_heights(words) > 0.5 * glyph_height], glyph_height)
    word_pairs = find_horizontal_neighbors(words, max_gap=2.5, max_height_ratio=2.1)
    labels = label_rows(words, *word_pairs, gutter_finder)[word_labels]
    # A height outlier is a drop cap, a stain, or touching glyphs of two rows, so it gets its own group.
    typical_heights = np.bincount(labels, heights**2) / np.bincount(labels, heights)
    outliers = np.flatnonzero(heights > 1.75 * typical_heights[labels])
    labels[outliers] = labels.max() + 1 + np.arange(len(outliers))
    core_boxes = merge_boxes_by_group(boxes, labels, labels.max() + 1)
    group_boxes, parents = merge_small_groups(core_boxes, np.bincount(labels, heights), np.bincount(labels))
    parents = attach_isolated_symbols(group_boxes, parents, glyph_height)
    members = group_indices(labels)
    pairs = find_horizontal_neighbors(crop_drop_caps(group_boxes[parents]), max_gap=3, max_height_ratio=2.1)
    # Gutters are tested on `core_boxes`, because merged noise components may have filled a gutter.
    rows = group_indices(label_rows(core_boxes[parents], *pairs, gutter_finder))
    groups = []
    for row in rows:
        row_groups = [ComponentGroup(group_boxes[label], boxes[members[label]]) for label in parents[row]]
        groups += _merge_adjacent_groups(row_groups)
    return groups


def _merge_adjacent_groups(row: list[ComponentGroup]) -> list[ComponentGroup]:
    """Sort a row from left to right, and merge the groups separated only by a fragmented glyph or a noise component."""
    first, *others = sorted(row, key=lambda group: group.box[0])
    merged = [first]
    for group in others:
        pair = np.array([merged[-1].box, group.box])
        shorter, taller = sorted(get_heights(pair))
        gap = pair[1, 0] - pair[0, 2]
        if gap < 1.5 * taller and taller < (2 if gap < 0 else DROP_CAP_RATIO) * shorter:
            (box,) = merge_boxes_by_group(pair, np.zeros(2, int), 1)
            merged[-1] = ComponentGroup(box, np.vstack([merged[-1].glyph_boxes, group.glyph_boxes]))
        else:
            merged.append(group)
    return merged
