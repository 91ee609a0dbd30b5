"""The cells of a canvas in plain lists, so that an art file can be printed without importing NumPy."""

import re
from typing import NamedTuple, Self

lazy import numpy as np

from glyphtron.core.art.canvas import BLACK, COLOR_COUNT, DEFAULT_COLOR, DEFAULT_PAIR, Canvas
from glyphtron.core.art.palettes import Palette

MIN_CROPPED_FRACTION = 0.9  # cropping to this fraction of the width is preferable to resampling
BLOCK_PATTERN = re.compile("[\u2580-\u259f]")


class CellBuffer(NamedTuple):
    lines: list[str]  # of equal length
    color_pairs: list[list[int]]  # `foreground * COLOR_COUNT + background` of each cell
    palette: Palette

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return len(self.lines[0]), len(self.lines)

    @classmethod
    def from_canvas(cls, canvas: Canvas) -> Self:
        return cls(canvas.to_lines(), canvas.color_pairs.tolist(), canvas.palette)

    def to_canvas(self) -> Canvas:
        characters = np.frombuffer("".join(self.lines).encode("utf-32-le"), "<u4").astype(np.uint32)
        foreground, background = np.array(np.divmod(self.color_pairs, COLOR_COUNT), np.uint8)
        return Canvas(characters.reshape(foreground.shape), foreground, background, self.palette)

    def crop_cells(self, columns: slice, rows: slice = slice(None)) -> CellBuffer:
        return self._replace(
            lines=[line[columns] for line in self.lines[rows]],
            color_pairs=[pairs[columns] for pairs in self.color_pairs[rows]],
        )

    def remove_colors(self) -> CellBuffer:
        return self._replace(color_pairs=[[DEFAULT_PAIR] * len(line) for line in self.lines])

    def requires_reduction(self, columns: int) -> bool:
        """Whether this is block art that cropping to `columns` would cut off. Reduced text would be illegible."""
        if columns >= MIN_CROPPED_FRACTION * self.size[0]:
            return False
        characters = "".join(self.lines).replace(" ", "")
        return 2 * len(BLOCK_PATTERN.findall(characters)) >= len(characters)

    def trim_columns(self) -> CellBuffer:
        """Remove the blank columns at the right, which pad narrow BBS art to 80."""
        width = max(1, *(len(line.rstrip(" ")) for line in self.lines))
        for pairs in self.color_pairs:
            for column in range(width, len(pairs)):
                if pairs[column] % COLOR_COUNT not in (BLACK, DEFAULT_COLOR):
                    width = column + 1
        return self.crop_cells(slice(width))
