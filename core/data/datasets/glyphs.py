"""Labeled images of single glyphs: the common result of all data set readers."""

import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.pixels import convert_pixels
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import read_bytes
from glyphtron.core.imaging.glyph_preprocessing import Images

MAX_BYTES = 1 << 30
MAX_LABELS = 10_000


@dataclass(frozen=True)
class GlyphDataset:
    images: Images  # image paths are decoded during preprocessing, at full resolution
    labels: Array  # (samples,) indices into `names`
    names: tuple[str, ...]
    # The number of trailing rehearsal samples, which prevent forgetting and are never held out.
    rehearsal_count: int = 0

    def __len__(self) -> int:
        return len(self.labels)

    def select_images(self, indices: Array) -> Images:
        if isinstance(self.images, np.ndarray):
            return self.images[indices]
        return [self.images[index] for index in indices]

    def get_sample_labels(self) -> Array:
        """Return the label text of each sample."""
        return np.asarray(np.array(self.names)[self.labels])

    def iter_image_bytes(self) -> Iterator[bytes]:
        for image in self.images:
            if isinstance(image, Path):
                with wrap_errors(image):
                    yield read_bytes(image)
            else:
                yield image.tobytes()

    def compute_fingerprint(self) -> str:
        """Return a checksum of the images, the labels and their order."""
        checksum = zlib.crc32(
            "\0".join(self.names).encode(errors="surrogatepass") + self.labels.astype("<i4").tobytes()
        )
        for content in self.iter_image_bytes():
            checksum = zlib.crc32(content, checksum)
        return f"{len(self)}-{checksum:08x}"


def build_glyph_dataset(images: Images, labels: Array | Sequence[object], source: object) -> GlyphDataset:
    """Validate images and labels, and convert them to uint8 and text. Errors name `source`."""
    label_array = np.asarray(labels)
    if label_array.ndim == 2 and is_one_hot(label_array):
        label_array = label_array.argmax(axis=1)
    if label_array.ndim == 0 or label_array.size != len(label_array):
        raise InputError(source, f"the labels have shape {label_array.shape}; expected one label for each image")
    if isinstance(images, np.ndarray):
        images = convert_pixels(images, source)
    else:
        images = [
            image if isinstance(image, Path) else convert_pixels(np.asarray(image)[None], source)[0] for image in images
        ]
    if len(images) != len(label_array):
        raise InputError(source, f"has {len(images):,} images but {len(label_array):,} labels")
    if not len(images):
        raise InputError(source, "contains no samples")
    return GlyphDataset(images, *_encode_labels(label_array.ravel(), source))


def concatenate_datasets(datasets: Sequence[GlyphDataset]) -> GlyphDataset:
    labels = np.concatenate([dataset.get_sample_labels() for dataset in datasets])
    images = [image for dataset in datasets for image in dataset.images]
    return GlyphDataset(images, *_encode_labels(labels, "the data"))


def is_one_hot(matrix: Array) -> bool:
    """Whether each row of a (samples, labels) matrix sums to 1."""
    return matrix.shape[1] > 1 and matrix.dtype.kind in "biuf" and bool((matrix.sum(axis=1) == 1).all())


def _encode_labels(labels: Array, source: object) -> tuple[Array, tuple[str, ...]]:
    """Return the index of each label, and the distinct names: integers in numeric order, then text."""
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise InputError(source, "a label is NaN or infinite")
    distinct_labels, distinct_indices = np.unique(labels, return_inverse=True)
    if len(distinct_labels) > MAX_LABELS:
        raise InputError(source, f"has {len(distinct_labels):,} distinct labels; the limit is {MAX_LABELS:,}")
    texts = [_format_label(label) for label in distinct_labels.tolist()]
    if "" in texts:
        raise InputError(source, f"sample {int(np.argmax(distinct_indices == texts.index(''))) + 1} has an empty label")
    names = sorted(set(texts), key=lambda name: (len(name) if name.isdecimal() else np.inf, name))
    index_by_name = {name: index for index, name in enumerate(names)}
    return np.array([index_by_name[text] for text in texts])[distinct_indices], tuple(names)


def _format_label(label: object) -> str:
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return unicodedata.normalize("NFC", label.decode(errors="replace") if isinstance(label, bytes) else str(label))
