"""The canvas: a grid of characters, each with a foreground and a background from a palette."""

import itertools
from typing import NamedTuple

lazy import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.palettes import Palette

BLACK, LIGHT_GRAY, WHITE = 0, 7, 15
BRIGHT = 8  # the bit that distinguishes the bright colors
DEFAULT_COLOR = 16  # the terminal's own foreground or background
COLOR_COUNT = DEFAULT_COLOR + 1
DEFAULT_PAIR = DEFAULT_COLOR * COLOR_COUNT + DEFAULT_COLOR
MAX_COLUMNS, MAX_ROWS, MAX_CELLS = 2000, 10_000, 1_000_000
SPACE = ord(" ")

type ColorRun = tuple[str, int, int]  # text, foreground, background


class Canvas(NamedTuple):
    characters: Array  # (rows, columns) uint32 code points
    foreground: Array  # (rows, columns) uint8, in SGR order: 30-37, then 90-97
    background: Array
    palette: Palette
    light_background: bool = False  # the terminal theme that DEFAULT_COLOR assumes

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return self.characters.shape[1], self.characters.shape[0]

    @property
    def default_colors(self) -> tuple[int, int]:
        """The foreground and background that stand for DEFAULT_COLOR."""
        return (BLACK, WHITE) if self.light_background else (LIGHT_GRAY, BLACK)

    @property
    def color_pairs(self) -> Array:
        """(rows, columns) `foreground * COLOR_COUNT + background`."""
        return self.foreground.astype(np.intp) * COLOR_COUNT + self.background

    def to_lines(self) -> list[str]:
        return [row.astype("<u4").tobytes().decode("utf-32-le") for row in self.characters]

    def to_color_runs(self) -> list[list[ColorRun]]:
        """Split each row into runs of equal colors."""
        rows = []
        for text, pairs in zip(self.to_lines(), self.color_pairs, strict=True):
            edges, codes = np.flatnonzero(np.diff(pairs, prepend=-1, append=-1)).tolist(), pairs.tolist()
            runs: list[ColorRun] = []
            for start, end in itertools.pairwise(edges):
                foreground, background = divmod(codes[start], COLOR_COUNT)
                runs.append((text[start:end], foreground, background))
            rows.append(runs)
        return rows

    def resolve_default_colors(self) -> Canvas:
        """Replace DEFAULT_COLOR by palette colors."""
        foreground, background = self.default_colors
        return self._replace(
            foreground=np.where(self.foreground == DEFAULT_COLOR, np.uint8(foreground), self.foreground),
            background=np.where(self.background == DEFAULT_COLOR, np.uint8(background), self.background),
        )

    def remove_colors(self) -> Canvas:
        defaults = np.full_like(self.foreground, DEFAULT_COLOR)
        return self._replace(foreground=defaults, background=defaults)

    def crop_cells(self, columns: slice, rows: slice = slice(None)) -> Canvas:
        return self._replace(
            characters=self.characters[rows, columns],
            foreground=self.foreground[rows, columns],
            background=self.background[rows, columns],
        )
