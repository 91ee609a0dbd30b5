"""Thumbnails of images and art files, and the geometry of a grid of them."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from glyphtron.core.art import make_art
from glyphtron.core.art.ansi_reader import is_art_file, read_art_file
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.charsets import QUADRANTS, SHADE_COVERAGE
from glyphtron.core.art.settings import ArtSettings

MIN_TILE_COLUMNS, MAX_TILE_COLUMNS = 18, 40
MAX_TILES_PER_ROW = 6
TILE_ROWS_PER_COLUMN = 3 / 8  # a 4:3 image in cells of 1:2
COLUMN_GAP = 2
CAPTION_ROWS = 2  # the name, and a blank row
TEXT_COVERAGE = 0.25


class GridLayout(NamedTuple):
    tiles_per_row: int
    tile_columns: int
    tile_rows: int  # without the caption

    @classmethod
    def fit_size(cls, columns: int, rows: int, tile_count: int) -> Self:
        """`rows` of 0 is unlimited. Otherwise tiles shrink, so that a last partly visible row of them fits."""
        max_per_row = (columns + COLUMN_GAP) // (MIN_TILE_COLUMNS + COLUMN_GAP)
        tiles_per_row = max(min(max_per_row, MAX_TILES_PER_ROW, tile_count), 1)
        tile_columns = min((columns + COLUMN_GAP) // tiles_per_row - COLUMN_GAP, MAX_TILE_COLUMNS)
        tile_rows = round(tile_columns * TILE_ROWS_PER_COLUMN)
        if rows:
            row_count = max(round((rows + 1) / (tile_rows + CAPTION_ROWS)), 1)
            tile_rows = min(tile_rows, (rows + 1) // row_count - CAPTION_ROWS)
        return cls(tiles_per_row, tile_columns, max(tile_rows, 1))

    def count_visible_tiles(self, rows: int) -> int:
        """The last row of tiles needs no blank row."""
        return self.tiles_per_row * max((rows + 1) // (self.tile_rows + CAPTION_ROWS), 1)


def create_thumbnail(path: Path, settings: ArtSettings) -> Canvas:
    """Return a canvas within the columns and rows of `settings`."""
    if not is_art_file(path):
        return make_art(path, settings)
    cells = read_art_file(path).cells.trim_columns()
    if cells.requires_reduction(settings.columns):
        cells = reduce_art(cells, settings)
    cells = cells.crop_cells(slice(settings.columns), slice(settings.rows))
    return (cells.remove_colors() if settings.color == "none" else cells).to_canvas()


def reduce_art(cells: CellBuffer, settings: ArtSettings) -> CellBuffer:
    """Scale block art to the columns of `settings`, and omit the rows that then exceed its rows."""
    if settings.rows:
        cells = cells.crop_cells(slice(None), slice(settings.rows * cells.size[0] // settings.columns))
    canvas = cells.to_canvas().resolve_default_colors()
    code_points, indices = np.unique(canvas.characters, return_inverse=True)
    coverage = np.array([_estimate_coverage(chr(code_point)) for code_point in code_points])[indices, :, None]
    foreground, background = (canvas.palette.rgb[colors][:, :, None] for colors in canvas[1:3])
    halves = coverage * foreground + (1 - coverage) * background  # (rows, columns, 2, 3)
    image = Image.fromarray(halves.transpose(0, 2, 1, 3).reshape(-1, cells.size[0], 3).astype(np.uint8))
    return CellBuffer.from_canvas(make_art(image, settings.apply_overrides({"cell_ratio": 0.5})))


def _estimate_coverage(character: str) -> tuple[float, float]:
    """Return the fractions of the upper and the lower half of a cell that `character` covers."""
    if character in QUADRANTS:
        lower_bits, upper_bits = divmod(QUADRANTS.index(character), 4)
        return upper_bits.bit_count() / 2, lower_bits.bit_count() / 2
    return (SHADE_COVERAGE.get(character, TEXT_COVERAGE),) * 2
