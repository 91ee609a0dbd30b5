"""Distinguishes a gutter between text columns from a wide space in a line or between table cells.

Lengths are in glyph heights, unless they are stated in pixels.
"""

from itertools import groupby

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import get_heights

MIN_GUTTER_WIDTH = 1.1
MIN_GUTTER_HEIGHT = 6
MIN_COLUMN_WIDTH = 9  # a narrower column belongs to a table or holds list numbers
MAX_LABEL_WIDTH = 16
MIN_TABLE_ROWS = 4  # the minimum number of consecutive aligned rows that indicates a table
MIN_TEXT_HEIGHT = 6  # pixels; smaller components are probably a texture, such as dithering or a halftone
MAX_TEXTURE_COST = 4_000_000  # the limit on gap count * word count for gutter tests in a texture


class GutterFinder:
    """A gutter is a vertical strip of whitespace through several lines, with running text on both sides."""

    def __init__(self, word_boxes: Array, glyph_height: float) -> None:
        """`word_boxes` and `glyph_height` are in pixels."""
        self._glyph_height = glyph_height
        self._words = word_boxes / glyph_height
        self._y_centers = (self._words[:, 1] + self._words[:, 3]) / 2

    def find_gutters(self, left_boxes: Array, right_boxes: Array) -> Array:
        """Return whether a gutter separates each pair of boxes, which are in pixels."""
        starts, ends = left_boxes[:, 2] / self._glyph_height, right_boxes[:, 0] / self._glyph_height
        y_centers = (right_boxes[:, 1] + right_boxes[:, 3]) / 2 / self._glyph_height
        is_gutter: Array = ends - starts >= MIN_GUTTER_WIDTH
        wide_gaps = np.flatnonzero(is_gutter)
        # Each test scans all words, so in a large texture every wide gap counts as a gutter without a test.
        if self._glyph_height >= MIN_TEXT_HEIGHT or len(wide_gaps) * len(self._words) <= MAX_TEXTURE_COST:
            is_gutter[wide_gaps] = [self._is_gutter(starts[gap], ends[gap], y_centers[gap]) for gap in wide_gaps]
        return is_gutter

    def _is_gutter(self, start: float, end: float, y: float) -> bool:
        """Extend vertical strips from the gap between `start` and `end` at `y`, up and down to the nearest words."""
        x0, y0, x1, y1 = self._words[(self._words[:, 0] < end) & (self._words[:, 2] > start)].T
        half_width = MIN_GUTTER_WIDTH / 2
        xs = np.linspace(start + half_width, end - half_width, int(2 * (end - start)) - 1)[:, None]
        obstructs = (x0 < xs + half_width - 0.1) & (x1 > xs - half_width + 0.1)
        tops = np.where(obstructs & (y1 + y0 < 2 * y), y1, -1e6).max(axis=1, initial=-1e6)
        bottoms = np.where(obstructs & (y1 + y0 >= 2 * y), y0, 1e6).min(axis=1, initial=1e6)
        strips = zip(xs[:, 0].tolist(), tops.tolist(), bottoms.tolist(), strict=True)
        for (top, bottom), equal_strips in groupby(strips, key=lambda strip: strip[1:]):
            if bottom - top >= MIN_GUTTER_HEIGHT:
                words = self._words[(self._y_centers > top) & (self._y_centers < bottom)]
                if _separates_columns(words, next(equal_strips)[0], start, end, y):
                    return True
        return False


def _separates_columns(words: Array, x: float, start: float, end: float, y: float) -> bool:
    """Whether the `words` beside the strip at `x` form two columns. Words far inside the gap are ignored."""
    left, right = words[words[:, 0] < x], words[words[:, 0] >= max(x, end - 4)]
    # The tolerance allows a row to start with a quote or a noise component.
    first_words = right[right[:, 0] < end + 1.5]
    if not (len(left) and len(first_words)):
        return False
    if end - start > 4:
        left_rows = _find_row_centers(left[left[:, 0] < start])
        right_rows = _find_row_centers(right[right[:, 0] < end + MIN_COLUMN_WIDTH])
        if _are_rows_misaligned(left_rows, right_rows, y):
            return True
    # The right column's margin is the most common line start. Centered lines have no margin, but have a wide gap.
    first_words = _select_left_aligned(first_words, tolerance=0.3 if end - x < 3 and x - start < 3 else 2)
    left, right = _select_same_rows(left, first_words), _select_same_rows(right, first_words)
    if not len(left):
        return False
    left_edge, right_edge = left[:, 2].max(), right[:, 0].min()
    # Spaces can align by coincidence, so a narrower gutter must span more lines.
    gutter_width = right_edge - left_edge
    min_line_count = 8 if gutter_width < 2 else 5 if gutter_width < 3.2 else 3
    if min(len(first_words), 2 * np.sum(left[:, 2] > left_edge - 5) + 1) < min_line_count:
        return False
    left_width = _measure_column_width(left_edge - left[:, 2], left_edge - left[:, 0])
    right_width = _measure_column_width(right[:, 0] - right_edge, right[:, 2] - right_edge)
    return min(left_width, right_width) >= MIN_COLUMN_WIDTH and not _are_form_labels(left, first_words, left_width)


def _select_left_aligned(words: Array, tolerance: float) -> Array:
    """Return the largest set of words whose left edges are within `tolerance` of one of them."""
    edges, edge_indices, counts = np.unique(words[:, 0], return_inverse=True, return_counts=True)
    is_aligned = np.abs(edges[:, None] - edges) < tolerance
    best_edge = edge_indices[(is_aligned @ counts)[edge_indices].argmax()]
    return np.asarray(words[is_aligned[best_edge][edge_indices]])


def _select_same_rows(words: Array, references: Array) -> Array:
    """Return the words that overlap any of `references` vertically."""
    references = references[references[:, 1].argsort()]
    max_bottoms = np.concatenate([[-np.inf], np.maximum.accumulate(references[:, 3])])
    return np.asarray(words[max_bottoms[references[:, 1].searchsorted(words[:, 3])] > words[:, 1]])


def _find_row_centers(words: Array) -> Array:
    """Cluster the words into rows, and return the y of each row's center in ascending order."""
    centers = np.sort(words[:, 1] + words[:, 3]) / 2
    labels = np.cumsum(np.diff(centers, prepend=centers[:1]) > 0.8)
    return np.asarray(np.bincount(labels, centers) / np.bincount(labels))


def _are_rows_misaligned(left_rows: Array, right_rows: Array, y: float) -> bool:
    """Whether the two sides have independent rows, as a sidebar and a page do. Table columns share their rows."""
    row_count = min(len(left_rows), len(right_rows))
    if row_count < 3:
        return False
    left_index, right_index = (int(np.abs(rows - y).argmin()) for rows in (left_rows, right_rows))
    for offset in range(min(left_index, right_index, MIN_TABLE_ROWS - 1) + 1):
        left = left_rows[left_index - offset :][:MIN_TABLE_ROWS]
        right = right_rows[right_index - offset :][:MIN_TABLE_ROWS]
        if len(left) == len(right) == MIN_TABLE_ROWS and np.abs(left - right).max() < 0.4:
            return False
    aligned_count = np.count_nonzero(np.abs(np.subtract.outer(left_rows, right_rows)) < 0.5)
    top, bottom = max(left_rows[0], right_rows[0]) - 0.5, min(left_rows[-1], right_rows[-1]) + 0.5
    overlapping_count = min(int(np.count_nonzero((rows > top) & (rows < bottom))) for rows in (left_rows, right_rows))
    return bool(aligned_count < min(0.5 * row_count, overlapping_count))


def _are_form_labels(words: Array, values: Array, column_width: float) -> bool:
    """Whether `words` meet two of three criteria for form labels: ragged, short and widely spaced."""
    rows = _find_row_centers(values)
    full_rows = _find_row_centers(words[words[:, 2] > words[:, 2].max() - 0.15 * column_width])
    is_ragged = len(full_rows) < 0.7 * len(rows)
    is_widely_spaced = len(rows) > 1 and bool(np.median(np.diff(rows)) > 1.9 * get_heights(words).max())
    return sum([is_ragged, column_width < MAX_LABEL_WIDTH, is_widely_spaced]) >= 2


def _measure_column_width(near_edges: Array, far_edges: Array) -> float:
    """Return the distance to the next vertical gap, given the distances of the word edges from the gutter."""
    order = np.argsort(near_edges)
    extents = np.maximum.accumulate(far_edges[order])
    is_last = np.append(near_edges[order][1:] - extents[:-1] > MIN_GUTTER_WIDTH, True)
    return float(extents[is_last.argmax()])
