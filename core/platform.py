"""All code that depends on the operating system."""

import errno
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
lazy import ctypes
lazy import glob
lazy import select
lazy import shlex

if sys.platform == "win32":
    lazy import msvcrt
else:
    lazy import fcntl
    lazy import termios
    lazy import tty

IS_WINDOWS = sys.platform == "win32"  # tests patch this; Windows-only APIs check sys.platform, which mypy follows
RETRY_TIMEOUT_SECONDS = 5.0
CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW = 0x200, 0x8000000
ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4
STOP_SIGNALS: dict[int, str] = {signal.SIGINT: "interrupted", signal.SIGTERM: "terminated"}
if sys.platform != "win32":
    STOP_SIGNALS[signal.SIGHUP] = "the terminal hung up"


def match_wildcards(pattern: str) -> list[str]:
    """Return the unsorted matches of `*` and `?` on Windows, whose shells do not expand them.

    Brackets are literal. The result is empty on other systems, and if `pattern` is itself an existing path.
    """
    if not IS_WINDOWS or not _has_wildcard(pattern) or os.path.lexists(pattern):
        return []
    drive, tail = os.path.splitdrive(pattern)
    return glob.glob(drive + tail.replace("[", "[[]"))  # noqa: PTH207 - Path.glob rejects absolute patterns


def is_unmatched_wildcard(error: OSError) -> bool:
    """Windows reports a path that contains a wildcard as EINVAL, not ENOENT."""
    return IS_WINDOWS and error.errno == errno.EINVAL and _has_wildcard(str(error.filename))


def _has_wildcard(path: str) -> bool:
    return bool({"*", "?"} & set(os.path.splitdrive(path)[1]))  # the drive may start with \\?\


def is_reserved_name(name: str) -> bool:
    """Whether Windows resolves the file name `name` to a device. The result is the same on every system."""
    return bool(re.fullmatch(r"(?is)(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\..*)?", name))


def get_retry_timeout() -> float:
    """Return the seconds to wait for another process to close a file. Only on Windows does it block access."""
    return RETRY_TIMEOUT_SECONDS if IS_WINDOWS else 0


def retry_file_operation[T](operation: Callable[[], T], timeout: float | None = None) -> T:
    """Call `operation`, and on Windows retry it for `timeout` seconds while another process has its file open."""
    deadline = time.monotonic() + (get_retry_timeout() if timeout is None else timeout)
    delay = 0.002
    while True:
        try:
            return operation()
        except OSError as error:
            # A deleted file stays in its directory until its last handle closes, which causes ENOTEMPTY.
            is_transient = IS_WINDOWS and (isinstance(error, PermissionError) or error.errno == errno.ENOTEMPTY)
            remaining_seconds = deadline - time.monotonic()
            if not is_transient or remaining_seconds <= 0:
                raise
        time.sleep(min(delay, remaining_seconds))
        delay = min(2 * delay, 0.1)


def open_file(path: Path, mode: str, timeout: float | None = None, **options: Any) -> IO[Any]:
    """`Path.open` with `retry_file_operation`."""
    if IS_WINDOWS and path.is_dir():
        timeout = 0  # opening a directory raises PermissionError too, permanently
    return retry_file_operation(lambda: path.open(mode, **options), timeout)


def get_detach_options() -> dict[str, Any]:
    """Return the `Popen` arguments that isolate a child from this terminal's Ctrl+C and from its closing."""
    if IS_WINDOWS:
        # With DETACHED_PROCESS, the interpreter that a venv's launcher starts would open a console window.
        return {"creationflags": CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW}
    return {"start_new_session": True}


def join_command(arguments: Iterable[str]) -> str:
    """Quote `arguments` for a POSIX shell, or on Windows for both cmd and PowerShell."""
    return " ".join(map(_quote_windows_argument if IS_WINDOWS else shlex.quote, arguments))


def _quote_windows_argument(argument: str) -> str:
    """Double quotes are the only quoting common to both shells. A backtick has no common spelling."""
    # PowerShell splits an unquoted argument that starts with "-" at "." or ":".
    if re.fullmatch(r"-[\w-]*|[\w.\\/][\w.:\\/+-]*", argument):
        return argument
    if re.match(r"\w", argument) and re.search(r"\$|%.*%", argument) and '"' not in argument:
        # $name and %name% expand inside quotes, but not with a quote before the name. PowerShell concatenates
        # the parts only if the first is unquoted.
        return re.sub(r"(?:\\*[^\w.:\\/+-])+", r'"\g<0>"', argument)
    # The C runtime halves the backslashes that precede a quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""') + '"'


def has_truecolor_console() -> bool:
    """Every Windows console supports RGB, and none sets COLORTERM."""
    return IS_WINDOWS


def is_classic_console() -> bool:
    """Whether this is conhost or the Linux virtual console, whose fonts lack many block glyphs."""
    return (IS_WINDOWS and "WT_SESSION" not in os.environ) or os.environ.get("TERM") == "linux"


def enable_escape_sequences() -> None:
    """Enable VT processing on standard output; the Windows console disables it by default."""
    if sys.platform == "win32":
        handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno())), ctypes.c_ulong()
        if ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
            ctypes.windll.kernel32.SetConsoleMode(handle, mode.value | ENABLE_VIRTUAL_TERMINAL_PROCESSING)


def exchange_with_terminal(
    descriptor: int, request: bytes, reply_pattern: re.Pattern[bytes], final_pattern: re.Pattern[bytes], timeout: float
) -> bytes:
    """Send `request` to the terminal at `descriptor`, and return its input up to `final_pattern` or the `timeout`.

    Nothing is sent on Windows, from a background job, or if typed input is pending, which reading would consume.
    Input that does not match `reply_pattern` was typed during the wait, and is returned to the queue.
    """
    received = b""
    if sys.platform != "win32":
        with suppress(OSError, termios.error), Path("/dev/tty").open("r+b", buffering=0) as terminal:
            if os.tcgetpgrp(descriptor) != os.getpgrp():
                return received
            attributes = termios.tcgetattr(terminal)
            try:
                tty.setcbreak(terminal.fileno(), termios.TCSANOW)  # the default, TCSAFLUSH, discards typed input
                if select.select([terminal], [], [], 0)[0]:
                    return received
                terminal.write(request)
                received = _read_until(terminal, final_pattern, timeout)
                if typed := reply_pattern.sub(b"", received):
                    _inject_input(terminal, typed)  # raises before later keys are read, if the kernel forbids it
                    _inject_input(terminal, typed + terminal.read(4096).removesuffix(typed))  # in the typed order
            finally:
                termios.tcsetattr(terminal, termios.TCSANOW, attributes)
    return received


def _inject_input(terminal: IO[bytes], data: bytes) -> None:
    if sys.platform != "win32":
        for byte in data:
            fcntl.ioctl(terminal, termios.TIOCSTI, bytes([byte]))


def _read_until(stream: IO[bytes], pattern: re.Pattern[bytes], timeout: float) -> bytes:
    """Read single bytes, so that the input after `pattern` stays in the queue."""
    received, deadline = b"", time.monotonic() + timeout
    while not pattern.search(received) and (remaining_seconds := deadline - time.monotonic()) > 0:
        if not select.select([stream], [], [], remaining_seconds)[0] or not (byte := stream.read(1)):
            break
        received += byte
    return received


def wait_for_hangup() -> int | None:
    """Block until standard input hangs up, and return the exit status for SIGHUP. Return None if undetectable."""
    if sys.platform != "win32":
        poller = select.poll()
        poller.register(sys.stdin, select.POLLHUP)
        if any(event & select.POLLHUP for _, event in poller.poll()):
            return 128 + signal.SIGHUP
    return None
