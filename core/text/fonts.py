"""Font discovery and glyph rasterization."""

import glob
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.text.font_suffixes import is_font

DEFAULT_SIZE = 40  # pixels per em
SCALABILITY_PROBE_SIZE = 97  # a bitmap font is unlikely to have both this size and DEFAULT_SIZE
UNMAPPED_CHARACTER = "\U0010fffd"  # a private-use code point, which renders as the font's .notdef glyph


class Glyph(NamedTuple):
    ink: Array  # coverage, (rows, columns) uint8
    left: int  # the x offset from the pen position
    top: int  # the y offset from the baseline; positive is downward
    advance: float


class FontFace:
    """One font file. `bitmap_sizes` is empty for a scalable font; otherwise the default `size` is the largest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._has_glyph: dict[str, bool] = {" ": True}
        with wrap_errors(path), path.open("rb"):  # unlike FreeType, open() reports why a file is unreadable
            is_scalable = _supports_size(path, DEFAULT_SIZE) and _supports_size(path, SCALABILITY_PROBE_SIZE)
            self.bitmap_sizes = [] if is_scalable else _find_bitmap_sizes(path)
        self.size = max(self.bitmap_sizes, default=DEFAULT_SIZE)

    @cached_property
    def style(self) -> str:
        """The lowercase style name, such as `bold italic`."""
        return (_load_font(self.path, self.size).getname()[1] or "").lower()

    @property
    def metrics(self) -> tuple[int, int]:
        """The ascent and the descent, in pixels at `size`."""
        return _load_font(self.path, self.size).getmetrics()

    @cached_property
    def monospaced(self) -> bool:
        return self.render_glyph("i").advance == self.render_glyph("m").advance

    def render_glyph(self, text: str, size: int | None = None, antialias: bool = True) -> Glyph:
        return _rasterize_text(self.path, text, size or self.size, antialias)

    def has_glyphs(self, text: str) -> bool:
        """Whether every character of `text` is a space or has a non-empty glyph other than .notdef."""
        for character in text:
            if character not in self._has_glyph:
                is_blank = not self.render_glyph(character).ink.any()
                self._has_glyph[character] = not is_blank and not self._is_same_glyph(character, UNMAPPED_CHARACTER)
            if not self._has_glyph[character]:
                return False
        return True

    def exclude_homoglyphs(self, alphabet: str) -> None:
        """Treat a letter as missing if its glyph equals its uppercase form or a digit (S and 5 on seven segments)."""
        digits = [digit for digit in "0123456789" if digit in alphabet]
        for letter in filter(str.isalpha, alphabet):
            candidates = [*digits, letter.upper()] if letter.islower() else digits
            if any(self._is_same_glyph(letter, candidate) for candidate in candidates):
                self._has_glyph[letter] = False

    def _is_same_glyph(self, first: str, second: str) -> bool:
        return np.array_equal(self.render_glyph(first).ink, self.render_glyph(second).ink)


def find_faces(pattern: str) -> list[FontFace]:
    """Load the fonts that `pattern` names: a file, a directory, which is searched recursively, or a glob pattern."""
    path = Path(pattern).expanduser()
    if path.is_file():
        return [FontFace(path)]
    matches = path.rglob("*") if path.is_dir() else map(Path, glob.glob(str(path)))  # noqa: PTH207 - may be absolute
    faces = [FontFace(match) for match in sorted(matches) if is_font(match)]
    if not faces:
        raise InputError(pattern, "no font file found")
    return faces


def list_bundled_faces() -> list[FontFace]:
    return [FontFace(path) for path in sorted(assets.FONTS.glob("*.ttf"))]


@lru_cache(maxsize=8192)
def _load_font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)


def _supports_size(path: Path, size: int) -> bool:
    try:
        _load_font(path, size)
    except OSError:
        return False
    return True


def _find_bitmap_sizes(path: Path) -> list[int]:
    sizes = [size for size in range(6, 65) if _supports_size(path, size)]
    if not sizes:
        raise InputError(path, "not a font file, or damaged")
    return sizes


@lru_cache(maxsize=200_000)  # about 300 MB when full
def _rasterize_text(path: Path, text: str, size: int, antialias: bool) -> Glyph:
    font, mode = _load_font(path, size), "L" if antialias else "1"
    with wrap_errors(path, "the font is damaged"):
        left, top, right, bottom = map(int, font.getbbox(text, mode, anchor="ls"))
        image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
        draw = ImageDraw.Draw(image)
        draw.fontmode = mode
        draw.text((-left, -top), text, 255, font, anchor="ls")
        return Glyph(np.asarray(image), left, top, font.getlength(text, mode))
