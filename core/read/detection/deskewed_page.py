"""A page's ink map rotated upright, from which regions are cropped and mapped back to the source image."""

import math

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import get_heights
from glyphtron.core.read.detection.deskew import estimate_skew, extract_band
from glyphtron.core.read.detection.grouping import ComponentGroup
from glyphtron.core.read.detection.text_components import TextComponents, find_text_components
from glyphtron.core.read.regions import PageTransform, TextRegion

MAX_SHEAR_ANGLE = 1.2  # degrees; up to this angle, a shear is as accurate as a rotation and much faster
CURL_WINDOW = 12  # the number of glyphs per sample point of a curved baseline


class DeskewedPage:
    """`boxes` are the component boxes on the upright page. The residual slope of the ink is removed from them."""

    def __init__(self, components: TextComponents, quarter_turns: int, source_size: tuple[int, int]) -> None:
        """`components` are those of the source image after `quarter_turns` counterclockwise rotations."""
        boxes, self._ink = components
        angle, skew = 90.0 * quarter_turns, estimate_skew(boxes)
        if abs(skew) > MAX_SHEAR_ANGLE:
            angle += skew
            rotated = Image.fromarray(self._ink).rotate(skew, Image.Resampling.BICUBIC, expand=True)
            boxes, self._ink = find_text_components(np.asarray(rotated))
            skew = float(np.clip(estimate_skew(boxes), -MAX_SHEAR_ANGLE, MAX_SHEAR_ANGLE))
        slope = math.tan(math.radians(skew))
        self.transform = PageTransform(angle, slope, source_size, (self._ink.shape[1], self._ink.shape[0]))
        self.boxes = boxes.astype(float)
        self.boxes[:, 1::2] -= slope * (boxes[:, :1] + boxes[:, 2:3]) / 2

    def extract_region(self, group: ComponentGroup) -> TextRegion:
        heights = get_heights(group.glyph_boxes)
        glyph_height = float(np.median(heights))
        left = max(int(group.box[0] - 0.2 * glyph_height - 1), 0)
        right = min(int(group.box[2] + 0.2 * glyph_height + 2), self._ink.shape[1])
        _, top, _, bottom = group.box.tolist()
        baseline_y = np.sort(group.glyph_boxes[:, 3])[(len(heights) - 1) // 2]
        points = [(left, top), (right, top), (right, bottom), (left, bottom), (left, baseline_y), (right, baseline_y)]
        top_left, top_right, bottom_right, bottom_left, baseline_start, baseline_end = (
            (x, y) for x, y in self.transform.map_to_source(np.array(points)).tolist()
        )
        ink = self._rectify_ink(group, left, right, glyph_height)
        polygon = top_left, top_right, bottom_right, bottom_left
        return TextRegion(polygon, (baseline_start, baseline_end), ink, heights)

    def _rectify_ink(self, group: ComponentGroup, left: int, right: int, glyph_height: float) -> Array:
        """Crop the columns from `left` to `right` around `group`, shifting them so that its baseline is straight."""
        x = np.arange(left, right)
        offsets = self.transform.slope * x
        top, bottom = group.box[1], group.box[3]
        # Estimate the curved baseline from each window's median bottom edge.
        if len(group.glyph_boxes) >= 2 * CURL_WINDOW:
            glyphs = group.glyph_boxes[np.argsort(group.glyph_boxes[:, 0])]
            windows = np.median(glyphs[: len(glyphs) // CURL_WINDOW * CURL_WINDOW].reshape(-1, CURL_WINDOW, 4), axis=1)
            bottoms = windows[:, 3]
            if np.ptp(bottoms) > 0.25 * glyph_height + 1:
                offsets = offsets + np.interp(x, windows[:, 0], bottoms - bottoms.mean())
                top, bottom = top + bottoms.mean() - bottoms.min(), bottom + bottoms.mean() - bottoms.max()
        offset_range = np.ptp(offsets)
        if offset_range < 0.15 * glyph_height + 1:
            top, bottom = top - offset_range / 2, bottom + offset_range / 2
            offsets = np.full(len(x), offsets.mean())
        margin = 0.1 * glyph_height + 1
        tops = np.rint(top - margin + offsets).astype(int)
        return extract_band(self._ink[:, left:right], tops, max(round(bottom - top + 2 * margin), 1))
