"""A scrolling list whose cursor is moved by keyboard or mouse."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip

from glyphtron.tui.widgets.pane import Pane

CURSOR_BINDINGS = (
    Binding("up", "move_cursor(-1)", show=False),
    Binding("down", "move_cursor(1)", show=False),
    Binding("pageup", "move_cursor(-10)", show=False),
    Binding("pagedown", "move_cursor(10)", show=False),
)


class CursorList(Pane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*CURSOR_BINDINGS, Binding("enter", "activate_row", show=False)]
    cursor = 0
    _top_index = 0

    def count_rows(self) -> int:
        raise NotImplementedError

    def render_row(self, index: int, width: int, /) -> Strip:
        raise NotImplementedError

    def action_activate_row(self) -> None:
        """Called on Enter, and on a click on the row that has the cursor."""

    def handle_cursor_move(self) -> None:
        """Called after each cursor movement."""

    def action_move_cursor(self, step: int) -> None:
        self.cursor = self._clamp_index(self.cursor + step)
        self.refresh_content()
        self.handle_cursor_move()

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        row_count = self.count_rows()
        self.cursor = self._clamp_index(self.cursor)
        # Scroll the minimum distance that keeps the cursor visible and the pane filled.
        self._top_index = max(min(self._top_index, self.cursor, row_count - height), self.cursor - height + 1, 0)
        visible_indices = range(self._top_index, min(self._top_index + height, row_count))
        return [self.render_row(index, width) for index in visible_indices]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or self._top_index + offset.y >= self.count_rows():
            return
        step = self._top_index + offset.y - self.cursor
        self.action_move_cursor(step)
        if step == 0:
            self.call_later(self.run_action, "activate_row")

    def on_mouse_scroll_down(self) -> None:
        self.action_move_cursor(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move_cursor(-1)

    def _clamp_index(self, index: int) -> int:
        return max(min(index, self.count_rows() - 1), 0)
