"""Palettes of 16 colors: the built-in ones, and Windows Terminal color schemes."""

import re
from pathlib import Path
from typing import NamedTuple

lazy import msgspec
lazy import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import read_text
lazy from glyphtron.core.imaging.color import to_lab, to_linear

BUILT_IN_PALETTES = frozendict(
    {
        "campbell": "0C0C0C C50F1F 13A10E C19C00 0037DA 881798 3A96DD CCCCCC "
        "767676 E74856 16C60C F9F1A5 3B78FF B4009E 61D6D6 F2F2F2",
        "vintage": "000000 800000 008000 808000 000080 800080 008080 C0C0C0 "
        "808080 FF0000 00FF00 FFFF00 0000FF FF00FF 00FFFF FFFFFF",
        "vga": "000000 AA0000 00AA00 AA5500 0000AA AA00AA 00AAAA AAAAAA "
        "555555 FF5555 55FF55 FFFF55 5555FF FF55FF 55FFFF FFFFFF",
    }
)
HUES = ("black", "red", "green", "yellow", "blue", "purple", "cyan", "white")
SCHEME_KEYS = (*HUES, *(f"bright{hue.title()}" for hue in HUES))
# Windows Terminal's JSON may have comments and trailing commas.
JSON_EXTENSION_PATTERNS = (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])")


class Palette(NamedTuple):
    content: bytes  # red, green and blue of each color

    @property
    def rgb(self) -> Array:
        """(16, 3) uint8."""
        return np.frombuffer(self.content, np.uint8).reshape(16, 3)

    @property
    def lab(self) -> Array:
        return to_lab(to_linear(self.rgb))

    def format_hex(self, color: int) -> str:
        return "#" + self.content[3 * color : 3 * color + 3].hex()


def load_palette(name: str) -> Palette:
    """Load a built-in palette, a scheme file, or `settings.json#Name` for one scheme of several."""
    if name.lower() in BUILT_IN_PALETTES:
        return Palette(bytes.fromhex(BUILT_IN_PALETTES[name.lower()]))
    file, scheme_name = name, ""
    if "#" in name and not Path(name).exists():
        file, _, scheme_name = name.rpartition("#")
    if not Path(file).exists():
        raise InputError(name, f"no such file, and not one of the palettes: {', '.join(BUILT_IN_PALETTES)}")
    text = read_text(Path(file))
    for pattern in JSON_EXTENSION_PATTERNS:
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{pattern}', lambda match: match[1] or "", text, flags=re.DOTALL)
    with wrap_errors(file, "not valid JSON", ValueError, RecursionError):
        scheme = _select_scheme(msgspec.json.decode(text), scheme_name, file)
    colors = []
    for key in SCHEME_KEYS:
        value = scheme.get(key) or scheme.get(key.replace("purple", "magenta").replace("Purple", "Magenta"))
        if not (match := re.fullmatch(r"#((?:[0-9a-fA-F]{3}){1,2})", str(value).strip())):
            raise InputError(file, f'"{key}" is not a color such as "#C50F1F"' if value else f'has no "{key}"')
        colors.append(match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1]))
    return Palette(bytes.fromhex("".join(colors)))


def _select_scheme(document: object, scheme_name: str, file: str) -> dict[str, object]:
    entries = document.get("schemes", document) if isinstance(document, dict) else document
    schemes = [scheme for scheme in (entries if isinstance(entries, list) else [entries]) if isinstance(scheme, dict)]
    matches = [scheme for scheme in schemes if scheme_name.lower() in ("", str(scheme.get("name")).lower())]
    if not schemes:
        raise InputError(file, "contains no color scheme")
    if len(matches) != 1:
        names = ", ".join(str(scheme.get("name")) for scheme in schemes)
        raise InputError(file, f"select one scheme with {Path(file).name}#NAME; it contains {names}")
    return matches[0]
