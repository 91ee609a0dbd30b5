"""Classification of the paths that the app can open."""

from enum import Enum, auto
from pathlib import Path

from glyphtron.core.art.ansi_reader import ART_SUFFIXES
from glyphtron.core.data.datasets.idx import IDX_NAME_PATTERN
from glyphtron.core.data.datasets.lines import is_line_dataset
from glyphtron.core.errors import wrap_errors
from glyphtron.core.files import list_directory
from glyphtron.core.nn.model import is_model, list_bundled_models
from glyphtron.core.runs.run import find_run
from glyphtron.core.text.font_suffixes import is_font
lazy from glyphtron.core.art.source import list_art_sources

DATASET_SUFFIXES = (".npz", ".csv", ".tsv")


class FileType(Enum):
    RUN = auto()  # a run's directory or name
    MODEL = auto()  # a model file, or the name of a bundled model
    GALLERY = auto()  # a directory that consists mostly of images or art files, and is not a data set
    DIRECTORY = auto()
    FONT = auto()
    RECIPE = auto()
    DATASET = auto()
    PALETTE = auto()
    ART = auto()
    IMAGE = auto()  # any other file; the image loader reports unsupported formats


def classify_path(path: Path) -> FileType:
    """Raise InputError if `path` does not exist and is not the name of a run or a bundled model."""
    if find_run(path):
        return FileType.RUN
    if str(path) in list_bundled_models():
        return FileType.MODEL
    with wrap_errors(path):
        path.stat()
    suffix = path.suffix.lower()
    if path.is_dir():
        return FileType.GALLERY if _is_gallery(path) else FileType.DIRECTORY
    if suffix == ".npz" and is_model(path):
        return FileType.MODEL
    if is_font(path):
        return FileType.FONT
    if _has_dataset_name(path):
        return FileType.DATASET
    if suffix in ART_SUFFIXES:
        return FileType.ART
    return {".toml": FileType.RECIPE, ".json": FileType.PALETTE}.get(suffix, FileType.IMAGE)


def _is_gallery(directory: Path) -> bool:
    """A data set has subdirectories for its labels, data files, fonts or transcriptions."""
    data_count = sum(path.is_dir() or is_font(path) or _has_dataset_name(path) for path in list_directory(directory))
    return len(list_art_sources(directory)) > data_count and not is_line_dataset(directory)


def _has_dataset_name(path: Path) -> bool:
    return path.suffix.lower() in DATASET_SUFFIXES or bool(IDX_NAME_PATTERN.search(path.name))
