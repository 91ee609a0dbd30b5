"""A zoomable view of a page's ink, with a box around each line."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from textual.strip import Strip

from glyphtron.core.arrays import Array
from glyphtron.core.read.document import Box, Point
from glyphtron.tui.read.character_views import render_levels
from glyphtron.tui.read.selection import Selection
from glyphtron.tui.widgets.bitmaps import FRAME, HIGHLIGHT, quantize_levels
from glyphtron.tui.widgets.pane import Pane, render_message

MAX_ZOOM = 64
SCROLL_ZOOM_FACTOR = 1.25
MIN_PEAK_LEVEL = 64  # limits the contrast gain
MIN_OUTLINE_HEIGHT = 6  # the minimum box height, in half-block pixels, for a full outline


class PageView(Pane):
    def __init__(self) -> None:
        super().__init__(title="Image")
        self.placeholder = ""
        self._ink: Array | None = None
        self._selection = Selection()
        self._boxes: list[Box] = []
        self._zoom = 1.0
        self._center: Point = (0, 0)  # the view center in source pixels
        self._scale = 1.0  # half-block pixels per source pixel, as last painted

    def set_ink(self, ink: Array | None) -> None:
        if ink is not self._ink:
            self._ink, self._zoom = ink, 1

    def set_selection(self, selection: Selection) -> None:
        if selection.page is not self._selection.page:
            self._boxes = [] if selection.is_single_glyph else [line.box for line in selection.lines]
        self._selection = selection
        self._center = selection.estimate_center() or self._center

    def zoom_view(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, 1), MAX_ZOOM)
        self.refresh_content()

    def pan_view(self, right: int, down: int) -> None:
        """Pan the view by `right` and `down` terminal cells."""
        x, y = self._center
        self._center = x + right / self._scale, y + 2 * down / self._scale
        self.refresh_content()

    def on_mouse_scroll_down(self) -> None:
        self.zoom_view(1 / SCROLL_ZOOM_FACTOR)

    def on_mouse_scroll_up(self) -> None:
        self.zoom_view(SCROLL_ZOOM_FACTOR)

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        if self._ink is None:
            return render_message(self.color_theme, self.placeholder, width, height)
        image = Image.fromarray(self._ink)
        image_size, pane_size = np.array(image.size), np.array([width, 2 * height])
        self._scale = float((pane_size / image_size).min()) * self._zoom
        visible_size = np.minimum(pane_size / self._scale, image_size)
        origin = np.clip(np.array(self._center) - visible_size / 2, 0, image_size - visible_size)
        self._center = tuple((origin + visible_size / 2).tolist())
        output_size = np.maximum(np.rint(visible_size * self._scale).astype(int), 1)
        visible_box = (*origin, *np.minimum(origin + visible_size, image_size))
        view = image.resize(tuple(output_size.tolist()), Image.Resampling.BOX, visible_box, reducing_gap=2)
        pixels = np.asarray(view, np.float32)
        gain = 255 / max(float(pixels.max()), MIN_PEAK_LEVEL)  # downscaled text has low contrast
        levels = quantize_levels((pixels * gain).astype(np.uint8))
        if self._boxes:
            boxes = np.rint((np.array(self._boxes) - np.tile(origin, 2)) * self._scale).astype(int).tolist()
            for box in boxes:
                _draw_outline(levels, box, FRAME)
            _draw_outline(levels, boxes[self._selection.line_index], HIGHLIGHT)
        return render_levels(self.color_theme, levels, width, height)


def _draw_outline(levels: Array, box: Box, color: int) -> None:
    """Outline `box` from outside. Below MIN_OUTLINE_HEIGHT, draw only the side edges, so the text stays visible."""
    left, top, right, bottom = box[0] - 1, box[1] - 1, box[2], box[3]
    rows, columns = np.ogrid[: len(levels), : levels.shape[1]]
    is_edge = (columns == left) | (columns == right)
    if bottom - top < MIN_OUTLINE_HEIGHT:
        top, bottom = top + 1, max(bottom - 1, top + 1)
    else:
        is_edge = is_edge | (rows == top) | (rows == bottom)
    levels[is_edge & (rows >= top) & (rows <= bottom) & (columns >= left) & (columns <= right)] = color
