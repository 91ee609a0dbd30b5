"""Noise components that would be merged into adjacent rows: scanner speckle and the residue of photos."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import label_components
from glyphtron.core.imaging.filters import dilate
from glyphtron.core.imaging.geometry import find_horizontal_neighbors, get_heights

CELL_SIZE = 2  # the grid cell size, in glyph heights
MIN_CLUSTER_SIZE = 25  # the minimum number of components in 3x3 grid cells without text
MIN_SPECKLED_FRACTION = 0.15  # the minimum fraction of text-free cells that contain speckle
MIN_PERIOD_AREA = 0.035  # the minimum area of a period, in squared glyph heights
MIN_WORD_LENGTH = 4  # the minimum number of adjacent glyphs that count as text, even inside a noise cluster


def find_speckle(boxes: Array, areas: Array, glyph_height: float) -> Array:
    """If the blank areas of the page are speckled, return which components are no larger than that noise."""
    rows, columns = _compute_cell_indices(boxes, glyph_height)
    is_glyph = get_heights(boxes) > 0.5 * glyph_height
    has_glyph = np.zeros((rows.max(initial=0) + 1, columns.max(initial=0) + 1), bool)
    has_glyph[rows[is_glyph], columns[is_glyph]] = True
    is_blank = ~dilate(has_glyph, 1)
    is_isolated = is_blank[rows, columns]
    cells = np.ravel_multi_index((rows[is_isolated], columns[is_isolated]), is_blank.shape)
    _, counts = np.unique(cells, return_counts=True)
    speckled_count = np.count_nonzero(counts <= 3)  # the cells of a photo contain more components
    if speckled_count < max(MIN_SPECKLED_FRACTION * is_blank.sum(), MIN_CLUSTER_SIZE):
        return np.zeros(len(boxes), bool)
    return np.asarray(areas <= min(np.quantile(areas[is_isolated], 0.95), MIN_PERIOD_AREA * glyph_height**2))


def find_noise_clusters(boxes: Array, glyph_height: float) -> Array:
    """Return a mask of the noise components in dense clusters without text. Glyph-sized components are excluded."""
    rows, columns = _compute_cell_indices(boxes, glyph_height)
    is_glyph = get_heights(boxes) > 0.6 * glyph_height
    if np.count_nonzero(~is_glyph) < MIN_CLUSTER_SIZE:
        return np.zeros(len(boxes), bool)
    pairs = find_horizontal_neighbors(boxes[is_glyph], max_gap=1.2, max_height_ratio=1.9)
    word_labels = label_components(int(is_glyph.sum()), *pairs)
    text = np.flatnonzero(is_glyph)[np.bincount(word_labels)[word_labels] >= MIN_WORD_LENGTH]
    counts = np.zeros((rows.max() + 3, columns.max() + 3), np.int32)  # padded by one cell
    np.add.at(counts, (rows + 1, columns + 1), 1)
    counts[rows[text] + 1, columns[text] + 1] = 0
    windows = sliding_window_view(counts, (3, 3))[rows, columns]
    return np.asarray(~is_glyph & (windows[:, 1, 1] > 0) & (windows.sum(axis=(1, 2)) >= MIN_CLUSTER_SIZE))


def _compute_cell_indices(boxes: Array, glyph_height: float) -> tuple[Array, Array]:
    """Return the grid row and column of each box's center."""
    columns, rows = ((boxes[:, :2] + boxes[:, 2:]) / (2 * CELL_SIZE * glyph_height)).astype(int).T
    return rows, columns
