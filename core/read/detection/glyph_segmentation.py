"""Segmentation of an ink map into rows of separate characters."""

from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import Components
from glyphtron.core.imaging.filters import dilate
from glyphtron.core.imaging.geometry import get_heights
from glyphtron.core.read.document import Box, merge_boxes

MAX_SEGMENTS = 5000  # an image with more segments is treated as noise


class Segment(NamedTuple):
    ink: Array  # excludes the ink of slanted neighbors that extend into `box`
    box: Box


def segment_glyphs(ink: Array, components: Components, speck_fraction: float) -> list[list[Segment]]:
    """Return the rows from top to bottom, each from left to right. Stacked components form one segment.

    Components smaller than `speck_fraction` of the typical area are ignored.
    """
    if not components.count:
        return []
    areas = np.sort(components.areas)
    typical_area = areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]
    labels = np.flatnonzero(components.areas >= speck_fraction * typical_area)
    boxes: dict[int, Box] = dict(zip(labels.tolist(), map(tuple, components.boxes[labels].tolist()), strict=True))
    glyph_height = float(np.median(get_heights(components.boxes[components.areas >= typical_area / 2])))
    rows = [_group_characters(row, boxes) for row in _group_rows(boxes, glyph_height)]
    if sum(map(len, rows)) > MAX_SEGMENTS:
        return []
    return [[_crop_segment(ink, components, group, boxes) for group in row] for row in rows]


def _group_rows(boxes: dict[int, Box], glyph_height: float) -> list[list[int]]:
    centers = {label: (top + bottom) / 2 for label, (_, top, _, bottom) in boxes.items()}
    rows: list[list[int]] = []
    for label in sorted(centers, key=centers.__getitem__):
        if not rows or centers[label] - centers[rows[-1][-1]] > 0.85 * glyph_height:
            rows.append([])
        rows[-1].append(label)
    return rows


def _group_characters(row: list[int], boxes: dict[int, Box]) -> list[list[int]]:
    first, *others = sorted(row, key=lambda label: boxes[label][0] + boxes[label][2])
    groups, group_box = [[first]], boxes[first]
    for label in others:
        if _is_same_character(group_box, boxes[label]):
            groups[-1].append(label)
            group_box = merge_boxes([group_box, boxes[label]])
        else:
            groups.append([label])
            group_box = boxes[label]
    return groups


def _is_same_character(first: Box, second: Box) -> bool:
    x_overlap = min(first[2], second[2]) - max(first[0], second[0])
    y_overlap = min(first[3], second[3]) - max(first[1], second[1])
    min_width = min(first[2] - first[0], second[2] - second[0])
    min_height = min(first[3] - first[1], second[3] - second[1])
    total_height = max(first[3], second[3]) - min(first[1], second[1])
    # Two full-height components are slanted neighbors, unless one is almost contained in the other.
    min_overlap = (0.75 if y_overlap > 0.7 * total_height else 0.25) * min_width
    return x_overlap > min_overlap or (x_overlap > 0 and min_height < 0.4 * total_height)


def _crop_segment(ink: Array, components: Components, labels: list[int], boxes: dict[int, Box]) -> Segment:
    left, top, right, bottom = merge_boxes(boxes[label] for label in labels)
    left, top = max(left - 1, 0), max(top - 1, 0)
    right, bottom = min(right + 1, ink.shape[1]), min(bottom + 1, ink.shape[0])
    mask = np.zeros((bottom - top, right - left), bool)
    for label in labels:
        x0, y0, x1, y1 = boxes[label]
        mask[y0 - top : y1 - top, x0 - left : x1 - left] |= components.crop_component(label)
    return Segment(ink[top:bottom, left:right] * dilate(mask, 1), (left, top, right, bottom))
