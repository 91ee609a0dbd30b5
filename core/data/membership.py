"""Bloom filters of the samples that a model was trained on, so that fine-tuning does not validate on them.

A filter has one hash function. A false positive only makes a sample ineligible for validation.
"""

import zlib
from collections.abc import Iterable

import numpy as np

from glyphtron.core.arrays import Array

MIN_FILTER_BYTES = 256


def compute_checksums(contents: Iterable[bytes]) -> Array:
    return np.fromiter(map(zlib.crc32, contents), np.int64)


def build_filter(checksums: Array) -> bytes:
    """Build a Bloom filter of `checksums` with about 8 bits per sample, for a false positive rate of 12%."""
    bits = np.zeros(8 * max(len(checksums), MIN_FILTER_BYTES), bool)
    bits[checksums % len(bits)] = True
    return np.packbits(bits).tobytes()


def query_filters(filters: Iterable[bytes], checksums: Array) -> Array:
    """Return whether each checksum may be in any of `filters`."""
    is_member = np.zeros(len(checksums), bool)
    for content in filter(None, filters):
        bits = np.unpackbits(np.frombuffer(content, np.uint8)).view(bool)
        is_member |= bits[checksums % len(bits)]
    return is_member
