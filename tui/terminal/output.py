"""Writing art to standard output, and restoring the terminal afterwards."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from glyphtron.core.art.ansi import RESET, ColorDepth, encode_cell_buffer, encode_frame_update, to_ansi
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.platform import enable_escape_sequences
from glyphtron.tui.terminal.capabilities import detect_color_depth, detect_terminal, is_dumb_terminal
lazy from glyphtron.core.art.animation import ArtFrame

HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
MAX_SECONDS_BETWEEN_DRAWS = 0.25


def get_window_size() -> tuple[int, int] | None:
    """Return the terminal's columns and rows, less one row for the prompt, or None if stdout is not a terminal."""
    if not sys.stdout.isatty():
        return None
    columns, rows = os.get_terminal_size(sys.stdout.fileno())
    return columns or 80, max((rows or 24) - 1, 1)


def prepare_output(depth: ColorDepth | None) -> ColorDepth:
    """Enable escape sequences. Return `depth`, or else indices for a pipe and the highest depth for a terminal."""
    if not sys.stdout.isatty():
        return depth or "16"
    enable_escape_sequences()
    if depth is None and detect_color_depth() == "truecolor":  # saves the round trip of a query
        return "truecolor"
    return depth or detect_terminal().depth


def print_canvas(canvas: Canvas, depth: ColorDepth) -> None:
    write_art(to_ansi(_crop_to_window(canvas), depth))


def print_cells(cells: CellBuffer, depth: ColorDepth) -> None:
    write_art(encode_cell_buffer(_crop_to_window(cells), depth))


def write_art(text: str) -> None:
    with _restore_terminal():
        sys.stdout.write(text)


def play_animation(frames: Iterator[ArtFrame], depth: ColorDepth) -> None:
    """Draw each frame in place at its due time. Late frames are dropped to maintain the speed."""
    with _restore_terminal(hide_cursor=True):
        displayed = canvas = None
        due_time = draw_time = time.monotonic()
        for frame in frames:
            canvas = _crop_to_window(frame.canvas, crop_rows=True)
            now = time.monotonic()
            if displayed is None or now < due_time + frame.duration or now > draw_time + MAX_SECONDS_BETWEEN_DRAWS:
                time.sleep(max(due_time - now, 0))
                if displayed and displayed.size == canvas.size:
                    sys.stdout.write(encode_frame_update(displayed, canvas, depth))
                else:
                    sys.stdout.write(to_ansi(canvas, depth))
                sys.stdout.flush()
                displayed, draw_time = canvas, time.monotonic()
                due_time = max(due_time, draw_time - frame.duration)
            due_time += frame.duration
        if displayed and canvas and displayed.size == canvas.size:  # the last frame may have been dropped
            sys.stdout.write(encode_frame_update(displayed, canvas, depth))


def _crop_to_window[C: (Canvas, CellBuffer)](canvas: C, crop_rows: bool = False) -> C:
    """Wrapped lines would corrupt the image, and so would rows that scroll out during an animation."""
    if window_size := get_window_size():
        columns, rows = window_size
        return canvas.crop_cells(slice(columns), slice(rows if crop_rows else None))
    return canvas


@contextmanager
def _restore_terminal(hide_cursor: bool = False) -> Iterator[None]:
    previous_handler = signal.signal(signal.SIGTERM, lambda signal_number, _: sys.exit(128 + signal_number))
    try:
        if hide_cursor:
            sys.stdout.write(HIDE_CURSOR)
        yield
        sys.stdout.flush()
    except KeyboardInterrupt, SystemExit:
        if (window_size := get_window_size()) and not is_dumb_terminal():  # the cursor may be inside the image
            sys.stdout.write(f"{RESET}\x1b[{window_size[1]}B\n")
        raise
    finally:
        if hide_cursor:
            sys.stdout.write(SHOW_CURSOR)
        signal.signal(signal.SIGTERM, previous_handler)
