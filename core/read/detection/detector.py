"""The detection stage, based on the connected components of an ink map."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import (
    estimate_glyph_height,
    find_horizontal_neighbors,
    get_heights,
    transpose_boxes,
)
from glyphtron.core.read.detection.deskewed_page import DeskewedPage
from glyphtron.core.read.detection.grouping import group_components
from glyphtron.core.read.detection.text_components import MAX_GLYPH_COMPONENTS, find_text_components
from glyphtron.core.read.regions import Detection


class ComponentDetector:
    """Detects the lines of one image. `text_ink` is its ink map without frames, ruling lines and figures."""

    def __init__(self, ink: Array) -> None:
        self._ink = ink
        self._boxes, self.text_ink = self._components = find_text_components(ink)

    @property
    def is_blank(self) -> bool:
        return not len(self._boxes)

    @property
    def may_be_single_glyph(self) -> bool:
        return len(self._boxes) <= MAX_GLYPH_COMPONENTS

    @property
    def is_single_row(self) -> bool:
        """Whether two or more components form one horizontal row of similar heights, without a wide gap."""
        heights = get_heights(self._boxes)
        glyph_height = estimate_glyph_height(heights)
        row_height = self._boxes[:, 3].max() - self._boxes[:, 1].min()
        gaps = np.sort(self._boxes[:, 0])[1:] - np.sort(self._boxes[:, 2])[:-1]
        return bool(row_height < 1.45 * heights.max() < 2.9 * glyph_height and gaps.max() < 2 * glyph_height)

    def rank_orientations(self) -> tuple[int, ...]:
        """Return the counterclockwise quarter turns that may make the text upright, most probable first."""
        horizontal_pairs, vertical_pairs = (
            len(find_horizontal_neighbors(boxes, max_gap=0.45, max_height_ratio=2)[0])
            for boxes in (self._boxes, transpose_boxes(self._boxes))
        )
        return (1, 3, 0, 2) if vertical_pairs > 1.3 * horizontal_pairs + 1 else (0, 2, 1, 3)

    def detect_lines(self, quarter_turns: int = 0) -> Detection:
        """Detect the regions that are upright after `quarter_turns` counterclockwise rotations and deskewing."""
        components = self._components
        if quarter_turns:
            components = find_text_components(np.ascontiguousarray(np.rot90(self._ink, quarter_turns)))
        page = DeskewedPage(components, quarter_turns, source_size=(self._ink.shape[1], self._ink.shape[0]))
        groups = sorted(group_components(page.boxes), key=lambda group: -len(group.glyph_boxes))
        return Detection(map(page.extract_region, groups), page.transform)
