import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from glyphtron.core.errors import InputError
from glyphtron.core.files import list_directory, read_text, write_atomically, write_bytes


def read_directory():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_failed_write_preserves_the_old_file_and_removes_the_temporary_file():
    def write_and_fail():
        with write_atomically(Path("target")) as file:
            file.write(b"partial")
            raise OSError(errno.ENOSPC, "No space left on device")

    Path("target").write_bytes(b"old")
    with pytest.raises(InputError, match="target: no space left on device"):
        write_and_fail()
    assert read_directory() == {"target": b"old"}


@pytest.mark.parametrize(("durable", "expected_states"), [(True, [[b"new", b"old"]]), (False, [])])
def test_only_a_durable_write_syncs_its_data_before_the_rename(monkeypatch, durable, expected_states):
    states = []
    monkeypatch.setattr(os, "fsync", lambda _: states.append(sorted(read_directory().values())))
    Path("target").write_bytes(b"old")
    write_bytes(Path("target"), b"new", durable=durable)
    assert states == expected_states
    assert read_directory() == {"target": b"new"}


def test_concurrent_writes_from_threads_do_not_interleave():
    barrier, contents = threading.Barrier(2), [b"a" * 10, b"b" * 20]

    def write_content(content):
        with write_atomically(Path("target")) as file:
            file.write(content)
            barrier.wait()

    with ThreadPoolExecutor(2) as executor:
        list(executor.map(write_content, contents))
    assert read_directory() in [{"target": content} for content in contents]


def test_write_preserves_symlinks_and_permissions():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    write_bytes(Path("link"), b"new")
    assert Path("private").read_bytes() == b"new"
    assert Path("private").stat().st_mode & 0o777 == 0o600


def test_read_text_strips_a_byte_order_mark_and_rejects_other_encodings():
    Path("a").write_bytes("\ufeffčaj\r\n".encode())
    Path("b").write_bytes("čaj".encode("cp1250"))
    assert read_text(Path("a")) == "čaj\n"
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(Path("b"))


def test_list_directory_sorts_naturally_and_skips_metadata_files():
    for name in ("page10", "Page2", ".DS_Store", "Thumbs.db", "._page1"):
        Path(name).touch()
    assert [path.name for path in list_directory(Path())] == ["Page2", "page10"]
