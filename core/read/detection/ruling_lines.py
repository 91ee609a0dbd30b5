"""Removal of ruling lines, underlines and form boxes, including those that touch or cross text."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import Components, label_components
from glyphtron.core.imaging.filters import dilate
from glyphtron.core.imaging.geometry import find_horizontal_neighbors, get_heights, get_widths, transpose_boxes
from glyphtron.core.imaging.ink import INK_THRESHOLD


def remove_ruling_lines(
    ink: Array, components: Components, glyph_height: float, min_length: float
) -> tuple[Array, Components]:
    """Erase thin horizontal runs longer than `min_length` glyph heights. Return the new ink and its components."""
    is_long = components.ends - components.starts > min_length * glyph_height
    if not is_long.any():
        return ink, components
    has_line = np.zeros(components.count, bool)
    has_line[components.labels[is_long]] = True
    # The transposed masks give vertical runs, within the rows that these components span.
    band = np.s_[max(components.boxes[has_line, 1].min() - 3, 0) : components.boxes[has_line, 3].max() + 3]
    line_mask = components.get_runs_mask(is_long)[band].T
    runs = Components(components.get_mask(has_line)[band].T)
    lengths = runs.ends - runs.starts
    starts_on_line, ends_on_line = line_mask[runs.rows, runs.starts], line_mask[runs.rows, runs.ends - 1]
    is_centered_on_line = line_mask[runs.rows, (runs.starts + runs.ends) // 2]
    is_line_only = (starts_on_line | ends_on_line | is_centered_on_line) & (lengths <= max(0.3 * glyph_height, 2))
    is_box_side = starts_on_line & ends_on_line & ~is_centered_on_line & (lengths > glyph_height)
    is_touching_glyph = (starts_on_line != ends_on_line) & ~is_line_only
    erased = (runs.get_runs_mask(is_line_only | is_box_side) | (runs.get_runs_mask(is_touching_glyph) & line_mask)).T
    ink = ink.copy()
    ink[band] *= ~(erased | (dilate(erased, 1) & (ink[band] <= INK_THRESHOLD)))
    return ink, Components(ink > INK_THRESHOLD)


def find_broken_vertical_lines(boxes: Array, glyph_height: float) -> Array:
    """Return which components are fragments of a vertical hairline. They would be recognized as | or !."""
    heights, widths = get_heights(boxes), get_widths(boxes)
    thin = np.flatnonzero(widths < 0.3 * glyph_height)
    is_long = heights[thin] > np.maximum(2.2 * glyph_height, 12 * widths[thin])
    is_fragment = np.zeros(len(boxes), bool)
    if is_long.any():
        # Widen the boxes to tolerate skew.
        widened = transpose_boxes(boxes[thin]) + glyph_height * np.array([0, -0.15, 0, 0.15])
        labels = label_components(len(thin), *find_horizontal_neighbors(widened, max_gap=5, max_height_ratio=2))
        is_line = (np.bincount(labels, is_long) > 0) & (np.bincount(labels, heights[thin]) > 6 * glyph_height)
        is_fragment[thin] = is_line[labels]
    return is_fragment
