"""Content hashes, which detect that a run's inputs or its output have changed."""

import hashlib
from collections.abc import Iterable
from io import BufferedReader
from pathlib import Path
from typing import cast

from glyphtron.core.errors import wrap_errors
from glyphtron.core.nn.model import Model
from glyphtron.core.platform import open_file


def hash_file(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest, or "" if `path` is not a regular file."""
    with wrap_errors(path):
        if not path.is_file():
            return ""
        with open_file(path, "rb") as file:
            return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def hash_chunks(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(len(chunk).to_bytes(8))  # the length prefix makes the boundaries significant
        digest.update(chunk)
    return digest.hexdigest()


def hash_weights(model: Model) -> str:
    return hash_chunks(tensor.tobytes() for tensor in model.network.get_state().values())


def hash_files(paths: Iterable[Path]) -> str:
    return hash_chunks(hash_file(path).encode() for path in paths)
