"""Setup of the standard streams, which may be closed or fail at any time."""

import io
import os
import sys
from typing import TextIO

STDOUT_DEVICE_PATHS = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def prepare_streams() -> None:
    """Set UTF-8 encoding, and open a placeholder on each closed descriptor, so that later files cannot reuse it.

    A closed input is opened write-only and a closed output read-only, so I/O fails instead of silently losing data.
    """
    if sys.stdin is None:
        sys.stdin = _open_placeholder(os.O_WRONLY, "r")
    if sys.stdout is None:
        sys.stdout = _open_placeholder(os.O_RDONLY, "w")
    if sys.stderr is None:
        sys.stderr = _open_placeholder(os.O_WRONLY, "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_closed_stdout(path: object) -> bool:
    """Whether `path` names standard output, and that was closed at startup. Opening it would open the placeholder."""
    return sys.__stdout__ is None and str(path) in STDOUT_DEVICE_PATHS


def write_stderr(text: str) -> None:
    """Write `text` to standard error, ignoring failures so that a terminal hangup does not abort the command.

    Unlike os.write, sys.stderr bypasses the code page of a Windows console.
    """
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard_stream(sys.stderr)


def discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device. Otherwise the interpreter's final flush would fail again."""
    descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(descriptor, stream.fileno())
    os.close(descriptor)


def _open_placeholder(flags: int, mode: str) -> TextIO:
    descriptor = os.open(os.devnull, flags)  # returns the lowest free descriptor, so the call order matters
    os.set_inheritable(descriptor, True)
    return io.TextIOWrapper(os.fdopen(descriptor, f"{mode}b", closefd=False), encoding="utf-8")
