"""Conversion of text to a canvas: its height, its line breaks, its glyphs and its colors."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.banner.colors import compute_gradient
from glyphtron.core.art.banner.settings import MAX_TEXT_ROWS, MIN_TEXT_ROWS, BannerSettings
from glyphtron.core.art.banner.typesetting import BannerFont, Typesetter, requires_shaping
from glyphtron.core.art.canvas import DEFAULT_COLOR, MAX_ROWS, SPACE, Canvas
from glyphtron.core.art.charsets import resolve_charset
from glyphtron.core.art.palettes import load_palette
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.half_blocks import HALF_BLOCKS
from glyphtron.core.text.width import count_cells

DEFAULT_ROWS, DEFAULT_DENSE_ROWS = 5, 8  # per line; ideographs and stacked marks need more


class PixelGlyphs(NamedTuple):
    """Glyphs that divide a cell into square pixels."""

    characters: str
    bits: tuple[tuple[int, ...], ...]  # each pixel's bit in an index into `characters`

    def encode_mask(self, mask: Array) -> Array:
        height, width = np.shape(self.bits)
        cells = np.pad(mask, ((0, 0), (0, -mask.shape[1] % width))).reshape(len(mask) // height, height, -1, width)
        indices = np.einsum("ryxw,yw->rx", cells, 1 << np.array(self.bits))
        return np.asarray(np.array([ord(character) for character in self.characters], np.uint32)[indices])


PIXEL_GLYPHS = (
    PixelGlyphs(HALF_BLOCKS, ((0,), (1,))),
    PixelGlyphs(" " + "".join(map(chr, range(0x2801, 0x2900))), ((0, 3), (1, 4), (2, 5), (6, 7))),  # braille
    PixelGlyphs(' "m#', ((0,), (1,))),
)


class TextOverflowError(InputError):
    """The text does not fit the size."""


def render_text(banner: BannerSettings, settings: ArtSettings, fills_rows: bool = True) -> Canvas:
    """Fit the text into the columns and rows of `settings`. With `fills_rows`, it grows to a nonzero row count."""
    text = unicodedata.normalize("NFC", banner.text.replace("\\n", "\n")).strip()
    if not text:
        raise InputError("--text", "is empty")
    is_dense = requires_shaping(text) or count_cells(text) > len(text)
    max_line_rows = DEFAULT_DENSE_ROWS if is_dense else DEFAULT_ROWS
    if fills_rows and settings.rows:
        max_line_rows = min(settings.rows, MAX_TEXT_ROWS)
    row_counts = [banner.text_rows] if banner.text_rows else list(range(max_line_rows, MIN_TEXT_ROWS - 1, -1))
    lines = _fit_lines(text, BannerFont(banner.text_font, text), row_counts, settings)
    return _paint_lines(lines, banner, settings)


def _fit_lines(text: str, font: BannerFont, row_counts: list[int], settings: ArtSettings) -> list[Array]:
    """Return the code points of each line. Smaller text is preferred to additional line breaks."""
    glyphs = _select_glyphs(settings.glyphs)
    cell_height, cell_width = np.shape(glyphs.bits)
    max_rows = settings.rows or MAX_ROWS
    for wraps in (False, True):
        for row_count in row_counts:
            if row_count > max_rows or not (typesetter := font.create_typesetter(row_count * cell_height)):
                continue
            lines = [" ".join(line.split()) for line in text.splitlines()]
            if wraps:
                lines = [part for line in lines for part in _wrap_line(line, typesetter, settings.columns * cell_width)]
            blocks = [glyphs.encode_mask(typesetter.render_line(line or " ")) for line in lines]
            is_narrow_enough = max(block.shape[1] for block in blocks) <= settings.columns
            if is_narrow_enough and len(lines) * (row_count + 1) - 1 <= max_rows:
                return blocks
    size = f"{settings.columns}x{settings.rows}" if settings.rows else f"{settings.columns} columns"
    row_count = min(row_counts, default=MIN_TEXT_ROWS)
    raise TextOverflowError("--text", f"does not fit {size} at {row_count} rows per line; change --size or --text-rows")


def _wrap_line(line: str, typesetter: Typesetter, max_width: int) -> list[str]:
    """Break after spaces, hyphens, dots and ideographs."""
    lines = [""]
    for word in re.split(r"(?<=[-. _/\u3000-\u9fff])", line):
        if lines[-1] and typesetter.render_line(lines[-1] + word).shape[1] > max_width:
            lines.append("")
        lines[-1] += word
    return lines


def _select_glyphs(charset: str) -> PixelGlyphs:
    available = {" ", *resolve_charset(charset)}
    for glyphs in PIXEL_GLYPHS:
        if available >= set(glyphs.characters):
            return glyphs
    raise InputError("--glyphs", f'--text needs a set with braille, with {HALF_BLOCKS.strip()}, or with "m#')


def _paint_lines(lines: list[Array], banner: BannerSettings, settings: ArtSettings) -> Canvas:
    """Stack `lines` with a blank row between them. A vertical gradient restarts on each line."""
    palette, line_rows, columns = load_palette(settings.palette), len(lines[0]), max(line.shape[1] for line in lines)
    padded_lines = [np.pad(line, ((0, 1), (0, columns - line.shape[1])), constant_values=SPACE) for line in lines]
    characters = np.vstack(padded_lines)[:-1]
    colors: Array
    if banner.gradient == "vertical":
        line_colors = [*compute_gradient(banner.text_color, palette, line_rows).tolist(), DEFAULT_COLOR]
        colors = np.resize(line_colors, (len(characters), 1))
    else:
        colors = compute_gradient(banner.text_color, palette, columns)
    defaults = np.full(characters.shape, DEFAULT_COLOR, np.uint8)
    foreground = defaults if settings.color == "none" else np.broadcast_to(colors, characters.shape)
    return Canvas(characters, foreground.astype(np.uint8), defaults, palette, settings.paper == "light")
