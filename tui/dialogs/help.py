"""The dialog that lists the key bindings."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget

from glyphtron.tui.dialogs.dialog import Dialog
from glyphtron.tui.widgets.cursor_list import CursorList


class BindingList(CursorList):
    def __init__(self, rows: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self._rows = rows
        self.styles.height = len(rows)

    def count_rows(self) -> int:
        return len(self._rows)

    def render_row(self, index: int, width: int) -> Strip:
        key, description = self._rows[index]
        role = "strong" if index == self.cursor else "plain"
        return self.color_theme.format_line((f"{key:>7}  ", "key"), (description, role))


class HelpDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close_dialog", show=False)]

    def __init__(self, title: str, rows: Sequence[tuple[str, str]]) -> None:
        """`rows` contains (key, description) pairs."""
        super().__init__(title, "↑↓ scroll · esc closes")
        self._rows = rows

    def compose_contents(self) -> Iterable[Widget]:
        yield BindingList(self._rows)
