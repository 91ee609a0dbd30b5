"""Reading of existing art files. Only `load_art` imports NumPy."""

import re
import sys
from collections import Counter
from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, cast

from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.code_pages import decode_bbs_text, decode_unicode
from glyphtron.core.art.emulator import emulate_terminal
from glyphtron.core.art.palettes import load_palette
from glyphtron.core.art.sauce import BBS_WIDTH, END_OF_FILE, Sauce, split_sauce
from glyphtron.core.art.screen_buffer import NO_WRAP
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.outputs import BOM_ENCODINGS, read_prefix
lazy from glyphtron.core.art.xbin import parse_binary_text, parse_xbin
lazy from glyphtron.core.imaging.loading import IMAGE_SUFFIXES

STDIN = Path("-")
MAX_BYTES = 16 << 20
BBS_SUFFIXES = (".ans", ".asc", ".nfo", ".diz", ".ice", ".xb")
ART_SUFFIXES = (*BBS_SUFFIXES, ".ansi", ".txt")
XBIN_SIGNATURE = b"XBIN\x1a"
UNSUPPORTED_SUFFIXES = frozendict(
    {
        ".adf": "ArtWorx",
        ".idf": "iCE Draw",
        ".tnd": "TundraDraw",
        ".pcb": "PCBoard",
        ".avt": "Avatar",
        ".rip": "RIPscrip",
    }
)
BINARY_TEXT_DATA_TYPE = 5


class ArtFile(NamedTuple):
    cells: CellBuffer
    sauce: Sauce | None


def load_art(path: Path | str, palette: str = "", ice: bool = False) -> Canvas:
    """`palette` defaults to vga for BBS art, and otherwise to campbell. `ice` overrides the SAUCE flag."""
    return read_art_file(Path(path), palette, ice).cells.to_canvas()


def read_art_file(path: Path, palette: str = "", ice: bool = False, wrap_width: int | None = None) -> ArtFile:
    """`wrap_width` is a column count, NO_WRAP, or None to infer it."""
    with wrap_errors(path), nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    suffix = path.suffix.lower()
    if len(content) > MAX_BYTES:
        raise InputError(path, f"exceeds the limit of {MAX_BYTES >> 20} MB")
    if _has_image_suffix(path):
        raise InputError(path, "is an image; convert it with glyphtron art")
    if suffix in UNSUPPORTED_SUFFIXES:
        raise InputError(path, f"{UNSUPPORTED_SUFFIXES[suffix]} art is not supported; convert it to .ans or PNG")
    try:
        return parse_art_file(content, suffix in BBS_SUFFIXES, palette, ice, wrap_width)
    except ValueError as error:
        raise InputError(path, str(error)) from error


def parse_art_file(
    content: bytes, has_bbs_suffix: bool, palette: str = "", ice: bool = False, wrap_width: int | None = None
) -> ArtFile:
    """Unicode without a SAUCE record is terminal output, whatever its suffix. Raise ValueError for invalid content."""
    content, sauce = split_sauce(content)
    ice, font = ice or bool(sauce and sauce.ice), sauce.font if sauce else ""
    if content.startswith(XBIN_SIGNATURE):
        return ArtFile(parse_xbin(content, load_palette(palette or "vga"), ice, not palette), sauce)
    if sauce and sauce.data_type == BINARY_TEXT_DATA_TYPE:
        return ArtFile(
            parse_binary_text(content, 2 * sauce.file_type, load_palette(palette or "vga"), ice, font), sauce
        )
    if not content.startswith(tuple(BOM_ENCODINGS)):  # in UTF-16, the byte can be part of a character
        content = content.partition(END_OF_FILE)[0]
    text = decode_unicode(content, requires_evidence=has_bbs_suffix or sauce is not None)
    is_bbs = sauce is not None or text is None
    if text is None:
        if not (has_bbs_suffix or sauce):
            raise ValueError("not UTF-8 text; save it as UTF-8, or rename it to .ans if it is CP437")
        text = decode_bbs_text(content, font)
    if wrap_width is None:
        wrap_width = _infer_wrap_width(text, sauce) if is_bbs else NO_WRAP
    loaded_palette = load_palette(palette or ("vga" if is_bbs else "campbell"))
    return ArtFile(emulate_terminal(text, loaded_palette, wrap_width, is_bbs, ice), sauce)


def is_art_file(path: Path) -> bool:
    """Whether `path` is art rather than an image: by its suffix, or else by whether it starts like text."""
    if path.suffix.lower() in (*ART_SUFFIXES, *UNSUPPORTED_SUFFIXES, ".bin"):
        return True
    if _has_image_suffix(path):
        return False
    with wrap_errors(path):
        if path != STDIN and not path.is_file():  # a pipe can be read only once
            return True
        prefix = cast(BufferedReader, sys.stdin.buffer).peek() if path == STDIN else read_prefix(path)
    if prefix.startswith((XBIN_SIGNATURE, *BOM_ENCODINGS)):
        return True
    return b"\0" not in re.split(rb"SAUCE00|\x1aCOMNT", prefix)[0] and not re.match(rb"P[1-6]\s|%PDF-", prefix)


def _has_image_suffix(path: Path) -> bool:
    """Avoids importing Pillow for the usual names of art files."""
    return path.suffix.lower() not in ("", *ART_SUFFIXES) and path.suffix.lower() in IMAGE_SUFFIXES


def _infer_wrap_width(text: str, sauce: Sauce | None) -> int:
    """BBS viewers wrap at 80 or the SAUCE width, but some files end every row with a newline, even a full row."""
    width = sauce.columns if sauce and sauce.columns else BBS_WIDTH
    if text.count("\n") < 2:
        return width
    lines = re.sub(r"\x1b\[[0-9;:]*[mtK]|\r", "", text).rstrip("\n").split("\n")
    lengths = Counter(len(line) for line in lines if "\x1b" not in line)
    longest = max(lengths, default=0)
    if sauce and sauce.rows:
        has_explicit_rows = longest == width and len(lines) == sauce.rows
    else:
        has_explicit_rows = longest >= width and lengths[longest] > max(len(lines) / 2, 1)
    return NO_WRAP if has_explicit_rows else width
