"""Decoding of art files: UTF-8, the code pages of the IBM PC, and the Amiga's Latin-1."""

import codecs
import re
import unicodedata

from glyphtron.core.outputs import BOM_ENCODINGS

# The IBM PC displays a glyph for every control code.
CONTROL_GLYPHS = frozendict(zip([*range(32), 0x7F], " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼⌂", strict=True))
INTERPRETED_CONTROLS = b"\t\n\r\x1b"
SOFT_HYPHEN = 0xAD  # visible in bitmap fonts
# In CP437 this is a box-drawing or Greek character followed by an accented letter, which art lacks.
UTF8_EVIDENCE_PATTERN = re.compile(rb"[\xc2-\xf4][\x80-\xaf]")
UTF8_BLOCK_PATTERN = re.compile(rb"(?:\xe2\x96[\x80-\x9f]){2}")
UNSUPPORTED_FONT_PREFIXES = ("C64", "Atari")


def decode_unicode(content: bytes, requires_evidence: bool) -> str | None:
    """Return None unless `content` is Unicode. With `requires_evidence`, text that is plausible CP437 is not."""
    encoding = next((name for bom, name in BOM_ENCODINGS.items() if content.startswith(bom)), "")
    if requires_evidence and not (encoding or UTF8_EVIDENCE_PATTERN.search(content)):
        return None
    errors = "replace" if UTF8_BLOCK_PATTERN.search(content) else "strict"  # a truncated file is still UTF-8
    try:
        return unicodedata.normalize("NFC", content.decode(encoding or "utf-8", errors))
    except UnicodeDecodeError:
        return None


def decode_bbs_text(content: bytes, font: str, keeps_controls: bool = True) -> str:
    """Decode in the code page of the SAUCE `font`. Without `keeps_controls`, every byte is a glyph."""
    if font.startswith("Amiga"):
        return content.decode("latin-1").replace("\x7f", "▒").replace("\xad", "-")
    text = content.decode(_get_code_page(font), errors="replace")
    kept = INTERPRETED_CONTROLS if keeps_controls else b""
    glyphs = {code: glyph for code, glyph in CONTROL_GLYPHS.items() if code not in kept}
    return text.translate(glyphs | {SOFT_HYPHEN: "-", 0xA0: " "})


def _get_code_page(font: str) -> str:
    """The name of an IBM font ends in its code page, as in `IBM VGA 866`. Viewers draw unknown fonts as CP437."""
    match = re.fullmatch(r"IBM \w+ (\w{3})", font)
    if font.startswith(UNSUPPORTED_FONT_PREFIXES):
        raise ValueError(f"the SAUCE font {font!r} is not supported")
    try:
        return codecs.lookup(f"cp{match[1] if match else 437}").name
    except LookupError as error:
        raise ValueError(f"the code page of the SAUCE font {font!r} is not supported") from error
