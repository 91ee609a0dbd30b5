"""Font detection by file name. It is separate from fonts.py so that callers need not import the rasterizer."""

from pathlib import Path

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otb", ".woff", ".woff2", ".pcf", ".pcf.gz", ".bdf")


def is_font(path: Path) -> bool:
    return path.name.lower().endswith(FONT_SUFFIXES)
