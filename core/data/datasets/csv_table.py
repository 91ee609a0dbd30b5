"""Parsing of a CSV data set into a numeric matrix, with the text of the columns that may be labels."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched, chain, compress, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.glyphs import MAX_BYTES
from glyphtron.core.data.datasets.pixels import is_square
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import open_text

LABEL_NAMES = frozenset({"label", "labels", "class", "target", "y", "digit", "letter", "character", "char", "symbol"})
SPLIT_NAMES = frozenset({"usage", "split", "set", "subset", "partition"})
INDEX_NAME_PATTERN = re.compile(r"(image|img|sample|row)?[ _]?(id|idx|index)|unnamed: 0|row|no\.?|#|file(_?name)?|path")
SUMMARY_PATTERN = re.compile(
    r"(.+ )?(sub)?totals?:?|(sum|mean|average|avg|median|min(imum)?|max(imum)?|count|std|stdev|celkem|итого):?",
    re.IGNORECASE,
)
PACKED_SEPARATORS = str.maketrans("[](),;", "      ")
MIN_PIXELS = 4
PROBE_LINES = 30
CHUNK_LINES = 2000
MAX_FLOAT16_INTEGER = 2048

type NumberedLine = tuple[int, str]


class CsvTable(NamedTuple):
    values: Array  # (rows, columns) without index, split and identified label columns; NaN for text in an end column
    column_names: list[str]  # the column names of `values`; empty if the file has no header
    label_name: str | None  # None unless the header identifies the label column
    # The cells of the label column, or else of the first and last columns of `values`.
    label_candidates: list[list[str]]
    split_cells: list[str]  # the cells of the split column; empty if there is none
    cell_count: int

    @property
    def has_explicit_label(self) -> bool:
        return self.label_name is not None and self.label_name.lower() in LABEL_NAMES

    def select_rows(self, mask: Array) -> CsvTable:
        if mask.all():
            return self
        return self._replace(
            values=self.values[mask],
            label_candidates=[list(compress(cells, mask)) for cells in self.label_candidates],
            split_cells=list(compress(self.split_cells, mask)),
        )


def read_csv_table(path: Path) -> CsvTable:
    with open_text(path) as file, wrap_errors(path, "invalid CSV", csv.Error):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(path, f"exceeds the size limit of {MAX_BYTES >> 20} MB")
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip(',;\t" \n'))
        probe = list(islice(lines, PROBE_LINES))
        if not probe:
            raise InputError(path, "the file is empty")
        parser = _CsvParser(path, [line for _, line in probe])
        return parser.parse_lines(chain(probe[parser.first_data_row :], lines))


def parse_number(cell: str) -> float:
    """Parse `cell` as a float, accepting a decimal comma. Return NaN if it is not a number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


class _CsvParser:
    """The dialect and the column roles of one file, inferred from its first lines."""

    def __init__(self, path: Path, probe: list[str]) -> None:
        self.path = path
        self.delimiter = _detect_delimiter(probe)
        self.packed_column: int | None = None  # the index of a column that contains all pixels of the row
        self.header: list[str] = []
        rows = [self._split_line(line) for line in probe]
        self.cell_count = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
        if not self._detect_packed_layout(rows):
            # Title lines have few non-empty cells. A malformed first row has many, and must not be skipped as a title.
            filled_rows = (index for index, row in enumerate(rows) if sum(map(bool, row)) > self.cell_count / 2)
            self.first_data_row = next(filled_rows, 0)
            if _is_header(rows[self.first_data_row]):
                self.header = [cell.strip() for cell in rows[self.first_data_row]]
                self.header = (self.header + [""] * self.cell_count)[: self.cell_count]
                self.first_data_row += 1
        self._assign_columns([row[0] for row in rows[self.first_data_row :] if row])

    def parse_lines(self, lines: Iterable[NumberedLine]) -> CsvTable:
        blocks, text_rows = [], []
        for chunk in batched(self._iter_rows(lines), CHUNK_LINES, strict=False):
            text_rows += [[cells[column].strip() for column in self.text_columns] for _, cells in chunk]
            blocks.append(self._parse_values(chunk))
        if not blocks:
            raise InputError(self.path, "contains no samples")
        text_columns = [list(column) for column in zip(*text_rows, strict=True)]
        split_cells = text_columns.pop() if self.split_column is not None else []
        return CsvTable(
            values=np.concatenate(blocks),
            column_names=[self.header[column] for column in self.value_columns] if self.header else [],
            label_name=None if self.label_column is None else self.header[self.label_column],
            label_candidates=text_columns,
            split_cells=split_cells,
            cell_count=self.cell_count,
        )

    def _detect_packed_layout(self, rows: list[list[str]]) -> bool:
        """Detect a column that contains all pixels. Subsequent lines are then split into one cell per pixel."""
        for row_index, row in enumerate(rows):
            for column, cell in enumerate(row if len(row) == self.cell_count else ()):
                pixels = _unpack_pixels(cell)
                if len(pixels) >= MIN_PIXELS and not any(math.isnan(parse_number(pixel)) for pixel in pixels):
                    if row_index and len(rows[row_index - 1]) == self.cell_count:
                        self.header = [name.strip() for name in rows[row_index - 1]]
                        self.header[column : column + 1] = [f"pixel{index}" for index in range(len(pixels))]
                    self.packed_column, self.first_data_row = column, row_index
                    self.cell_count += len(pixels) - 1
                    return True
        return False

    def _assign_columns(self, first_cells: list[str]) -> None:
        names = dict(enumerate(name.lower() for name in self.header))
        self.split_column = next((column for column, name in names.items() if name in SPLIT_NAMES), None)
        self.label_column = next((column for column, name in names.items() if name in LABEL_NAMES), None)
        excluded = {self.split_column, self.label_column}
        excluded |= {column for column, name in names.items() if INDEX_NAME_PATTERN.fullmatch(name)}
        is_sequential = len(first_cells) > 2 and _is_sequential(first_cells)
        if (names.get(0) == "" or is_sequential) and not is_square(self.cell_count - 1) and self.cell_count > 1:
            excluded.add(0)
        self.value_columns = [column for column in range(self.cell_count) if column not in excluded] or [0]

        numbered = [column for column in self.value_columns if re.search(r"\d", names.get(column, ""))]
        if is_square(len(numbered)) and len(numbered) >= MIN_PIXELS:
            other_columns = sorted(set(self.value_columns) - set(numbered))
            if self.label_column is None and len(other_columns) == 1:
                self.label_column = other_columns[0]
            if self.label_column is not None:
                self.value_columns = numbered

        self.end_columns = [self.value_columns[0], self.value_columns[-1]] if self.label_column is None else []
        self.text_columns = self.end_columns + [
            column for column in (self.label_column, self.split_column) if column is not None
        ]
        self.ignored_columns = set(range(self.cell_count)) - set(self.value_columns)

    def _iter_rows(self, lines: Iterable[NumberedLine]) -> Iterator[tuple[int, list[str]]]:
        for line_number, line in lines:
            cells = self._split_line(line)
            if len(cells) == self.cell_count - 1 and line.rstrip("\n").endswith(self.delimiter):
                cells.append("")
            if len(cells) == self.cell_count and 0 in self.text_columns and "" not in (cells[1:2] + cells[-2:-1]):
                yield line_number, cells  # the first cell may be a label such as "sum"
            elif SUMMARY_PATTERN.fullmatch(cells[0].strip()):
                continue
            elif len(cells) == self.cell_count:
                yield line_number, cells
            else:
                raise InputError(self.path, f"line {line_number} has {len(cells)} cells; expected {self.cell_count}")

    def _split_line(self, line: str) -> list[str]:
        line = line.rstrip("\n").removesuffix(self.delimiter)
        if '"' in line:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        else:
            cells = line.split(self.delimiter)
        if (column := self.packed_column) is not None and column < len(cells):
            cells[column : column + 1] = _unpack_pixels(cells[column]) or [""]
        return cells

    def _parse_values(self, rows: tuple[tuple[int, list[str]], ...]) -> Array:
        """Parse `value_columns`. The text cells of `rows` are overwritten."""
        for _, cells in rows:
            for column in self.ignored_columns:
                cells[column] = "0"
            for column in self.end_columns:
                cells[column] = str(parse_number(cells[column]))
        lines = [";".join(cells).replace(",", ".") for _, cells in rows]
        try:
            values = np.loadtxt(lines, np.float32, comments=None, delimiter=";", usecols=self.value_columns, ndmin=2)
        except ValueError as error:
            raise InputError(self.path, self._describe_invalid_cell(rows) or str(error)) from error
        return values if (np.abs(values) > MAX_FLOAT16_INTEGER).any() else values.astype(np.float16)

    def _describe_invalid_cell(self, rows: Iterable[tuple[int, list[str]]]) -> str | None:
        for line_number, cells in rows:
            for column in self.value_columns:
                if column not in self.end_columns and math.isnan(parse_number(cells[column])):
                    return f"line {line_number}, column {column + 1}: {cells[column][:20]!r} is not a number"
        return None


def _detect_delimiter(lines: list[str]) -> str:
    text = re.sub(r'"[^"]*"', "", "".join(lines[-3:]))
    delimiter = max(",;\t|", key=text.count)
    if delimiter == "," and all(line.count(";") * 2 > line.count(",") for line in lines[-2:]):
        return ";"  # the commas are decimal separators
    return delimiter if delimiter in text else " "


def _unpack_pixels(cell: str) -> list[str]:
    return cell.translate(PACKED_SEPARATORS).split()


def _is_sequential(cells: list[str]) -> bool:
    numbers = [parse_number(cell) for cell in cells if not SUMMARY_PATTERN.fullmatch(cell)]
    return bool((np.diff(numbers) == 1).all())


def _is_header(cells: list[str]) -> bool:
    """Whether the cells are mostly names, or are the column numbers that pandas writes."""
    inner_cells = cells[2:-1]
    name_count = sum(math.isnan(parse_number(cell)) for cell in inner_cells)
    return len(inner_cells) > 1 and (name_count > len(inner_cells) / 2 or _is_sequential(inner_cells))
