"""IDX, the format of MNIST: two zero bytes, a type code, the number of axes, their sizes, then the values."""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.glyphs import MAX_BYTES, GlyphDataset, build_glyph_dataset
from glyphtron.core.errors import InputError, wrap_errors

DTYPES = frozendict({0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"})
GZIP_MAGIC = b"\x1f\x8b"
IDX_NAME_PATTERN = re.compile(r"\bidx\d?\b|ubyte", re.IGNORECASE)


def read_idx(path: Path) -> Array:
    """Return the array in a plain or gzipped IDX file."""
    with (
        wrap_errors(path, "damaged or truncated", EOFError, zlib.error, struct.error, ValueError),
        path.open("rb") as raw_file,
    ):
        file = gzip.GzipFile(fileobj=raw_file) if raw_file.peek(2).startswith(GZIP_MAGIC) else raw_file
        magic = file.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in DTYPES or not magic[3]:
            raise InputError(path, "not an IDX file" if magic else "the file is empty")
        dtype, axis_count = np.dtype(DTYPES[magic[2]]), magic[3]
        shape = struct.unpack(f">{axis_count}I", file.read(4 * axis_count))
        byte_count = math.prod(shape) * dtype.itemsize
        if byte_count > MAX_BYTES:
            raise InputError(path, f"its uncompressed size exceeds the limit of {MAX_BYTES >> 20} MB")
        content = file.read(byte_count)
        if len(content) < byte_count:
            raise InputError(path, f"truncated: the header specifies {byte_count:,} bytes, but {len(content):,} follow")
        if file.read(1):
            raise InputError(path, f"damaged: it has more than the {byte_count:,} bytes that the header specifies")
        return np.frombuffer(content, dtype).reshape(shape)


def read_idx_dataset(path: Path) -> GlyphDataset:
    """Read a pair of image and label files. `path` may be either of them."""
    image_path, label_path = _find_paired_file(path, "images"), _find_paired_file(path, "labels")
    return build_glyph_dataset(read_idx(image_path), read_idx(label_path), image_path)


def get_dataset_name(path: Path) -> str:
    """Return the part of the file name that the image and label files of one data set share."""
    return re.sub(r"images|labels|idx\d?|ubyte|\.gz$|[-._]", "", path.name.lower())


def _find_paired_file(path: Path, role: str) -> Path:
    for sibling in [path, *sorted(path.parent.iterdir())]:
        if role in sibling.name.lower() and get_dataset_name(sibling) == get_dataset_name(path) and sibling.is_file():
            return sibling
    raise InputError(path, f'its directory has no matching IDX file with "{role}" in the name')
