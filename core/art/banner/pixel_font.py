"""A proportional font with capitals of 5 pixels, for heights at which outline fonts are illegible.

Each line of its file has the characters that share a glyph, and then the glyph's rows from the top.
"""

import unicodedata
from functools import cache

import numpy as np

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.art.banner.settings import BANNER_FONTS

HEIGHT = 7  # a row for accents, 5 for capitals, and a row for descenders
SPACE_WIDTH = 2
ACCENTS = frozendict(
    {
        "\N{COMBINING GRAVE ACCENT}": "##.",
        "\N{COMBINING ACUTE ACCENT}": ".##",
        "\N{COMBINING DIAERESIS}": "#.#",
        "\N{COMBINING DOT ABOVE}": ".#.",
        "\N{COMBINING RING ABOVE}": ".#.",
    }
)
GENERIC_ACCENT = "###"
ABOVE_COMBINING_CLASS = 230


def has_pixel_glyph(character: str) -> bool:
    return _render_glyph(character) is not None


def render_pixel_text(text: str, raises_descenders: bool) -> Array:
    """Return a (HEIGHT, width) mask. `raises_descenders` frees the last row, so that accents fit in 6 rows."""
    parts = []
    for glyph in map(_render_glyph, text):
        assert glyph is not None
        if raises_descenders and glyph[-1].any():
            glyph = np.vstack([glyph[0] | glyph[1], glyph[2:], np.zeros_like(glyph[0])])
        parts += [glyph, np.zeros((HEIGHT, 1), bool)]
    return np.hstack(parts or [np.zeros((HEIGHT, 1), bool)])[:, :-1]


@cache
def _render_glyph(character: str) -> Array | None:
    """Cyrillic and Greek have only capitals. An accented letter is composed."""
    if character == " ":
        return np.zeros((HEIGHT, SPACE_WIDTH), bool)
    base, *marks = list(unicodedata.normalize("NFD", character))
    base = "ı" if base == "i" and marks else base
    rows = _load_glyphs().get(base) or _load_glyphs().get(base.upper())
    if rows is None:
        return None
    width = max(len(rows[0]), len(GENERIC_ACCENT) if marks else 0)
    rows = ["", *rows, *[""] * (HEIGHT - 1 - len(rows))]
    for mark in marks:
        if unicodedata.combining(mark) == ABOVE_COMBINING_CLASS:
            rows[0] = ACCENTS.get(mark, GENERIC_ACCENT)
        else:
            rows[-1] = "#"
    return np.array([[pixel == "#" for pixel in row.center(width)] for row in rows])


@cache
def _load_glyphs() -> dict[str, list[str]]:
    entries = map(str.split, (assets.FONTS / BANNER_FONTS["pixel"]).read_text("utf-8").splitlines())
    return {character: rows for characters, *rows in entries for character in characters}
