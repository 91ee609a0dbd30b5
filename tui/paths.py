"""Parsing of pasted, dropped and typed paths, and navigation between files."""

import os
import re
from pathlib import Path
from urllib.parse import unquote


def parse_pasted_path(text: str) -> Path:
    """Terminals paste a dropped file as a bare, quoted or backslash-escaped path, or as a file URL.

    Return the first interpretation that exists, or else the unquoted text.
    """
    text = text.strip().partition("\n")[0].strip()
    unquoted = _remove_quotes(text)
    if unquoted.startswith("file://"):
        url_path = unquote(re.sub("^file://[^/]*", "", unquoted))
        return Path(re.sub(r"^/(?=\w:)", "", url_path))  # /C:/a.png is C:/a.png
    unescaped = re.sub(r"\\(.)", r"\1", unquoted)
    candidates = map(os.path.expanduser, (text, unquoted, unescaped))
    default = os.path.expanduser(unquoted)  # noqa: PTH111 - Path.expanduser raises on an unknown user
    return Path(next(filter(os.path.exists, candidates), default))


def _remove_quotes(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1].replace("'\\''", "'")
    return text


def get_adjacent_path(path: Path, siblings: list[Path], step: int) -> Path:
    """Return the sibling at offset `step` from `path`, wrapping around; the first one if `path` is not listed."""
    names = [sibling.name for sibling in siblings]
    if path.name not in names:
        return siblings[0] if siblings else path
    return siblings[(names.index(path.name) + step) % len(siblings)]
