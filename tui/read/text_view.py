"""The recognized text, colored by confidence, with a cursor on the selected character."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from glyphtron.core.read.document import LOW_CONFIDENCE, Line
from glyphtron.tui.read.selection import Selection
from glyphtron.tui.theme import TextPart
from glyphtron.tui.widgets.pane import Pane, render_message

HIGH_CONFIDENCE = 0.95
CONTINUATION_INDENT = "   "


class _Row(NamedTuple):
    line_index: int
    parts: list[TextPart]
    has_cursor: bool = False


class TextView(Pane):
    def __init__(self, select_line: Callable[[int], None]) -> None:
        super().__init__(title="Text")
        self.selection = Selection()
        self.placeholder = ""
        self._select_line = select_line
        self._visible_rows: list[_Row] = []

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        rows = list(self._iter_rows(width))
        cursor_row = next((index for index, row in enumerate(rows) if row.has_cursor), 0)
        first_row = max(min(cursor_row - height // 2, len(rows) - height), 0)
        self._visible_rows = rows[first_row : first_row + height]
        if not rows:
            return render_message(self.color_theme, self.placeholder, width, height)
        return [self.color_theme.format_line(*row.parts).simplify() for row in self._visible_rows]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self._visible_rows):
            self._select_line(self._visible_rows[offset.y].line_index)

    def on_mouse_scroll_down(self) -> None:
        self._select_line(self.selection.line_index + 1)

    def on_mouse_scroll_up(self) -> None:
        self._select_line(self.selection.line_index - 1)

    def _iter_rows(self, width: int) -> Iterator[_Row]:
        line_index = 0
        for block in self.selection.page.blocks if self.selection.page else ():
            if line_index:
                yield _Row(line_index, [])
            for line in block.lines:
                yield from self._wrap_line(line, line_index, width)
                line_index += 1

    def _wrap_line(self, line: Line, line_index: int, width: int) -> Iterator[_Row]:
        """Wrap at spaces, and within a word only if it is wider than a row."""
        is_selected = line_index == self.selection.line_index
        parts: list[TextPart] = [("›" if is_selected else " ", "key")]
        row_width, character_index, has_cursor = 1, 0, False
        for word in line.words:
            for index_in_word, character in enumerate(word.characters):
                required_width = 1 if index_in_word else min(len(word.characters) + 1, width - 2)
                if character_index and row_width + required_width > width:
                    yield _Row(line_index, parts, has_cursor)
                    parts, row_width, has_cursor = [CONTINUATION_INDENT], len(CONTINUATION_INDENT), False
                elif character_index and not index_in_word:
                    parts.append(" ")
                    row_width += 1
                if is_selected and character_index == self.selection.character_index:
                    parts.append((character.text, "cursor"))
                    has_cursor = True
                else:
                    parts.append((character.text, _select_style(character.confidence, is_selected)))
                row_width += len(character.text)
                character_index += 1
        yield _Row(line_index, parts, has_cursor)


def _select_style(confidence: float, is_line_selected: bool) -> str:
    if confidence > HIGH_CONFIDENCE:
        return "strong" if is_line_selected else "plain"
    return "warn" if confidence > LOW_CONFIDENCE else "bad"
