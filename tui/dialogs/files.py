"""The dialog for selecting a file or a directory."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.binding import BindingType
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from glyphtron.core.errors import InputError
from glyphtron.core.files import list_directory
from glyphtron.tui.dialogs.dialog import Dialog
from glyphtron.tui.paths import parse_pasted_path
from glyphtron.tui.theme import Theme
from glyphtron.tui.widgets.cursor_list import CURSOR_BINDINGS, CursorList
from glyphtron.tui.widgets.pane import Pane


class Entry(NamedTuple):
    label: str
    path: Path
    is_browsable: bool = False  # whether activating the entry lists its contents instead of selecting it


class EntryList(CursorList, can_focus=False):
    def __init__(self, on_activate: Callable[[], None]) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._activate = on_activate

    def count_rows(self) -> int:
        return len(self.entries)

    def render_row(self, index: int, width: int) -> Strip:
        entry = self.entries[index]
        role = "accent" if entry.is_browsable else "plain"
        return self.color_theme.format_line((f" {entry.label:{width}}", "cursor" if index == self.cursor else role))

    def action_activate_row(self) -> None:
        self._activate()


class FileDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*CURSOR_BINDINGS]

    def __init__(self, title: str, on_select: Callable[[Path], object], allow_directories: bool = False) -> None:
        super().__init__(title, "type a filter or a path · ↑↓ · enter opens · esc cancels", large=True)
        self._select = on_select
        self._allow_directories = allow_directories
        self._directory = Path.cwd()
        self._entries: list[Entry] = []
        self._directory_bar = Pane(self._render_directory, classes="bar")
        self._input = Input()
        self._list = EntryList(self._activate_entry)

    def compose_contents(self) -> Iterable[Widget]:
        return self._directory_bar, self._input, self._list

    def on_mount(self) -> None:
        last_directory = Path(self.services.preferences.directory)
        self._change_directory(last_directory if last_directory.is_dir() else self._directory)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter_entries(event.value)

    def on_input_submitted(self) -> None:
        self._activate_entry()

    def action_move_cursor(self, step: int) -> None:
        self._list.action_move_cursor(step)

    def _render_directory(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        return [theme.format_line((str(self._directory)[-width:], "strong"))]

    def _change_directory(self, directory: Path) -> None:
        with self.services.report_errors():
            directory = directory.resolve()
            children = sorted(map(_create_entry, list_directory(directory)), key=lambda entry: not entry.is_browsable)
            self._directory = directory
            self._entries = [Entry("../", directory.parent, is_browsable=True), *children]
            self._input.value = ""
            self._directory_bar.refresh_content()
            self._filter_entries("")

    def _filter_entries(self, text: str) -> None:
        self._list.entries = [entry for entry in self._entries if text.lower() in entry.label.lower()]
        if self._allow_directories and not text:
            self._list.entries.insert(0, Entry("[select this directory]", self._directory))
        self._list.action_move_cursor(-self._list.cursor)

    def _get_selected_entry(self) -> Entry:
        """Return the selected entry. A typed path that exists takes precedence over the first filter match."""
        text, entries = self._input.value, self._list.entries
        typed_path = self._directory / parse_pasted_path(text)
        if not entries or (text and self._list.cursor == 0 and typed_path.exists()):
            return _create_entry(typed_path)
        return entries[self._list.cursor]

    def _activate_entry(self) -> None:
        with self.services.report_errors():
            entry = self._get_selected_entry()
            if not entry.path.exists():
                raise InputError(entry.path, "no such file or directory")
            if entry.is_browsable:
                self._change_directory(entry.path)
            else:
                self.services.update_preferences(directory=str(entry.path.parent))
                self.dismiss_and_call(partial(self._select, entry.path))


def _create_entry(path: Path) -> Entry:
    return Entry(f"{path.name}/", path, is_browsable=True) if path.is_dir() else Entry(path.name, path)
