"""The conventions of EMNIST, in IDX and in CSV: transposed images, and a file that maps labels to code points."""

import re
from pathlib import Path

import numpy as np

from glyphtron.core.data.datasets.glyphs import GlyphDataset, build_glyph_dataset
from glyphtron.core.errors import InputError
from glyphtron.core.files import list_directory, read_text

EMNIST_PATTERN = re.compile(r"(?<![a-z])emnist", re.IGNORECASE)
MAPPING_SUFFIX = "mapping.txt"
# Matches a label followed by its code points.
MAPPING_LINE_PATTERN = re.compile(r"\s*(\d{1,5})\s+(\d{2,5})(?:\s+\d+)*\s*")


def apply_emnist_conventions(dataset: GlyphDataset, path: Path) -> GlyphDataset:
    """Transpose the images if `path` is an EMNIST file, and map the labels if its directory has a mapping file."""
    mapping_path = _find_mapping_file(path) if all(name.isdecimal() for name in dataset.names) else None
    is_emnist = EMNIST_PATTERN.search(path.name) or (mapping_path and EMNIST_PATTERN.search(path.resolve().parent.name))
    if is_emnist:
        dataset = GlyphDataset(
            np.ascontiguousarray(np.swapaxes(np.asarray(dataset.images), 1, 2)), dataset.labels, dataset.names
        )
    if not mapping_path:
        return dataset
    characters = _read_mapping(mapping_path)
    if unmapped := [name for name in dataset.names if name not in characters]:
        if not is_emnist and not characters:  # the file is not part of EMNIST
            return dataset
        raise InputError(mapping_path, f"has no code point for the label {unmapped[0]} of {path.name}")
    labels = np.array([characters[name] for name in dataset.names])[dataset.labels]
    return build_glyph_dataset(dataset.images, labels, path)


def _find_mapping_file(path: Path) -> Path | None:
    """Return the sibling PREFIXmapping.txt with the longest prefix that the name of `path` shares."""
    candidates = [
        entry
        for entry in list_directory(path.parent)
        if (name := entry.name.lower()).endswith(MAPPING_SUFFIX)
        and path.name.lower().startswith(name.removesuffix(MAPPING_SUFFIX))
    ]
    return max(candidates, key=lambda entry: len(entry.name), default=None)


def _read_mapping(path: Path) -> dict[str, str]:
    """Return the first character of each label. The letters set lists the uppercase form, then the lowercase."""
    matches = filter(None, map(MAPPING_LINE_PATTERN.fullmatch, read_text(path).splitlines()))
    return {match[1]: character for match in matches if (character := chr(int(match[2]))).isprintable()}
