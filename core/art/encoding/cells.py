"""Division of an image into cells, and of cells into subcells."""

from functools import cache

import numpy as np

from glyphtron.core.arrays import Array


def split_cells(pixels: Array, size: tuple[int, int], grid: tuple[int, int]) -> Array:
    """Pool (height, width, channels) floats to (cells, subcells, channels), for `size` columns and rows."""
    columns, rows = size
    height, width, channels = pixels.shape
    bands = _build_pooling_matrix(height // rows, grid[0]).T @ pixels.reshape(rows, height // rows, -1)
    subcells = bands.reshape(-1, width // columns * channels) @ _build_pooling_matrix(
        width // columns, grid[1], channels
    )
    by_cell = subcells.reshape(rows, grid[0], columns, -1).swapaxes(1, 2)
    return np.asarray(by_cell.reshape(rows * columns, -1, channels))


def join_cells(cells: Array) -> Array:
    """Join (rows, columns, height, width, ...) cells into a (rows * height, columns * width, ...) image."""
    rows, columns, height, width, *rest = cells.shape
    return cells.swapaxes(1, 2).reshape(rows * height, columns * width, *rest)


@cache
def _build_pooling_matrix(input_count: int, output_count: int, channels: int = 1) -> Array:
    means = np.eye(output_count).repeat(input_count // output_count, axis=0) * output_count / input_count
    return np.kron(means, np.eye(channels)).astype(np.float32)
