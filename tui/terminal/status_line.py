"""Messages and a progress line on standard error."""

import os
import sys
from typing import Self

from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.terminal.capabilities import is_dumb_terminal
from glyphtron.tui.terminal.streams import write_stderr

BAR_WIDTH = 20
DEFAULT_COLUMNS = 80


class StatusLine:
    """Progress is shown only if standard error is a terminal and TERM is not `dumb`.

    It is erased with spaces, because the Windows console does not process escape sequences by default.
    """

    def __init__(self) -> None:
        self._is_enabled = sys.stderr.isatty() and not is_dumb_terminal()
        self._progress_length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear_progress()

    def show_progress(self, fraction: float, text: str) -> None:
        if not self._is_enabled:
            return
        try:
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or DEFAULT_COLUMNS
        except OSError:  # the terminal was disconnected
            return
        bar = ("█" * round(fraction * BAR_WIDTH)).ljust(BAR_WIDTH, "░")
        line = f"{bar} {escape_controls(text)}".ljust(self._progress_length)[: columns - 1]
        write_stderr(f"\r{line}")
        self._progress_length = len(line)

    def print_message(self, message: object) -> None:
        self.clear_progress()
        write_stderr(f"{escape_controls(message)}\n")

    def clear_progress(self) -> None:
        if self._progress_length:
            write_stderr(f"\r{' ' * self._progress_length}\r")
            self._progress_length = 0
