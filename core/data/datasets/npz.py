"""NumPy archives with an array of images and an array of labels, optionally one pair for each split."""

from pathlib import Path

from glyphtron.core.data.datasets.glyphs import MAX_BYTES, GlyphDataset, build_glyph_dataset
from glyphtron.core.data.datasets.splits import SPLIT_WORDS, Split, select_split, split_words
from glyphtron.core.errors import InputError
from glyphtron.core.serialization import read_arrays

IMAGE_WORDS = frozenset({"images", "image", "x"})
LABEL_WORDS = frozenset({"labels", "label", "y", "targets", "target"})


def read_npz_dataset(path: Path, split: Split) -> GlyphDataset:
    arrays = read_arrays(path, MAX_BYTES)
    unsplit_keys = [key for key in arrays if not split_words(key) & SPLIT_WORDS]
    for keys in (["images", "labels"], select_split(arrays, split), unsplit_keys):
        image_keys = [key for key in keys if key in arrays and split_words(key) - SPLIT_WORDS <= IMAGE_WORDS]
        label_keys = [key for key in keys if key in arrays and split_words(key) - SPLIT_WORDS <= LABEL_WORDS]
        if len(image_keys) == len(label_keys) == 1 and image_keys != label_keys:
            return build_glyph_dataset(arrays[image_keys[0]], arrays[label_keys[0]], path)
    contents = "a model" if "header" in arrays else ", ".join(arrays) or "no arrays"
    raise InputError(path, f'expected arrays named "images" and "labels", but it contains {contents}')
