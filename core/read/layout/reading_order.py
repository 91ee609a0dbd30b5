"""Reading order by recursive XY-cut: a page is split into sections, each section into columns, and so on."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import X_AXIS, Y_AXIS, compute_overlap, get_heights
from glyphtron.core.read.layout.blocks import find_blocks

MIN_HEADING_HEIGHT = 1.1  # a multiple of the median row height


def order_blocks(row_boxes: Array) -> list[Array]:
    """Return the row indices of each block, with the blocks in reading order."""
    blocks = find_blocks(row_boxes)
    boxes = np.array([_compute_block_box(row_boxes[block]) for block in blocks])
    xy_cut = _XyCut(boxes, np.array([len(block) for block in blocks]), float(np.median(get_heights(row_boxes))))
    return [blocks[index] for index in xy_cut.order_area(np.arange(len(blocks)), is_page=True)]


def _compute_block_box(rows: Array) -> list[float]:
    """Return the bounding box without up to two outlier rows, which noise may have extended across a gutter."""
    outliers = min(len(rows) // 5, 2)
    return [np.sort(rows[:, 0])[outliers], rows[:, 1].min(), np.sort(rows[:, 2])[-1 - outliers], rows[:, 3].max()]


class _XyCut:
    """The recursive XY-cut. Each page area is represented by an array of block indices."""

    def __init__(self, boxes: Array, row_counts: Array, row_height: float) -> None:
        self._boxes, self._row_counts, self._row_height = boxes, row_counts, row_height

    def order_area(self, area: Array, is_page: bool = False) -> list[int]:
        for subareas in (self._split_sections(area, is_page), self._split_area(area, X_AXIS)):
            if len(subareas) > 1:
                return [index for subarea in subareas for index in self.order_area(subarea)]
        return [int(area[index]) for index in _sort_topologically(self._boxes[area], self._row_counts[area])]

    def _split_area(self, area: Array, axis: int) -> list[Array]:
        """Split at each gap in the projection on `axis`: X_AXIS gives columns, and Y_AXIS gives bands."""
        area = area[self._boxes[area, axis].argsort()]
        extents = np.maximum.accumulate(self._boxes[area, axis + 2])
        return np.split(area, np.flatnonzero(self._boxes[area[1:], axis] >= extents[:-1]) + 1)

    def _split_sections(self, area: Array, is_page: bool) -> list[Array]:
        """Split into bands, and merge consecutive bands that share their columns."""
        bands = self._split_area(area, Y_AXIS)
        finished: list[Array] = []
        while is_page and len(bands) > 1 and self._is_header(bands[0], area):
            finished.append(bands.pop(0))
        footer = [bands.pop()] if is_page and len(bands) > 1 and self._row_counts[bands[-1]].max() == 1 else []
        pending: list[Array] = []
        for index, band in enumerate(bands):
            if pending and index + 1 < len(bands) and self._is_section_heading(pending[-1], band, bands[index + 1]):
                finished, pending = [*finished, *pending, band], []
                continue
            pending.append(band)
            while len(pending) > 1 and self._share_columns(*pending[-2:]):
                pending[-2:] = [np.concatenate(pending[-2:])]
        return finished + pending + footer

    def _share_columns(self, upper: Array, lower: Array) -> bool:
        column_count = max(len(self._split_area(area, X_AXIS)) for area in (upper, lower))
        return 1 < column_count <= len(self._split_area(np.concatenate([upper, lower]), X_AXIS))

    def _is_header(self, band: Array, page: Array) -> bool:
        """Whether `band` is a title or a right-aligned running head. Column headings start at a column margin."""
        if self._row_counts[band].max() > 1:
            return False
        if len(band) == 1:
            return True
        left, _, right, _ = self._boxes[band[self._boxes[band, 0].argmax()]]
        is_at_margin = np.count_nonzero(np.abs(self._boxes[page, 0] - left) < self._row_height) > 1
        return bool(right > self._boxes[page, 2].max() - self._row_height and not is_at_margin)

    def _is_section_heading(self, above: Array, band: Array, below: Array) -> bool:
        """Whether `band` is a single row that starts a new section, although it fits in a column of `above`."""
        if self._row_counts[band].sum() > 1:
            return False
        if not self._share_columns(above, below):
            return True
        # The heading belongs to one column if the other columns have a gap large enough for a figure beside it.
        row = self._boxes[band]
        upper, lower = (
            boxes[compute_overlap(boxes, row, X_AXIS) < 0] for boxes in (self._boxes[above], self._boxes[below])
        )
        gap = lower[:, 1].min(initial=10**9) - upper[:, 3].max(initial=-(10**9))
        return bool(get_heights(row)[0] > MIN_HEADING_HEIGHT * self._row_height and gap < 8 * self._row_height)


def _sort_topologically(boxes: Array, row_counts: Array) -> list[int]:
    """Order blocks that no cut separates: each follows the blocks above it and to its left."""
    x, y = (boxes[:, :2] + boxes[:, 2:]).T
    heights = get_heights(boxes)
    same_column = compute_overlap(boxes[:, None], boxes, X_AXIS) > 0
    same_row = compute_overlap(boxes[:, None], boxes, Y_AXIS) > 0.3 * np.minimum(heights, heights[:, None])
    precedes = np.where(same_row, x[:, None] < x, same_column & (y[:, None] < y))
    # An inset, such as a caption that the columns wrap around, has the lowest priority and no successors.
    is_inset = (same_row & same_column & (row_counts[:, None] > 2 * row_counts)).any(axis=0)
    precedes[is_inset] = False
    is_pending, in_degrees = np.ones(len(boxes), bool), precedes.sum(axis=0)
    order: list[int] = []
    while is_pending.any():
        is_ready = is_pending & (in_degrees == in_degrees[is_pending].min())
        for is_preferred in (~is_inset, same_column[order[-1]] if order else is_ready):  # prefer the current column
            if (is_ready & is_preferred).any():
                is_ready = is_ready & is_preferred
        order.append(int(np.where(is_ready, boxes[:, 1], np.inf).argmin()))
        is_pending[order[-1]] = False
        in_degrees -= precedes[order[-1]]
    return order
