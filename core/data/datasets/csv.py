"""CSV data sets with one sample per row: the flattened pixels of a square image, and a label."""

import math
import re
from collections import Counter
from pathlib import Path

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.csv_summaries import find_summary_rows
from glyphtron.core.data.datasets.csv_table import MIN_PIXELS, CsvTable, parse_number, read_csv_table
from glyphtron.core.data.datasets.glyphs import GlyphDataset, build_glyph_dataset, is_one_hot
from glyphtron.core.data.datasets.pixels import is_square
from glyphtron.core.data.datasets.splits import SPLIT_WORDS, Split, has_both_splits, select_split, split_words
from glyphtron.core.errors import InputError

MISSING_VALUES = frozenset({"nan", "n/a", "#n/a", "#div/0!", "#value!", "#ref!", "#name?"})
MAX_SEQUENTIAL_LABELS = 10  # up to this many distinct integers may be labels instead of row numbers
MIN_ROW_NUMBER_PERIOD = 100  # row numbers restart in concatenated tables; shorter cycles are labels
MIN_LABEL_SCORE_RATIO = 3
# Matches a file extension, or a digit among other characters.
IDENTIFIER_PATTERN = re.compile(r".+\.\w{3,4}|.+\d.*|\d.+")
HEADER_HINT = 'if a column has the labels, name it "label" in a header row'


def read_csv_dataset(path: Path, split: Split) -> GlyphDataset:
    """Load a CSV data set. If a column assigns rows to train and test splits, return only `split`."""
    table = read_csv_table(path)
    table = table.select_rows(~find_summary_rows(table))
    if not len(table.values):
        raise InputError(path, "contains no samples")
    pixel_columns, labels = _locate_pixels_and_labels(table, path)
    _check_pixel_order(table.column_names[pixel_columns], path)
    if missing_value := next((label for label in labels if label.lower() in MISSING_VALUES), ""):
        raise InputError(path, f"sample {labels.index(missing_value) + 1} has {missing_value} in place of a label")
    pixels, label_array = table.values[:, pixel_columns], np.array(_normalize_integer_labels(labels))
    if has_both_splits(split_names := set(table.split_cells)):
        is_selected = np.isin(table.split_cells, select_split(split_names, split))
        pixels, label_array = pixels[is_selected], label_array[is_selected]
    return build_glyph_dataset(pixels, label_array, path)


def _locate_pixels_and_labels(table: CsvTable, path: Path) -> tuple[slice, list[str]]:
    """Return the columns of `table.values` that are pixels, and the label of each row."""
    column_count = table.values.shape[1]
    if table.label_name is not None and is_square(column_count) and column_count >= MIN_PIXELS:
        pixel_columns, labels = slice(None), table.label_candidates[0]
    elif table.label_name is None and (one_hot_layout := _decode_one_hot_columns(table)):
        return one_hot_layout
    elif table.label_name is None and is_square(column_count - 1) and column_count > MIN_PIXELS:
        first_cells, last_cells = table.label_candidates
        if _is_label_first(table, path):
            pixel_columns, labels = slice(1, None), first_cells
        else:
            pixel_columns, labels = slice(-1), last_cells
    else:
        cause = "has no label column" if is_square(column_count) and column_count > 1 else "has an invalid layout"
        raise InputError(path, f"{cause}: a row has {table.cell_count} cells; expected a label and N*N pixel values")
    if not table.has_explicit_label and _are_row_numbers(labels, is_unnamed=table.label_name == ""):
        raise InputError(path, f"has no label column, only row numbers; {HEADER_HINT}")
    if not table.has_explicit_label and (description := _describe_metadata(labels)):
        raise InputError(path, f"has no label column, only {description}; {HEADER_HINT}")
    return pixel_columns, labels


def _describe_metadata(cells: list[str]) -> str | None:
    """Return a description of a text column if it contains row metadata instead of labels."""
    distinct_cells = set(cells)
    if has_both_splits(distinct_cells) and all(split_words(cell) & SPLIT_WORDS for cell in distinct_cells):
        return "split names"
    is_unique = len(distinct_cells) == len(cells) > MAX_SEQUENTIAL_LABELS
    if is_unique and all(IDENTIFIER_PATTERN.fullmatch(cell) for cell in cells):
        return "file names or identifiers"
    return None


def _decode_one_hot_columns(table: CsvTable) -> tuple[slice, list[str]] | None:
    """Return the pixel columns and the labels if the columns before or after the pixel columns are one-hot."""
    column_count = table.values.shape[1]
    for side in range(math.isqrt(max(column_count - 2, 0)), 1, -1):
        label_count = column_count - side**2
        for pixel_columns, label_columns in (
            (slice(-label_count), slice(-label_count, None)),
            (slice(label_count, None), slice(label_count)),
        ):
            matrix = table.values[:, label_columns]
            if np.isin(matrix[0], (0, 1)).all() and is_one_hot(matrix[:1]) and is_one_hot(matrix):
                indices = matrix.argmax(axis=1)
                if np.ptp(indices) and np.isin(matrix, (0, 1)).all():
                    names = _derive_label_names(table.column_names[label_columns], label_count)
                    return pixel_columns, [names[index] for index in indices]
    return None


def _derive_label_names(column_names: list[str], label_count: int) -> list[str]:
    """Strip the common prefix of names such as `label_A` or `y0`. Columns that are only numbered count from 0."""
    matches = [re.fullmatch(r"(.*[_ =:.-]|\D*(?=\d+$)|)(.+)", name) for name in column_names]
    if len(set(column_names)) < label_count or not all(matches):
        return [str(index) for index in range(label_count)]
    prefixes, names = zip(*(match.groups() for match in matches if match), strict=True)
    # The names continue the numbering of the pixel columns.
    if all(name.isdecimal() for name in names) and int(names[0]) >= MIN_PIXELS**2:
        return [str(index) for index in range(label_count)]
    return list(names) if len(set(prefixes)) == 1 else column_names


def _is_label_first(table: CsvTable, path: Path) -> bool:
    first_cells, last_cells = table.label_candidates
    inner_values = table.values[:, 1:-1]
    value_range = float(inner_values[:, ::7].max()) - float(inner_values[:, ::7].min()) or 1.0
    first_score = _compute_label_score(first_cells, inner_values[:, 0], value_range)
    last_score = _compute_label_score(last_cells, inner_values[:, -1], value_range)
    if max(first_score, last_score) <= MIN_LABEL_SCORE_RATIO * min(first_score, last_score):
        raise InputError(path, f"cannot determine whether the label is the first column or the last; {HEADER_HINT}")
    return first_score > last_score


def _compute_label_score(cells: list[str], adjacent_pixels: Array, value_range: float) -> float:
    """Score `cells` as a label column by their diversity and their difference from `adjacent_pixels`.

    A corner pixel is numeric and nearly always close to the adjacent pixel, so a pixel column scores low.
    """
    values = np.array([parse_number(cell) for cell in cells])
    if np.isnan(values).any():
        return math.inf
    if (values % 1).any():
        return 0.0
    diversity = 1 - Counter(cells).most_common(1)[0][1] / len(cells)
    difference = np.mean(values != adjacent_pixels) + np.mean(np.abs(values - adjacent_pixels)) / value_range
    return float(diversity * difference)


def _are_row_numbers(cells: list[str], is_unnamed: bool) -> bool:
    """Whether `cells` are row numbers.

    If `is_unnamed`, as a pandas index is, any count of distinct values qualifies.
    """
    values = np.array([parse_number(cell) for cell in cells])
    if np.isnan(values).any():
        return False
    distinct_count = len(np.unique(values))
    if distinct_count == len(values):
        return is_unnamed or distinct_count > MAX_SEQUENTIAL_LABELS
    return distinct_count >= MIN_ROW_NUMBER_PERIOD and bool(np.mean(np.diff(values) == 1) > 0.9)


def _check_pixel_order(column_names: list[str], path: Path) -> None:
    positions = [[int(number) for number in re.findall(r"\d+", name)] for name in column_names]
    if all(positions) and positions != sorted(positions):
        raise InputError(path, "the header lists the pixel columns out of order; sort them by number")


def _normalize_integer_labels(cells: list[str]) -> list[str]:
    """Convert labels that were written as floats, such as 7.0 or 7e+00, to integers."""
    numbers = {cell: parse_number(cell) for cell in set(cells)}
    if all(number.is_integer() and not cell.isdecimal() for cell, number in numbers.items()):
        return [str(int(numbers[cell])) for cell in cells]
    return cells
