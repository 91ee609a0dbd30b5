"""The widget that displays a canvas: art, bitmaps or weights."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import BindingType
from textual.strip import Strip

from glyphtron.core.art.canvas import COLOR_COUNT, MAX_ROWS, Canvas
from glyphtron.tui.bindings import create_binding_group
from glyphtron.tui.theme import Theme, build_pair_styles
from glyphtron.tui.widgets.pane import Pane, center_lines, render_message

BORDER_TRACK_LENGTH = 20
SCROLL_ACTIONS = {
    "left": "scroll_cells(-4, 0)",
    "right": "scroll_cells(4, 0)",
    "up": "scroll_cells(0, -1)",
    "down": "scroll_cells(0, 1)",
    "pageup": "scroll_pages(-1)",
    "pagedown,space": "scroll_pages(1)",
    "home": f"scroll_cells(0, -{MAX_ROWS})",
    "end": f"scroll_cells(0, {MAX_ROWS})",
}


def render_canvas(theme: Theme, canvas: Canvas) -> list[Strip]:
    """Emit one segment per color run, since Textual's rendering cost is per segment."""
    styles = build_pair_styles(theme, canvas.palette, canvas.light_background)
    return [
        Strip(
            [Segment(text, styles[foreground * COLOR_COUNT + background]) for text, foreground, background in runs],
            canvas.size[0],
        )
        for runs in canvas.to_color_runs()
    ]


class CellGrid(Pane):
    """Centers a canvas in the pane, and scrolls one that is larger. Its keys apply once `can_focus` is set."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *create_binding_group("scroll", "←↓↑→", "scroll the art; also the page keys, Home and End", SCROLL_ACTIONS)
    ]

    def __init__(self, title: str, id: str, on_resized: Callable[[], None]) -> None:
        super().__init__(title=title, id=id)
        self._title = title
        self.canvas: Canvas | None = None
        self.placeholder = ""  # shown while there is no canvas
        self.scroll_origin, self._on_resized = (0, 0), on_resized

    def on_resize(self) -> None:
        self._on_resized()
        self.refresh_content()

    def set_title(self, title: str) -> None:
        self._title = title
        self.set_caption(title, self._format_position())

    def refresh_content(self) -> None:
        super().refresh_content()
        self.set_title(self._title)

    def set_canvas(self, canvas: Canvas | None, placeholder: str = "") -> None:
        self.canvas, self.placeholder = canvas, placeholder
        self.refresh_content()

    def scroll_canvas(self, right: int, down: int) -> None:
        self.scroll_origin = self.scroll_origin[0] + right, self.scroll_origin[1] + down
        self.refresh_content()

    def action_scroll_cells(self, right: int, down: int) -> None:
        self.scroll_canvas(right, down)

    def action_scroll_pages(self, page_count: int) -> None:
        self.scroll_canvas(0, page_count * max(self.size.height - 1, 1))

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        theme = self.color_theme
        if self.canvas is None:
            return render_message(theme, self.placeholder, width, height)
        columns, rows = self.canvas.size
        if has_scrollbar := self._has_side_scrollbar():
            width = max(width - 1, 1)
        left, top = self.scroll_origin = (
            max(min(self.scroll_origin[0], columns - width), 0),
            max(min(self.scroll_origin[1], rows - height), 0),
        )
        viewport = self.canvas.crop_cells(slice(left, left + width), slice(top, top + height))
        lines = center_lines(theme, render_canvas(theme, viewport), width, height)
        if not has_scrollbar:
            return lines
        thumb = _locate_thumb(top, height, rows, track_length=height)
        return [
            line.adjust_cell_length(width, theme.styles["plain"])
            + theme.format_line(("█", "accent") if y in thumb else ("│", "muted"))
            for y, line in enumerate(lines)
        ]

    def on_click(self, event: events.Click) -> None:
        """A click on the scrollbar jumps to that position."""
        offset, (width, height) = event.get_content_offset(self), self.size
        if self.canvas and offset and offset.x == width - 1 and self._has_side_scrollbar():
            top = round((self.canvas.size[1] - height) * offset.y / max(height - 1, 1))
            self.scroll_canvas(0, top - self.scroll_origin[1])

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.scroll_canvas(0, 3)

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.scroll_canvas(0, -3)

    def _has_side_scrollbar(self) -> bool:
        """If it would cover the last column, as of 80-column art in 80 columns, it moves into the bottom border."""
        return bool(self.canvas and self.canvas.size[1] > self.size.height and self.canvas.size[0] != self.size.width)

    def _format_position(self) -> str:
        top, height, row_count = self.scroll_origin[1], self.size.height, self.canvas.size[1] if self.canvas else 0
        if not 0 < height < row_count:
            return ""
        position = f"rows {top + 1}-{top + height} of {row_count}"
        if self._has_side_scrollbar():
            return position
        thumb = _locate_thumb(top, height, row_count, BORDER_TRACK_LENGTH)
        return f"{position} {''.join('█' if x in thumb else '░' for x in range(BORDER_TRACK_LENGTH))}"


def _locate_thumb(top: int, height: int, row_count: int, track_length: int) -> range:
    length = max(track_length * height // row_count, 1)
    start = round(top * (track_length - length) / (row_count - height))
    return range(start, start + length)
