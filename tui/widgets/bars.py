"""The tab bar at the top of a screen and the key bar at its bottom."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.strip import Strip

from glyphtron.tui.theme import TextPart
from glyphtron.tui.widgets.pane import Pane

TITLE_MIN_WIDTH = 100
PINNED_BINDING_COUNT = 2  # the number of trailing bindings (help and quit) that are always shown


class BarItem(NamedTuple):
    strip: Strip
    key: str = ""  # the key that a click simulates


class ClickableBar(Pane):
    def __init__(self) -> None:
        super().__init__(classes="bar")
        self._items: list[BarItem] = []

    def on_click(self, event: events.Click) -> None:
        right_edge = 0
        for item in self._items:
            right_edge += item.strip.cell_length
            if event.x < right_edge:
                if item.key:
                    self.app.simulate_key(item.key)
                return

    def _join_items(self) -> Strip:
        return Strip.join(item.strip for item in self._items)


class TabBar(ClickableBar):
    def __init__(self, names: Sequence[str], current_name: str, get_status: Callable[[], Sequence[TextPart]]) -> None:
        super().__init__()
        self._names = names
        self._current_name = current_name
        self._get_status = get_status

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        theme = self.color_theme
        self._items = [self._create_tab(number, name) for number, name in enumerate(self._names, 1)]
        if width >= TITLE_MIN_WIDTH:
            self._items.insert(0, BarItem(theme.format_line((" glyphtron ", "strong"))))
        tabs = self._join_items()
        status = theme.format_line(*self._get_status(), " ")
        padding = theme.format_line(" " * max(width - tabs.cell_length - status.cell_length, 2))
        return [Strip.join([tabs, padding, status])]

    def _create_tab(self, number: int, name: str) -> BarItem:
        key_role, name_role = ("cursor", "cursor") if name == self._current_name else ("key", "muted")
        strip = self.color_theme.format_line((f" {number}", key_role), (f" {name.title()} ", name_role))
        return BarItem(strip, str(number))


class KeyBar(ClickableBar):
    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        active_bindings = self.screen.active_bindings.values()
        self._items = [
            self._create_item(active.binding) for active in active_bindings if active.binding.show and active.enabled
        ]
        while len(self._items) > PINNED_BINDING_COUNT and self._join_items().cell_length > width:
            del self._items[-PINNED_BINDING_COUNT - 1]
        return [self._join_items()]

    def _create_item(self, binding: Binding) -> BarItem:
        key_display = self.app.get_key_display(binding)
        strip = self.color_theme.format_line((f" {key_display}", "key"), (f" {binding.description} ", "muted"))
        return BarItem(strip, binding.key)
