"""Detection of the summary rows that spreadsheets add to a table, such as totals and means."""

from collections import Counter

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.csv_table import SUMMARY_PATTERN, CsvTable, parse_number

MAX_TRAILING_SUMMARIES = 8
MIN_SUMMARIZED_ROWS = 3
TOLERANCE = 0.004  # covers float16 rounding, and a mean of values up to 255 rounded to an integer


def find_summary_rows(table: CsvTable) -> Array:
    """Return a mask of the rows that have a summary name, or equal the sum or mean of the other rows."""
    is_summary = np.zeros(len(table.values), bool)
    for cells in table.label_candidates:
        is_summary |= np.isin(cells, _find_summary_names(cells))
    remaining = np.flatnonzero(~is_summary)
    if len(remaining) > MIN_SUMMARIZED_ROWS and table.values.shape[1] > 2:
        # The first or last column may be text.
        values = table.values[remaining, 1:-1] if is_summary.any() else table.values[:, 1:-1]
        is_summary[remaining[_find_aggregate_rows(values)]] = True
    return is_summary


def _find_summary_names(cells: list[str]) -> list[str]:
    """Return the summary names in `cells`.

    Among word labels, `sum` qualifies only if it occurs once and they repeat.
    """
    counts = Counter(cells)
    summary_names = [cell for cell in counts if SUMMARY_PATTERN.fullmatch(cell)]
    labels = counts.keys() - summary_names
    if all(len(label) <= 2 or not np.isnan(parse_number(label)) for label in labels):
        return summary_names
    if sum(counts[label] for label in labels) >= 2 * len(labels):
        return [name for name in summary_names if counts[name] == 1]
    return []


def _find_aggregate_rows(values: Array) -> slice:
    """Return the first row if it aggregates the others, or else the trailing rows starting at the first aggregate."""
    total = values.sum(axis=0, dtype=np.float64)
    if _is_aggregate(values[0], total - values[0], len(values) - 1):
        return slice(1)
    first_summary = len(values)
    for index in range(len(values) - 1, max(len(values) - MAX_TRAILING_SUMMARIES, MIN_SUMMARIZED_ROWS) - 1, -1):
        total -= values[index]
        if _is_aggregate(values[index], total, index) and not (values[index] == values[index - 1]).all():
            first_summary = index
    return slice(first_summary, None)


def _is_aggregate(row: Array, total: Array, row_count: int) -> bool:
    """Whether `row` is the sum or the mean of `row_count` rows whose sum is `total`."""
    return bool(total.any()) and any(
        np.abs(row - aggregate).max() <= max(TOLERANCE * np.abs(aggregate).max(), _get_rounding_error(aggregate))
        for aggregate in (total, total / row_count)
    )


def _get_rounding_error(aggregate: Array) -> float:
    """Return the tolerance for rounding to integers: 0 for small values, whose rounded mean could equal a sample."""
    return 0.51 if np.abs(aggregate).max() > 16 else 0.0
