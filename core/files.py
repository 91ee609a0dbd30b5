"""File access: text decoding, directory listing and atomic writes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
lazy import shutil
lazy import threading

lazy from platformdirs import user_data_path

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.platform import match_wildcards, open_file, retry_file_operation

IGNORED_NAMES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})  # metadata of file managers and archivers


def get_data_directory() -> Path:
    """Return the directory for runs, saved samples and preferences."""
    return Path(os.environ.get("GLYPHTRON_HOME") or user_data_path("glyphtron", appauthor=False))


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open `path` as UTF-8 with an optional byte order mark. I/O and decoding errors become InputError."""
    with wrap_errors(path), open_file(path, "r", encoding="utf-8-sig") as file:
        try:
            yield file
        except UnicodeDecodeError as error:
            raise InputError(path, "not UTF-8 text; save it as UTF-8") from error


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def read_bytes(path: Path) -> bytes:
    with open_file(path, "rb") as file:
        content: bytes = file.read()
    return content


def list_directory(directory: Path) -> list[Path]:
    """Return the entries in natural order (page2 before page10), without hidden files and IGNORED_NAMES."""
    with wrap_errors(directory):
        paths = [path for path in directory.iterdir() if path.name[0] != "." and path.name.lower() not in IGNORED_NAMES]
    return sorted(paths, key=lambda path: _get_natural_sort_key(path.name))


def expand_wildcards(pattern: str) -> list[str]:
    """Return the matches of `pattern` in natural order where the shell does not expand it, or else `[pattern]`."""
    matches = match_wildcards(pattern)
    return sorted(matches, key=lambda match: [*map(_get_natural_sort_key, Path(match).parts)]) or [pattern]


def _get_natural_sort_key(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name


@contextmanager
def write_atomically(path: Path, timeout: float | None = None, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write to a temporary file and rename it to `path`, so that `path` is never partially written.

    `durable=False` skips fsync, for frequently rewritten files that may be corrupt after a power loss. `timeout` is
    passed to `retry_file_operation`.
    """
    with wrap_errors(path):
        if path.exists() and not path.is_file():  # renaming would replace the device or pipe
            with path.open("wb") as file:
                yield file
            return
        target_path = path.resolve()
        temporary_path = _get_temporary_path(target_path)
        try:
            with open_file(temporary_path, "wb", timeout) as file:
                if target_path.exists():
                    shutil.copymode(target_path, temporary_path)
                yield file
                if durable:  # without fsync, the rename could be persisted before the data
                    file.flush()
                    os.fsync(file.fileno())
            retry_file_operation(lambda: temporary_path.replace(target_path), timeout)
        finally:
            _remove_temporary_file(temporary_path, timeout)


def write_bytes(path: Path, content: bytes, *, durable: bool = True) -> None:
    with write_atomically(path, durable=durable) as file:
        file.write(content)


def probe_writable(path: Path) -> None:
    """Raise OSError if `write_atomically` cannot create its temporary file for `path`."""
    temporary_path = _get_temporary_path(path.resolve())
    open_file(temporary_path, "wb").close()
    _remove_temporary_file(temporary_path)


def _get_temporary_path(target_path: Path) -> Path:
    """Return a temporary path that contains the native thread ID, so that concurrent writers never share a file."""
    return target_path.with_name(f".{target_path.name[:50]}.{threading.get_native_id()}.part")


def _remove_temporary_file(path: Path, timeout: float | None = None) -> None:
    with suppress(OSError):  # a stale temporary file is harmless, and this error would mask the original one
        retry_file_operation(path.unlink, timeout)


def resolve_asset(name: Path | str, directory: Path, suffix: str, description: str) -> Path:
    """Return the bundled file in `directory` whose stem is `name`, or else `name` as an existing path."""
    bundled_names = sorted(path.stem for path in directory.glob(f"*{suffix}"))
    if str(name) in bundled_names:
        return directory / f"{name}{suffix}"
    if not Path(name).exists():
        raise InputError(name, f"no such file, and not one of the {description}: {', '.join(bundled_names)}")
    return Path(name)
