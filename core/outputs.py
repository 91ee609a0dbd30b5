"""Up-front validation of output paths, so that `-o` never overwrites a file of another type."""

import codecs
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
lazy import shutil

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import probe_writable
from glyphtron.core.platform import open_file

STDOUT = Path("-")
SNIFF_BYTES = 65536
# UTF-32 is first, because its little-endian byte order mark starts with that of UTF-16.
BOM_ENCODINGS = frozendict(
    {
        codecs.BOM_UTF32_LE: "utf-32",
        codecs.BOM_UTF32_BE: "utf-32",
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
        codecs.BOM_UTF8: "utf-8-sig",
    }
)
# The signatures of document, image and font formats that may contain no NUL byte.
NON_TEXT_SIGNATURE = r"""(?x)
    \s*%PDF-\d | %!PS | (?:<\?xml[^>]*>\s*)?(?:<!--[\s\S]*?-->\s*|<!DOCTYPE\ svg[^>]*>\s*)*+<svg\b
    | STARTFONT\ \d | /\*\ XPM\ \*/ | \#define\ \w+_width\ \d
    | P[1-6Ff] (?:\s|\#.*)++ \d+ (?:\s|\#.*)++ \d+\s | P7\s (?:\s|\#.*)*+ (?:WIDTH|HEIGHT|DEPTH|MAXVAL|TUPLTYPE)\s
"""
PIXEL_ROW = r"(?:[,;\t|] ?[-+.]*\d[-+.\de]*){16}"  # a row of a CSV data set with at least 4x4 pixels
SAUCE_RECORD = r"\x1a(?:SAUCE00|COMNT)"  # binary metadata at the end of ANSI art


class OutputKind(NamedTuple):
    description: str  # the noun phrase in the error message "exists and is not ..."
    matches: Callable[[Path], bool]  # tests whether an existing file has this type


class OutputConflictError(InputError):
    """The output path is an existing file of another type."""

    def __init__(self, path: object, description: str) -> None:
        super().__init__(path, f"exists and is not {description}; pass --force to replace it")
        self.description = description
        self.args = path, description


def read_prefix(path: Path) -> bytes:
    with open_file(path, "rb") as file:
        prefix: bytes = file.read(SNIFF_BYTES)
    return prefix


def is_text_file(path: Path) -> bool:
    """Whether `path` is text in any encoding, with or without escape codes. A CSV of pixel values is excluded."""
    prefix = read_prefix(path)
    # Windows PowerShell 5.1 redirects output as UTF-16. Latin-1 suffices to inspect any ASCII-compatible encoding.
    encoding = next((name for bom, name in BOM_ENCODINGS.items() if prefix.startswith(bom)), "latin-1")
    text = re.split(SAUCE_RECORD, prefix.decode(encoding, errors="replace"), maxsplit=1)[0]
    is_dataset = path.suffix.lower() in (".csv", ".tsv", ".txt") and re.search(PIXEL_ROW, text)
    return not ("\0" in text or re.match(NON_TEXT_SIGNATURE, text) or is_dataset)


TEXT_OUTPUT = OutputKind("a text document", is_text_file)


def check_output(path: Path, kind: OutputKind, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Raise unless `path` is writable, is none of `inputs`, and is absent, empty or of the same `kind`.

    `force` skips only the last condition. A command that supports `-o -` handles STDOUT before this call.
    """
    if path == STDOUT:
        raise InputError(path, "this output cannot be written to standard output; specify a file")
    with wrap_errors(path):
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(path, "is also an input; specify another output path")
        if not force and path.is_file() and path.stat().st_size and not kind.matches(path):
            raise OutputConflictError(path, kind.description)
    check_writable(path)


def check_writable(path: Path, byte_count: int = 0) -> None:
    """Raise unless a file of `byte_count` bytes can be written at `path`."""
    with wrap_errors(path):
        with suppress(FileNotFoundError):
            path.stat()  # raises for an invalid name or a symlink loop, unlike the predicates below
        if path.is_dir():
            raise InputError(path, "is a directory; specify a file")
        if path.exists() and not path.is_file():  # a device or a pipe
            return
        if not path.parent.is_dir():
            raise InputError(path, "its parent directory does not exist")
        probe_writable(path)
        if shutil.disk_usage(path.resolve().parent).free <= byte_count:
            raise InputError(path, "no space left on device")
