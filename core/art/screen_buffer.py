"""The screen that ANSI art addresses: a cursor, and rows that grow as they are written."""

from collections import defaultdict

from glyphtron.core.art.canvas import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.palettes import Palette

TAB_WIDTH = 8
NO_WRAP = 0
ERASE_TO_END, ERASE_TO_START, ERASE_ALL = 0, 1, 2


class _Row:
    def __init__(self, fill_pair: int) -> None:
        self.text = ""
        self.color_pairs: list[int] = []
        self.fill_pair = fill_pair  # of the cells after `text`

    def resize_row(self, width: int) -> None:
        self.text = self.text[:width].ljust(width)
        self.color_pairs[width:] = []
        self.color_pairs += [self.fill_pair] * (width - len(self.color_pairs))

    def write_text(self, column: int, text: str, color_pair: int) -> None:
        if column > len(self.text):
            self.resize_row(column)
        end = column + len(text)
        self.text = self.text[:column] + text + self.text[end:]
        self.color_pairs[column:end] = [color_pair] * len(text)


class ScreenBuffer:
    """Wraps immediately after `wrap_width` columns, as BBS viewers do. Unwritten cells have `blank_pair`."""

    _row_count: int
    _column_count: int

    def __init__(self, wrap_width: int, blank_pair: int, is_bbs: bool) -> None:
        self._wrap_width, self._blank_pair, self._is_bbs = wrap_width, blank_pair, is_bbs
        self._width = wrap_width or MAX_COLUMNS + 1
        self._row = self._column = 0
        self._saved_cursor = (0, 0)
        self._clear_screen()

    def write_text(self, text: str, color_pair: int) -> None:
        start = 0
        while start < len(text):
            fragment = text[start : start + self._width - self._column]
            start += len(fragment)
            self._rows[self._row].write_text(self._column, fragment, color_pair)
            self._column += len(fragment)
            if self._row >= self._row_count or self._column > self._column_count:
                self._extend_to_cursor()
            if self._column >= self._width:
                self._row, self._column = self._row + 1, 0

    def apply_control_character(self, character: str) -> None:
        if character == "\t":
            self.move_cursor("C", [TAB_WIDTH if self._is_bbs else TAB_WIDTH - self._column % TAB_WIDTH])
        elif character == "\n":
            self._row, self._column = self._row + 1, 0
        elif character == "\b":
            self.move_cursor("D", [1])
        elif not self._is_bbs:  # BBS viewers ignore a carriage return
            self._column = 0

    def move_cursor(self, command: str, parameters: list[int]) -> None:
        """`command` is the final byte of an escape sequence. Unknown commands are ignored."""
        first, second = (max(parameter, 1) for parameter in [*parameters, 0][:2])
        row, column = self._row, self._column
        match command:
            case "A":
                row -= first
            case "B":
                row += first
            case "C":
                column += first
            case "D":
                column -= first
            case "E":
                row, column = row + first, 0
            case "F":
                row, column = row - first, 0
            case "G":
                column = first - 1
            case "d":
                row = first - 1
            case "H" | "f":
                row, column = first - 1, second - 1
            case "s" | "7":
                self._saved_cursor = row, column
            case "u" | "8":
                row, column = self._saved_cursor
        self._row, self._column = min(max(row, 0), MAX_ROWS), max(column, 0)
        if self._column >= self._width:
            self._row, self._column = self._row + 1, 0

    def erase_cells(self, command: str, parameter: int, color_pair: int) -> None:
        """Apply Erase in Display (`J`), Erase in Line (`K`) or Erase Character (`X`). The cursor does not move."""
        if command == "X":
            count = min(max(parameter, 1), self._width - self._column)
            self._rows[self._row].write_text(self._column, " " * count, color_pair)
        elif command == "J" and parameter == ERASE_ALL:
            self._clear_screen()
            self._row = self._column = 0  # as in ANSI.SYS
        elif parameter <= ERASE_ALL:
            self._erase_in_line(parameter, color_pair)
            if command == "J":
                self._erase_rows(range(self._row) if parameter else range(self._row + 1, self._row_count))
        if color_pair != self._blank_pair and self._row in self._rows:
            self._extend_to_cursor()

    def to_cell_buffer(self, palette: Palette) -> CellBuffer:
        if not self._row_count * self._column_count:
            raise ValueError("contains no text")
        rows = [self._rows[index] for index in range(self._row_count)]
        for row in rows:
            row.resize_row(self._column_count)
        return CellBuffer([row.text for row in rows], [row.color_pairs for row in rows], palette)

    def _erase_in_line(self, mode: int, color_pair: int) -> None:
        row = self._rows[self._row]
        if mode == ERASE_TO_START:
            row.write_text(0, " " * (self._column + 1), color_pair)
        else:
            row.resize_row(self._column if mode == ERASE_TO_END else 0)
            row.fill_pair = color_pair

    def _erase_rows(self, indices: range) -> None:
        for index in indices:
            self._rows.pop(index, None)
        if indices.stop >= self._row_count:
            self._row_count = min(self._row_count, self._row + 1)

    def _clear_screen(self) -> None:
        self._rows: defaultdict[int, _Row] = defaultdict(lambda: _Row(self._blank_pair))
        self._row_count = 0
        self._column_count = self._wrap_width

    def _extend_to_cursor(self) -> None:
        self._row_count = max(self._row_count, self._row + 1)
        self._column_count = max(self._column_count, self._column)
        check_art_size(self._column_count, self._row_count)


def check_art_size(columns: int, rows: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(f"exceeds the limit of {MAX_COLUMNS:,} columns, {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
