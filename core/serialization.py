"""Stored data: NumPy archives, read without pickle and within a size limit, and format migrations."""

import math
import zipfile
import zlib
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import write_atomically
from glyphtron.core.platform import open_file

CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    ValueError,
    EOFError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TokenError,
)


def migrate_format[T](
    data: T, version: Any, migrations: Sequence[Callable[[T], T]], source: object, format_name: str
) -> T:
    """Upgrade `data` from format `version` to the current one. `migrations[0]` converts format 1 to 2, and so on."""
    if type(version) is not int or version < 1:
        raise InputError(source, f"invalid {format_name} format {version!r}: expected a positive integer")
    if version > len(migrations) + 1:
        raise InputError(source, f"has {format_name} format {version}; upgrade glyphtron to open it")
    for migration in migrations[version - 1 :]:
        data = migration(data)
    return data


def read_arrays(
    path: Path, max_bytes: int, timeout: float | None = None, *, names: Container[str] | None = None
) -> dict[str, Array]:
    """Read all arrays of an .npz file, or those in `names`. Their total size is first checked against `max_bytes`."""
    with (
        wrap_errors(path, "damaged, or not a NumPy .npz file", *CORRUPTION_ERRORS),
        open_file(path, "rb", timeout) as file,
        zipfile.ZipFile(file) as archive,
    ):
        members = {member.removesuffix(".npy"): member for member in archive.namelist() if member.endswith(".npy")}
        if names is not None:
            members = {name: member for name, member in members.items() if name in names}
        if sum(_read_array_size(archive, member, path) for member in members.values()) > max_bytes:
            raise InputError(path, f"its uncompressed size exceeds the limit of {max_bytes >> 20} MB")
        return {name: _read_array(archive, member) for name, member in members.items()}


def write_arrays(
    path: Path, arrays: Mapping[str, Array], timeout: float | None = None, *, durable: bool = True
) -> None:
    with write_atomically(path, timeout, durable=durable) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _read_array_size(archive: zipfile.ZipFile, member: str, path: Path) -> int:
    """Return the size in bytes that the header of the .npy `member` declares."""
    with archive.open(member) as file:
        if np.lib.format.read_magic(file) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.hasobject:
        name = member.removesuffix(".npy")
        raise InputError(path, f"{name} contains Python objects; save it as an array of numbers or strings")
    return abs(math.prod(shape)) * dtype.itemsize


def _read_array(archive: zipfile.ZipFile, member: str) -> Array:
    with archive.open(member) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
        # zipfile verifies the CRC only at the end of the member, which is not read if the shape or dtype is corrupt.
        if file.read(1):
            raise ValueError(f"{member} is longer than its header declares")
    return array
