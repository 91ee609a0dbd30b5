"""Data sets of image files: one directory for each label, or one image for each label."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from glyphtron.core.data.datasets.glyphs import GlyphDataset, build_glyph_dataset
from glyphtron.core.errors import InputError
from glyphtron.core.files import list_directory
from glyphtron.core.imaging.loading import list_images

NUMBERED_NAME_PATTERN = re.compile(r"(.+?)[-_. (]+\d+\)?")


def read_directory_dataset(directory: Path) -> GlyphDataset:
    """Load a data set of image files. Labels are percent-decoded, because file names restrict characters."""
    label_by_path = {
        path: subdirectory.name
        for subdirectory in list_subdirectories(directory)
        for path in _list_images_recursively(subdirectory)
    }
    top_level_images = list_images(directory)
    if not label_by_path:
        _check_names_are_labels(top_level_images, directory)
        label_by_path = {path: path.stem for path in top_level_images}
    elif len(top_level_images) > len(set(label_by_path.values())):
        raise InputError(directory, "contains both images and directories of images; use only one of these layouts")
    if not label_by_path:
        raise InputError(directory, "contains no data set: no IDX files, label directories or images")
    return build_glyph_dataset(list(label_by_path), [unquote(label) for label in label_by_path.values()], directory)


def list_subdirectories(directory: Path) -> list[Path]:
    return [entry for entry in list_directory(directory) if entry.is_dir()]


def _check_names_are_labels(paths: list[Path], directory: Path) -> None:
    prefixes = Counter(match[1] for path in paths if (match := NUMBERED_NAME_PATTERN.fullmatch(path.stem)))
    if prefixes.total() > max(2 * len(prefixes), len(paths) / 2):
        cause = f"names such as {paths[0].name} denote numbered samples, not labels; use one directory for each label"
        raise InputError(directory, cause)


def _list_images_recursively(directory: Path) -> list[Path]:
    paths = list_images(directory)
    for subdirectory in list_subdirectories(directory):
        if not subdirectory.is_symlink():  # a symlink may form a cycle
            paths += _list_images_recursively(subdirectory)
    return paths
