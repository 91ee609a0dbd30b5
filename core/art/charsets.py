"""Glyph sets, and the coverage of each character in a cell of 8 by 16 pixels."""

import re
import unicodedata
import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
lazy from glyphtron.core.art.cell_font import CellFont

CELL_WIDTH, CELL_HEIGHT = 8, 16
MAX_CHARACTERS = 512
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # index bits: top left, top right, bottom left, bottom right
SHADE_COVERAGE = frozendict({"░": 0.25, "▒": 0.5, "▓": 0.75})
LOWER_EIGHTHS, LEFT_EIGHTHS = "▁▂▃▄▅▆▇", "▏▎▍▌▋▊▉"
THIN_BLOCKS = (LOWER_EIGHTHS + LEFT_EIGHTHS).replace("▄", "").replace("▌", "")
BRAILLE = "".join(map(chr, range(0x2800, 0x2900)))
BRAILLE_BITS = np.array([[0, 3], [1, 4], [2, 5], [6, 7]])  # of the code point, by the dot's row and column
ASCII = "".join(map(chr, range(32, 127)))
CHARSETS = frozendict(
    {
        "blocks": " ░▒▓█▄▀▌▐",
        "ascii": ASCII,
        "cp437": ASCII + bytes(range(128, 255)).decode("cp437"),
        "quadrants": QUADRANTS + "".join(SHADE_COVERAGE),
        "fine": QUADRANTS + "".join(SHADE_COVERAGE) + THIN_BLOCKS,
        "braille": " " + BRAILLE[1:],
    }
)
WORD_PATTERN = r"(?=.*[aeiouy])[a-z]{3,12}\d*([-_+,][a-z\d]+)*|cp-?\d+"
FONTS = frozendict({"modern": assets.FONTS / "DejaVuSansMono.ttf", "vga": assets.FONTS / "vga.hex"})


def resolve_charset(name: str) -> str:
    """Return the characters of the glyph set `name`, or else the distinct characters of `name` itself."""
    if name.lower() == "auto":
        return CHARSETS["blocks"]
    if name.lower() in CHARSETS:
        return CHARSETS[name.lower()]
    characters = "".join(dict.fromkeys(unicodedata.normalize("NFC", name)))
    if not 1 <= len(characters) <= MAX_CHARACTERS:
        raise InputError("glyphs", f"expected 1 to {MAX_CHARACTERS} characters, got {len(characters)}")
    for character in characters:
        if not is_single_width(character):
            raise InputError("glyphs", f"{describe_character(character)} is not exactly one cell wide")
    return characters


def check_charset_name(name: str) -> None:
    """Reject a word that names no glyph set, which is more likely a mistake than a request for its letters."""
    if name.lower() in ("auto", *CHARSETS):
        return
    if (name.islower() or name.isupper() or name.istitle()) and re.fullmatch(WORD_PATTERN, name.lower()):
        remedy = f"to draw with these characters, add a space: '{name} '"
        raise InputError(name, f"not one of the glyph sets: {', '.join(CHARSETS)}; {remedy}")


def is_single_width(character: str) -> bool:
    return (
        character.isprintable()
        and unicodedata.category(character)[0] != "M"
        and unicodedata.east_asian_width(character) not in "WF"
    )


def describe_character(character: str) -> str:
    return f"{character if character.isprintable() else ''} (U+{ord(character):04X})".lstrip()


def is_geometric(characters: str) -> bool:
    """Whether a 2 by 2 grid represents all `characters` exactly."""
    return set(characters) <= set(CHARSETS["quadrants"])


def compute_font_digest(font: str) -> str:
    with wrap_errors(font):
        return f"{zlib.crc32(FONTS.get(font, Path(font)).read_bytes()):08x}"


@lru_cache(maxsize=16)
def render_masks(characters: str, font: str) -> Array:
    """Return (characters, 16, 8) float32 coverage from 0 to 1."""
    if font not in FONTS:
        _load_cell_font(Path(font))  # report an invalid font even if only block elements are requested
    return np.stack([_render_mask(character, font) for character in characters]).astype(np.float32)


def compute_coverage(characters: str, font: str, grid: tuple[int, int]) -> Array:
    """Return the (characters, subcells) mean coverage of a cell that is divided into `grid` rows and columns."""
    rows, columns = grid
    subcells = render_masks(characters, font).reshape(-1, rows, CELL_HEIGHT // rows, columns, CELL_WIDTH // columns)
    return np.asarray(subcells.mean(axis=(2, 4)).reshape(len(characters), -1))


def _render_mask(character: str, font: str) -> Array:
    # Terminals draw block elements and braille themselves, regardless of the font.
    if character in QUADRANTS:
        bits = (QUADRANTS.index(character) >> np.arange(4)) & 1
        return bits.reshape(2, 2).repeat(CELL_HEIGHT // 2, axis=0).repeat(CELL_WIDTH // 2, axis=1)
    rows, columns = np.indices((CELL_HEIGHT, CELL_WIDTH))
    if character in LOWER_EIGHTHS:
        return np.asarray(rows >= CELL_HEIGHT * (7 - LOWER_EIGHTHS.index(character)) // 8)
    if character in LEFT_EIGHTHS:
        return np.asarray(columns < CELL_WIDTH * (LEFT_EIGHTHS.index(character) + 1) // 8)
    if character in BRAILLE:
        return np.kron((ord(character) >> BRAILLE_BITS) & 1, np.pad(np.ones((2, 2)), 1))
    if character in SHADE_COVERAGE and font != "vga":
        return np.full((CELL_HEIGHT, CELL_WIDTH), SHADE_COVERAGE[character])
    if font == "vga":
        mask = _render_vga_mask(character)
    else:
        mask = _load_cell_font(FONTS.get(font, Path(font))).render_mask(character, (CELL_WIDTH, CELL_HEIGHT))
    if mask is None:
        raise InputError(font, f"this font has no {describe_character(character)}")
    return mask


def _render_vga_mask(character: str) -> Array | None:
    rows = _load_vga_font().get(f"{ord(character):04X}")
    if rows is None:
        return None
    return np.unpackbits(np.frombuffer(bytes.fromhex(rows), np.uint8)).reshape(CELL_HEIGHT, CELL_WIDTH)


@cache
def _load_vga_font() -> dict[str, str]:
    return {line[:4]: line[5:] for line in FONTS["vga"].read_text().split()}


@lru_cache(maxsize=4)
def _load_cell_font(path: Path) -> CellFont:
    return CellFont(path)
