"""Rasterization of text without antialiasing, at the largest size that fits a height in pixels."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, features

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.art.banner.pixel_font import has_pixel_glyph, render_pixel_text
from glyphtron.core.art.banner.settings import BANNER_FONTS
from glyphtron.core.art.charsets import describe_character
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.text.fonts import FontFace

MIN_FONT_SIZE = 4  # pixels per em
MIN_BOLD_SIZE = 9  # below it, the default font is the pixel font
MIN_KERNED_SIZE = 32  # below it, rounded advances would let letters touch
MAX_SIZE_PER_HEIGHT = 1.5  # keeps text without tall letters in proportion
MIN_CAP_HEIGHT = 5  # in pixels, of any bitmap font
JOINER_CATEGORY = "Cf"
SHAPED_BLOCKS = (range(0x0590, 0x1E00), range(0xA800, 0xAC00), range(0xFB00, 0xFF00))  # Hebrew, Arabic, Indic, Thai…

type LineRenderer = Callable[[str], Array]  # returns a (height, width) mask; the baseline is in a fixed row


class Typesetter(NamedTuple):
    render_uncropped: LineRenderer
    ink_rows: slice  # of the whole text, so that all of its lines share a baseline
    height: int

    def render_line(self, line: str) -> Array:
        """Return a (height, width) mask without side margins."""
        mask = _crop_columns(self.render_uncropped(line)[self.ink_rows])
        padding = self.height - len(mask)
        return np.pad(mask, ((padding // 2, padding - padding // 2), (0, 0)))


class BannerFont:
    """A font that has all characters of `text`."""

    def __init__(self, name: str, text: str) -> None:
        self._text = " ".join(text.split())
        self._has_pixel_glyphs = name in ("auto", "pixel") and all(map(has_pixel_glyph, self._text))
        self._face = None if name == "pixel" else FontFace(_find_font(name))
        has_glyph = self._face.has_glyphs if self._face else has_pixel_glyph
        for character in self._text:
            if unicodedata.category(character) != JOINER_CATEGORY and not has_glyph(character):
                subject = "the default font" if name == "auto" else name
                raise InputError(subject, f"has no {describe_character(character)}; select a font with --text-font")
        if self._face is None and not self._has_pixel_glyphs:
            raise InputError(name, "cannot draw formatting characters; select a font with --text-font")
        if requires_shaping(self._text) and not features.check("raqm"):
            raise InputError("--text", "this script needs text shaping; install the FriBiDi library for Pillow")

    def create_typesetter(self, height: int) -> Typesetter | None:
        """Return None if the text cannot be drawn in `height` pixels."""
        for renderer in self._iter_renderers(height):
            ink_rows = np.flatnonzero(renderer(self._text).any(axis=1))
            if len(ink_rows) and ink_rows[-1] - ink_rows[0] < height:
                return Typesetter(renderer, slice(ink_rows[0], ink_rows[-1] + 1), height)
        return None

    def _iter_renderers(self, height: int) -> Iterator[LineRenderer]:
        """Yield the candidates from the largest to the smallest."""
        if self._face and self._face.bitmap_sizes:
            scaled_sizes = product(self._face.bitmap_sizes, range(1, height // MIN_CAP_HEIGHT + 1))
            for size, scale in sorted(scaled_sizes, key=lambda pair: -pair[0] * pair[1]):
                yield partial(_enlarge_text, partial(_draw_text, _load_font(self._face.path, size)), scale)
        elif self._face:
            _, top, _, bottom = _load_font(self._face.path, 100).getbbox(self._text)
            estimate = min(100 * height / max(bottom - top, 1), MAX_SIZE_PER_HEIGHT * height)
            min_size = MIN_BOLD_SIZE if self._has_pixel_glyphs else MIN_FONT_SIZE
            for size in range(round(estimate) + 2, min_size - 1, -1):
                is_kerned = size >= MIN_KERNED_SIZE or requires_shaping(self._text)
                yield partial(_draw_text if is_kerned else _draw_spaced_text, _load_font(self._face.path, size))
        if self._has_pixel_glyphs:
            for scale in range(height // MIN_CAP_HEIGHT, 0, -1):
                yield partial(_enlarge_text, partial(render_pixel_text, raises_descenders=False), scale)
            yield partial(render_pixel_text, raises_descenders=True)


def requires_shaping(text: str) -> bool:
    """Whether characters of `text` join, combine or run from right to left."""
    return any(
        unicodedata.category(character) in ("Mn", "Mc") or any(ord(character) in block for block in SHAPED_BLOCKS)
        for character in text
    )


def _find_font(name: str) -> Path:
    if name == "auto" or name in BANNER_FONTS:
        return assets.FONTS / BANNER_FONTS.get(name, BANNER_FONTS["bold"])
    if not Path(name).exists():
        raise InputError(name, f"no such file, and not one of the fonts: {', '.join(BANNER_FONTS)}")
    return Path(name)


def _load_font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(path, size)  # unlike FontFace, with text shaping


def _draw_text(font: ImageFont.FreeTypeFont, text: str) -> Array:
    em = int(font.size)
    with wrap_errors(font.path, "the font is damaged"):
        image = Image.new("1", (int(font.getlength(text, "1")) + 2 * em, 4 * em))
        ImageDraw.Draw(image).text((em, 2 * em), text, 1, font, anchor="ls")
    return np.asarray(image)


def _draw_spaced_text(font: ImageFont.FreeTypeFont, text: str) -> Array:
    """Separate all letters by the same gap."""
    em = int(font.size)
    gap, space = (np.zeros((4 * em, max(round(em * width), 1)), bool) for width in (0.1, 0.25))
    glyphs = {character: _crop_columns(_draw_text(font, character)) for character in set(text)} | {" ": space}
    return np.hstack([gap, *(part for character in text for part in (glyphs[character], gap))])


def _enlarge_text(render_line: LineRenderer, scale: int, text: str) -> Array:
    return render_line(text).repeat(scale, axis=0).repeat(scale, axis=1)


def _crop_columns(mask: Array) -> Array:
    columns = np.flatnonzero(mask.any(axis=0))
    return mask[:, columns[0] : columns[-1] + 1] if len(columns) else mask[:, :0]
