"""Rasterization of a font's characters into a terminal cell."""

from pathlib import Path

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.text.fonts import FontFace


class CellFont:
    def __init__(self, path: Path) -> None:
        self.face = FontFace(path)
        self.ascent, descent = self.face.metrics
        self.cell_size = max(round(self.face.render_glyph("0").advance), 1), max(self.ascent + descent, 1)

    def render_mask(self, character: str, size: tuple[int, int]) -> Array | None:
        """Return (height, width) coverage from 0 to 1, or None if the font lacks the character."""
        if not self.face.has_glyphs(character):
            return None
        glyph, cell = self.face.render_glyph(character), Image.new("L", self.cell_size)
        left = glyph.left + round((self.cell_size[0] - glyph.advance) / 2)
        cell.paste(Image.fromarray(glyph.ink), (left, self.ascent + glyph.top))
        return np.asarray(cell.resize(size, Image.Resampling.BOX), np.float32) * np.float32(1 / 255)
