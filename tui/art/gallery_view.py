"""The widget that displays a Gallery."""

import itertools
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip

from glyphtron.core.art.thumbnails import CAPTION_ROWS, COLUMN_GAP
from glyphtron.core.text.escaping import escape_controls
from glyphtron.core.text.width import shorten_middle
from glyphtron.tui.art.gallery import Gallery
from glyphtron.tui.bindings import create_binding_group
from glyphtron.tui.widgets.cell_grid import render_canvas
from glyphtron.tui.widgets.pane import Pane, center_lines, render_message

CURSOR_ACTIONS = {
    "left,h": "move_cursor(-1, 0)",
    "right,l": "move_cursor(1, 0)",
    "up,k": "move_cursor(0, -1)",
    "down,j": "move_cursor(0, 1)",
    "pageup": "move_by_pages(-1)",
    "pagedown": "move_by_pages(1)",
    "home": "move_by_pages(-1000000)",
    "end": "move_by_pages(1000000)",
}


class GalleryView(Pane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_selected", "view", tooltip="open the selected file"),
        *create_binding_group("select", "←↓↑→", "select a file; also the page keys, Home and End", CURSOR_ACTIONS),
    ]

    def __init__(self, gallery: Gallery, on_resized: Callable[[], None], on_open: Callable[[], None]) -> None:
        super().__init__(title="Gallery", id="gallery")
        self._gallery, self._on_resized, self._on_open = gallery, on_resized, on_open

    def on_resize(self) -> None:
        self._on_resized()

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        gap = self.color_theme.format_line(" " * COLUMN_GAP)
        lines = []
        for indices in itertools.batched(
            self._gallery.visible_indices, self._gallery.layout.tiles_per_row, strict=False
        ):
            for parts in zip(*map(self._render_tile, indices), strict=True):
                lines.append(Strip.join(strip for part in parts for strip in (part, gap)))
            lines.append(Strip([]))
        return lines

    def action_move_cursor(self, right: int, down: int) -> None:
        self._gallery.move_cursor(right + down * self._gallery.layout.tiles_per_row)

    def action_move_by_pages(self, page_count: int) -> None:
        self._gallery.move_by_pages(page_count)

    def action_open_selected(self) -> None:
        self._on_open()

    def on_click(self, event: events.Click) -> None:
        """A click selects a tile, and a click on the selected tile opens it."""
        gallery, layout = self._gallery, self._gallery.layout
        if (offset := event.get_content_offset(self)) is None:
            return
        column, row = offset.x // (layout.tile_columns + COLUMN_GAP), offset.y // (layout.tile_rows + CAPTION_ROWS)
        index = gallery.visible_indices.start + row * layout.tiles_per_row + column
        if column >= layout.tiles_per_row or index not in gallery.visible_indices:
            return
        if index == gallery.cursor:
            self.call_later(self.run_action, "open_selected")
        else:
            gallery.move_cursor(index - gallery.cursor)

    def on_mouse_scroll_down(self) -> None:
        self.action_move_cursor(0, 1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move_cursor(0, -1)

    def _render_tile(self, index: int) -> list[Strip]:
        theme, gallery = self.color_theme, self._gallery
        _, width, height = gallery.layout
        path = gallery.paths[index]
        if canvas := gallery.thumbnails.get(path):
            lines = center_lines(theme, render_canvas(theme, canvas), width, 0)
        else:
            lines = render_message(theme, "unreadable" if path in gallery.thumbnails else "…", width, height)
        name = shorten_middle(escape_controls(path.name), max(width - 2, 1))
        caption = theme.format_line((f" {name} ", "cursor" if index == gallery.cursor else "muted"))
        lines = [*([Strip([])] * height + lines)[-height:], *center_lines(theme, [caption], width, 1)]
        return [line.adjust_cell_length(width, theme.styles["plain"]) for line in lines]
