import zipfile
from pathlib import Path

import numpy as np
import pytest

from glyphtron.core.errors import InputError
from glyphtron.core.serialization import migrate_format, read_arrays, write_arrays

MIGRATIONS = (lambda steps: [*steps, "1 to 2"], lambda steps: [*steps, "2 to 3"])


@pytest.mark.parametrize(("version", "expected"), [(1, ["1 to 2", "2 to 3"]), (2, ["2 to 3"]), (3, [])])
def test_migrations_run_in_order_from_the_stored_version(version, expected):
    assert migrate_format([], version, MIGRATIONS, "a.json", "run") == expected


@pytest.mark.parametrize(("version", "migrations"), [(4, MIGRATIONS), (2, ())])
def test_newer_format_is_rejected(version, migrations):
    with pytest.raises(InputError, match=f"^a.json: has run format {version}; upgrade glyphtron"):
        migrate_format([], version, migrations, "a.json", "run")


@pytest.mark.parametrize("version", [0, -1, True, 1.0, "1", None, [1]])
def test_invalid_format_is_rejected(version):
    with pytest.raises(InputError, match=r"invalid run format .*: expected a positive integer"):
        migrate_format([], version, MIGRATIONS, "a.json", "run")


def test_size_limit_applies_only_to_the_selected_arrays():
    write_arrays(Path("a.npz"), {"small": np.ones(2), "large": np.ones(100)})
    assert list(read_arrays(Path("a.npz"), 16, names={"small"})) == ["small"]
    with pytest.raises(InputError, match="limit"):
        read_arrays(Path("a.npz"), 16)


def test_declared_size_is_checked_before_allocation():
    with zipfile.ZipFile("a.npz", "w") as archive, archive.open("a.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    with pytest.raises(InputError, match="limit"):
        read_arrays(Path("a.npz"), 1 << 20)


def test_corrupt_dtype_that_shortens_an_array_is_detected():
    path = Path("a.npz")
    write_arrays(path, {"a": np.ones(10_000, np.float32)})
    path.write_bytes(path.read_bytes().replace(b"<f4", b"<f2"))
    with pytest.raises(InputError, match="damaged"):
        read_arrays(path, 1 << 20)
