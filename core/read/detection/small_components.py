"""Assignment of diacritics, punctuation, underscores and bullets, which are not aligned with glyphs, to rows."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import merge_boxes_by_group
from glyphtron.core.imaging.geometry import X_AXIS, Y_AXIS, compute_overlap, get_heights, get_widths
from glyphtron.core.read.layout.rows import DROP_CAP_RATIO

MAX_GROUPS = 3000


def merge_small_groups(boxes: Array, height_sums: Array, counts: Array) -> tuple[Array, Array]:
    """Merge into each group, largest first, the diacritics, punctuation and fragments in its row.

    `counts` and `height_sums` are the number and total height of each group's components. Return the enlarged boxes and
    the indices of the remaining (parent) groups.
    """
    heights, centers = get_heights(boxes), (boxes[:, 1] + boxes[:, 3]) / 2
    is_x_height = heights < 1.25 * height_sums / counts  # without ascenders, quotes and diacritics are farther away
    order = np.argsort(centers)
    starts = centers[order].searchsorted(boxes[:, 1] - np.where(is_x_height, 0.65, 0.45) * heights)
    ends = centers[order].searchsorted(boxes[:, 3] + np.where(is_x_height, 0.5, 0.33) * heights)
    assignments, best_costs = np.arange(len(boxes)), np.full(len(boxes), np.inf)
    parents: list[int] = []
    for parent in np.argsort(-height_sums, kind="stable").tolist():
        if len(parents) == MAX_GROUPS:
            break
        if assignments[parent] != parent:
            continue
        parents.append(parent)
        best_costs[parent] = 0
        candidates = order[starts[parent] : ends[parent]]
        # A small group between two close rows is reassigned to the row with the lower cost.
        is_reassignable = (best_costs[candidates] > 0) & (heights[candidates] < 0.7 * heights[parent])
        candidates = candidates[np.isinf(best_costs[candidates]) | is_reassignable]
        if len(candidates):
            box, candidate_boxes = boxes[parent], boxes[candidates]
            costs = _compute_assignment_costs(box, candidate_boxes)
            has_more_components = counts[candidates] > max(counts[parent], 3)
            max_gaps = _compute_max_gaps(box, candidate_boxes, has_more_components, is_x_height[parent])
            is_merged = _grow_group(box, candidate_boxes, np.where(costs < best_costs[candidates], max_gaps, -np.inf))
            assignments[candidates[is_merged]], best_costs[candidates[is_merged]] = parent, costs[is_merged]
    # A merged child group may extend into another row, so the height that it adds is limited. Underscores have a larger
    # limit.
    top_margins = (np.where(is_x_height, 0.6, 0.25) * heights)[assignments]
    bottom_margins = np.where(_is_dash_shaped(boxes, heights[assignments]), 2.5, 0.6) * top_margins
    clipped = boxes.copy()
    clipped[:, 1] = np.maximum(boxes[:, 1], boxes[assignments, 1] - top_margins)
    clipped[:, 3] = np.minimum(boxes[:, 3], boxes[assignments, 3] + bottom_margins)
    return merge_boxes_by_group(clipped, assignments, len(boxes)), np.array(parents, int)


def attach_isolated_symbols(boxes: Array, groups: Array, glyph_height: float) -> Array:
    """Extend `boxes` in place over isolated dashes and bullets in their rows. Return the `groups` of text height."""
    heights, widths = get_heights(boxes[groups]), get_widths(boxes[groups])
    is_small = heights < max(0.6 * glyph_height, min(glyph_height, 4))
    text = groups[~is_small & (widths > heights)]
    has_symbol_width = (widths >= 0.3 * glyph_height) & (widths < 2.5 * glyph_height)
    symbols = groups[is_small & has_symbol_width & ((heights >= 0.3 * glyph_height) | (widths >= 2 * heights))]
    if len(symbols) > len(text):  # symbols that outnumber the text groups are noise
        symbols = symbols[:0]
    attached = set()
    for symbol in symbols:
        distances = np.abs(boxes[groups[is_small], :2] - boxes[symbol, :2]).max(axis=1)
        if np.count_nonzero(distances < 3 * glyph_height) > 3:  # part of a cluster, as in a photo
            continue
        relative_y = ((boxes[symbol, 1] + boxes[symbol, 3]) / 2 - boxes[text, 1]) / get_heights(boxes[text])
        is_same_row = (relative_y > 0.3) & (relative_y < 0.75)
        gaps = np.where(is_same_row, -compute_overlap(boxes[text], boxes[symbol], X_AXIS), np.inf)
        if gaps.min() < 15 * glyph_height:
            box = boxes[text[gaps.argmin()]]
            box[0], box[2] = min(box[0], boxes[symbol, 0]), max(box[2], boxes[symbol, 2])
            attached.add(symbol)
    has_text_height = heights >= max(0.3 * glyph_height, min(glyph_height, 4))
    return np.array([group for group in groups[has_text_height] if group not in attached], int)


def _compute_assignment_costs(parent: Array, candidates: Array) -> Array:
    """Return each candidate's cost of assignment to `parent`, which increases with vertical distance.

    Diacritics are above a row, and only underscores are far below it.
    """
    height, centers = parent[3] - parent[1], (candidates[:, 1] + candidates[:, 3]) / 2
    above, below = np.maximum(parent[1] - centers, 0) / height, np.maximum(centers - parent[3], 0) / height
    default_costs = np.where(below < 0.15, above + 3 * below, np.inf)
    return np.asarray(np.where(_is_dash_shaped(candidates, height), 4 * above + 0.3 * below, default_costs))


def _is_dash_shaped(boxes: Array, row_height: Array) -> Array:
    return np.asarray(get_widths(boxes) >= np.maximum(2.5 * get_heights(boxes), 0.45 * row_height))


def _compute_max_gaps(parent: Array, candidates: Array, has_more_components: Array, is_x_height: bool) -> Array:
    """Return the largest horizontal gap across which each candidate may be merged into `parent`."""
    row_height, heights, widths = parent[3] - parent[1], get_heights(candidates), get_widths(candidates)
    is_aligned = compute_overlap(candidates, parent, Y_AXIS) >= 0.5 * np.minimum(heights, row_height)
    is_narrow = widths < 3 * row_height
    small_ratio = 0.7 if is_x_height else 0.45
    is_small = is_narrow & (heights < small_ratio * row_height)
    gaps: Array = np.where(is_aligned & is_narrow, 1.1, np.where(is_aligned | is_small, small_ratio, -np.inf))
    gaps *= row_height
    gaps[is_aligned & ~is_narrow & (heights < 0.25 * row_height)] = 1.8 * row_height  # a dot leader
    gaps[has_more_components & (heights < 0.4 * row_height)] = -np.inf  # small text beside a large component
    is_tall = heights > DROP_CAP_RATIO * row_height  # merged only if it is horizontally inside the parent
    gaps[is_tall] = np.where(heights[is_tall] < 2.5 * row_height, -0.8 * widths[is_tall], -np.inf)
    return gaps


def _grow_group(parent: Array, candidates: Array, max_gaps: Array) -> Array:
    """Return which candidates are merged. Each widens the parent, which may bring others within `max_gaps`."""
    box, is_merged = parent.copy(), np.zeros(len(candidates), bool)
    while (is_new := ~is_merged & (-compute_overlap(candidates, box, X_AXIS) <= max_gaps)).any():
        is_merged |= is_new
        box[0], box[2] = min(box[0], candidates[is_new, 0].min()), max(box[2], candidates[is_new, 2].max())
    return is_merged
