"""Format detection for glyph data sets."""

from pathlib import Path

from glyphtron.core.data.datasets.glyphs import GlyphDataset
from glyphtron.core.data.datasets.idx import IDX_NAME_PATTERN, get_dataset_name, read_idx_dataset
from glyphtron.core.data.datasets.splits import Split, has_both_splits, select_split
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import list_directory
from glyphtron.core.nn.model import is_model
lazy from glyphtron.core.data.datasets.csv import read_csv_dataset
lazy from glyphtron.core.data.datasets.directories import list_subdirectories, read_directory_dataset
lazy from glyphtron.core.data.datasets.emnist import apply_emnist_conventions
lazy from glyphtron.core.data.datasets.npz import read_npz_dataset
lazy from glyphtron.core.imaging.loading import list_images

CSV_SUFFIXES = (".csv", ".tsv")
MAX_LISTED_NAMES = 6


def load_glyph_dataset(path: Path, split: Split) -> GlyphDataset:
    """Detect the format of `path` and load it. If it has train and test splits, load only `split`."""
    with wrap_errors(path):
        path.stat()
    if path.is_dir():
        return _load_directory(path, split)
    if path.suffix.lower() == ".npz":
        return read_npz_dataset(path, split)
    if path.suffix.lower() in (*CSV_SUFFIXES, ".txt"):
        return apply_emnist_conventions(read_csv_dataset(path, split), path)
    if IDX_NAME_PATTERN.search(path.name):
        return apply_emnist_conventions(read_idx_dataset(path), path)
    raise InputError(path, "not a data set; expected IDX, .npz, .csv, a font, or a directory of images")


def _load_directory(directory: Path, split: Split) -> GlyphDataset:
    entries = list_directory(directory)
    files = [entry for entry in entries if _is_data_file(entry)]
    subdirectories = [entry for entry in entries if entry.is_dir()]
    for group in (files, subdirectories):
        if has_both_splits(names := [entry.name for entry in group]):
            return _load_single_dataset(directory, select_split(names, split), split)
    file_names = [file.name for file in files]
    if files and IDX_NAME_PATTERN.search(files[0].name):
        return _load_single_dataset(directory, file_names, split)
    if not list_images(directory):
        if files and not subdirectories:
            return _load_single_dataset(directory, file_names, split)
        if len(subdirectories) == 1 and not list_images(subdirectories[0]):  # the root directory of an archive
            return _load_directory(subdirectories[0], split)
        if _are_split_directories(subdirectories):
            names = [entry.name for entry in subdirectories]
            return _load_single_dataset(directory, select_split(names, split) or names, split)
    return read_directory_dataset(directory)


def _are_split_directories(directories: list[Path]) -> bool:
    """Whether `directories` contain label subdirectories, although their names are not a train and test pair."""
    if len(directories) < 2:
        return False
    names = [directory.name for directory in directories]
    split_names = select_split(names, "train") + select_split(names, "test")
    if any(len(list_subdirectories(directory)) > 1 for directory in directories if directory.name in split_names):
        return True
    if any(len(name) == 1 for name in names):
        return False
    nested_names = ([entry.name for entry in list_subdirectories(directory)] for directory in directories)
    return all(len(labels) > len(names) and all(len(label) == 1 for label in labels) for labels in nested_names)


def _is_data_file(path: Path) -> bool:
    has_data_name = bool(IDX_NAME_PATTERN.search(path.name)) or path.suffix.lower() in (".npz", *CSV_SUFFIXES)
    return has_data_name and path.is_file() and not is_model(path)


def _load_single_dataset(directory: Path, names: list[str], split: Split) -> GlyphDataset:
    """Load the only data set among `names`. Image and label files, compressed or not, count as one."""
    if len({get_dataset_name(directory / name) for name in names}) > 1:
        choices = ", ".join(names[:MAX_LISTED_NAMES])
        raise InputError(directory, f"contains several data sets; specify one of: {choices}")
    return load_glyph_dataset(directory / names[0], split)
