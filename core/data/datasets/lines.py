"""Data sets of text line images: the transcription of NAME.png is in NAME.gt.txt."""

import unicodedata
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.files import list_directory, read_text
lazy from glyphtron.core.imaging.loading import list_images

TRANSCRIPTION_SUFFIX = ".gt.txt"


def is_line_dataset(path: Path) -> bool:
    return path.is_dir() and bool(_index_transcriptions(path))


def list_transcribed_images(directory: Path) -> list[tuple[Path, str]]:
    """Return each image with its transcription. Line breaks are preserved, and other whitespace is collapsed."""
    if not is_line_dataset(directory):
        raise InputError(directory, f"not a directory of images with transcriptions in NAME{TRANSCRIPTION_SUFFIX}")
    transcription_paths = _index_transcriptions(directory)
    unused_stems = set(transcription_paths)
    pairs = []
    for image_path in list_images(directory):
        stem = unicodedata.normalize("NFC", image_path.stem)
        if stem not in transcription_paths:
            raise InputError(image_path, f"has no transcription {image_path.stem}{TRANSCRIPTION_SUFFIX}")
        pairs.append((image_path, _read_transcription(transcription_paths[stem])))
        unused_stems.discard(stem)
    if unused_stems:
        raise InputError(transcription_paths[min(unused_stems)], "has no image with the same name")
    return pairs


def _index_transcriptions(directory: Path) -> dict[str, Path]:
    return {
        unicodedata.normalize("NFC", entry.name[: -len(TRANSCRIPTION_SUFFIX)]): entry
        for entry in list_directory(directory)
        if entry.name.lower().endswith(TRANSCRIPTION_SUFFIX)
    }


def _read_transcription(path: Path) -> str:
    lines = unicodedata.normalize("NFC", read_text(path)).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())
