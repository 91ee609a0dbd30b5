"""Storage of the samples that a user labels in the app, as one line data set and one glyph data set."""

import io
import itertools
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.lines import TRANSCRIPTION_SUFFIX
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import IGNORED_NAMES, get_data_directory, list_directory, write_bytes
from glyphtron.core.platform import is_reserved_name

UNSAFE_NAME_PATTERN = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^[. ]|[. ]$')


def save_sample(ink: Array, label: str, *, is_line: bool) -> Path:
    """Add `ink`, (height, width) uint8 with bright ink, to the user's samples. Return the image's path."""
    label = unicodedata.normalize("NFC", label.strip())
    if not label:
        raise InputError("label", "is empty")
    save = save_line_sample if is_line else save_glyph_sample
    return save(_get_sample_directory(is_line), ink, label)


def find_samples(*, is_line: bool) -> tuple[Path, set[str]]:
    """Return the directory of the user's line or glyph samples, and the labels of the glyph samples."""
    directory = _get_sample_directory(is_line)
    entries = list_directory(directory) if directory.is_dir() else []
    if not entries:
        raise InputError("samples", f"there are no labeled {directory.name}; label a sample first")
    return directory, {unquote(entry.name) for entry in entries if entry.is_dir()}


def save_line_sample(directory: Path, ink: Array, text: str) -> Path:
    transcription = f"{text}\n".encode()
    with wrap_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
    path = save_numbered_image(directory, ink)
    try:
        write_bytes(path.with_suffix(TRANSCRIPTION_SUFFIX), transcription)
    except InputError:
        path.unlink()  # an image without a transcription would invalidate the data set
        raise
    return path


def save_glyph_sample(directory: Path, ink: Array, label: str) -> Path:
    """Save `ink` in the subdirectory for `label`. Characters that are invalid in file names are percent-encoded."""
    with wrap_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        label_directory = directory / _choose_directory_name(directory, label)
        label_directory.mkdir(exist_ok=True)
    return save_numbered_image(label_directory, ink)


def save_numbered_image(directory: Path, ink: Array) -> Path:
    """Save `ink` (bright on dark) as a dark-on-white PNG, named with the first unused number."""
    paths = (directory / f"{number:04}.png" for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    content = io.BytesIO()
    Image.fromarray(255 - ink).save(content, "PNG")
    write_bytes(path, content.getvalue())
    return path


def _get_sample_directory(is_line: bool) -> Path:
    return get_data_directory() / "samples" / ("lines" if is_line else "characters")


def _choose_directory_name(parent: Path, label: str) -> str:
    """Return the existing directory of `label` in `parent`, or else a name that is valid on every system."""
    for entry in list_directory(parent):
        if entry.is_dir() and unquote(entry.name) == label:
            return entry.name
    name = UNSAFE_NAME_PATTERN.sub(lambda match: _encode_characters(match[0]), label)
    if is_reserved_name(name):
        name = _encode_characters(name[0]) + name[1:]
    existing_names = {entry.name.casefold() for entry in parent.iterdir()} | IGNORED_NAMES
    # Windows and macOS ignore case. exists() detects their other aliases, such as 8.3 names.
    return _encode_characters(label) if name.casefold() in existing_names or (parent / name).exists() else name


def _encode_characters(text: str) -> str:
    """Percent-encode every byte; `urllib.parse.quote` never encodes letters or dots."""
    return "".join(f"%{byte:02X}" for byte in text.encode())
