"""`glyphtron open`, which is also the default command."""

import codecs
import os
import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.platform import is_classic_console, wait_for_hangup
from glyphtron.tui.terminal.capabilities import detect_terminal, is_color_enabled, is_dumb_terminal
lazy from glyphtron.tui.app import GlyphtronApp
lazy from glyphtron.tui.routing import choose_screen
lazy from glyphtron.tui.theme import Theme


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, help="an image or .ans opens on Art, a run or data set on Train, a model on Read"
    )
    parser.add_argument("--classic", action="store_true", help="use only the glyphs of the classic Windows console")


def run_command(arguments: Namespace) -> int:
    if is_dumb_terminal() or not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        alternatives = "glyphtron art, read, train and eval work without one; see glyphtron --help"
        raise InputError("the app", f"needs a terminal (over SSH, use ssh -t). {alternatives}")
    _configure_environment()
    if arguments.file:
        choose_screen(arguments.file)  # reports a missing file before the app takes over the terminal
    theme = Theme(detect_terminal().depth, is_color_enabled(), arguments.classic or is_classic_console())
    app = GlyphtronApp(theme, arguments.file)
    _replace_invalid_input(app)
    threading.Thread(target=_exit_on_hangup, daemon=True).start()
    # call_from_thread cannot be called on the main thread, where signal handlers run.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=app.call_from_thread, args=[app.exit]).start())
    app.run()
    return app.return_code or 0


def _configure_environment() -> None:
    """NumPy and Textual read these variables on import, so this must precede any use of the lazy imports."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin, and training has its own process
    depth = detect_terminal().depth
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "standard" if depth == "16" else depth
    if is_color_enabled():
        os.environ.pop("NO_COLOR", None)  # Textual disables color even if the value is empty


def _replace_invalid_input(app: GlyphtronApp) -> None:
    """Decode invalid UTF-8 input as U+FFFD. Textual's driver decodes strictly and has no setting for it."""
    driver_namespace = vars(sys.modules[app.driver_class.__module__])
    driver_namespace["getincrementaldecoder"] = lambda encoding: partial(
        codecs.getincrementaldecoder(encoding), errors="replace"
    )


def _exit_on_hangup() -> None:
    """A terminal can close without a signal, and Textual would then busy-loop. A worker saves its checkpoint itself."""
    if exit_status := wait_for_hangup():
        os._exit(exit_status)
