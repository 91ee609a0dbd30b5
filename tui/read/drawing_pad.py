"""A widget for drawing one character with the mouse or the keyboard."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from PIL import Image, ImageDraw
from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip

from glyphtron.core.arrays import Array
from glyphtron.core.read.document import Point
from glyphtron.tui.bindings import create_binding_group
from glyphtron.tui.read.character_views import render_levels
from glyphtron.tui.read.controller import DRAWING_SIZE
from glyphtron.tui.widgets.bitmaps import FRAME, HIGHLIGHT, quantize_levels
from glyphtron.tui.widgets.pane import Pane

PEN_WIDTH, ERASER_WIDTH, KEY_STEP = 9, 18, 7  # pixels
INK, BACKGROUND = 255, 0
LEFT_BUTTON = 1
KEY_DIRECTIONS = frozendict(
    up=(0, -1), down=(0, 1), left=(-1, 0), right=(1, 0), home=(-1, -1), pageup=(1, -1), end=(-1, 1), pagedown=(1, 1)
)


class DrawingPad(Pane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *create_binding_group(
            "move the pen",
            "arrows",
            "move the pen; Home, End, PgUp and PgDn move it diagonally",
            {key: f"move_pen({right}, {down})" for key, (right, down) in KEY_DIRECTIONS.items()},
        ),
        Binding("space", "toggle_pen", "pen", tooltip="lower or lift the pen; mouse: left draws, right erases"),
        Binding("x", "clear_pad", "clear", tooltip="clear the pad"),
    ]

    def __init__(self, on_change: Callable[[Array], None]) -> None:
        """`on_change` receives the drawing as (height, width) uint8 with bright ink."""
        super().__init__(title="Drawing pad")
        self.pen_position: Point = (DRAWING_SIZE / 2, DRAWING_SIZE / 4)
        self._is_pen_down = False
        self._image = Image.new("L", (DRAWING_SIZE, DRAWING_SIZE))
        self._on_change = on_change

    @property
    def _display_size(self) -> int:
        """The side of the displayed square, in half-block pixels."""
        return max(min(self.size.width, 2 * self.size.height) // 2 * 2, 2)

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        size = self._display_size
        levels = quantize_levels(np.asarray(self._image.resize((size, size), Image.Resampling.BOX)))
        x, y = (min(int(coordinate * size / DRAWING_SIZE), size - 1) for coordinate in self.pen_position)
        levels[y, x] = HIGHLIGHT if self._is_pen_down else FRAME
        return render_levels(self.color_theme, levels, width, height)

    def action_move_pen(self, right: int, down: int) -> None:
        target = np.add(self.pen_position, (right * KEY_STEP, down * KEY_STEP))
        x, y = target.clip(KEY_STEP, DRAWING_SIZE - KEY_STEP).tolist()
        if self._is_pen_down:
            self._draw_stroke((x, y), INK)
        else:
            self.pen_position = x, y
            self.refresh_content()

    def action_toggle_pen(self) -> None:
        self._is_pen_down = not self._is_pen_down
        self.action_move_pen(0, 0)

    def action_clear_pad(self) -> None:
        self._image = Image.new("L", (DRAWING_SIZE, DRAWING_SIZE))
        self._is_pen_down = False
        self._on_change(np.asarray(self._image))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.pen_position = self._get_image_position(event)
        self._is_pen_down = False
        self._draw_to_pointer(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._draw_to_pointer(event)

    def _draw_to_pointer(self, event: events.MouseEvent) -> None:
        self._draw_stroke(self._get_image_position(event), INK if event.button == LEFT_BUTTON else BACKGROUND)

    def _get_image_position(self, event: events.MouseEvent) -> Point:
        size = self._display_size
        column, row = event.get_content_offset_capture(self)
        left, top = (self.size.width - size) // 2, (self.size.height - size // 2) // 2
        x = (column - left + 0.5) * DRAWING_SIZE / size
        y = (row - top + 0.5) * 2 * DRAWING_SIZE / size
        return min(max(x, 0), DRAWING_SIZE), min(max(y, 0), DRAWING_SIZE)

    def _draw_stroke(self, end: Point, color: int) -> None:
        width = PEN_WIDTH if color == INK else ERASER_WIDTH
        draw = ImageDraw.Draw(self._image)
        draw.line([self.pen_position, end], color, width)
        draw.circle(end, width / 2, color)
        self.pen_position = end
        self._on_change(np.asarray(self._image))
