"""What `art` and `show` share: their output flags, and the box that their output must fit."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from glyphtron.core.art.ansi import ColorDepth
from glyphtron.core.outputs import STDOUT
from glyphtron.tui.arguments import add_output_arguments
from glyphtron.tui.terminal.output import get_window_size, prepare_output

PANE_VARIABLES = ("FZF_PREVIEW_COLUMNS", "FZF_PREVIEW_LINES")


def add_art_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--size", type=_parse_size, metavar="80[x25]", help="columns, or a box; default: the window")
    add_output_arguments(parser, "write .ans, .ansi, .txt, .html, .png or .ps1; - is standard output")
    parser.add_argument("--still", action="store_true", help="show only the first frame of an animation")
    colors = parser.add_mutually_exclusive_group()
    colors.add_argument("--indices", action="store_true", help="use the terminal's own 16 colors")
    colors.add_argument(
        "--exact-colors", action="store_true", help="write the palette's RGB values to a pipe or an .ansi file"
    )


def get_output_path(arguments: Namespace) -> Path | None:
    """Return None for standard output."""
    path: Path | None = arguments.output
    return None if path == STDOUT else path


def get_pane_size() -> tuple[int, int] | None:
    """Return the size of the fzf preview pane that standard output is piped to, if any."""
    columns, rows = (int(value) if (value := os.environ.get(name, "")).isdecimal() else 0 for name in PANE_VARIABLES)
    return (columns, rows) if columns and not get_window_size() else None


def get_requested_size(arguments: Namespace) -> tuple[int, int] | None:
    """Return --size, or else the size of fzf's pane. Rows of 0 are unlimited."""
    return arguments.size or (None if get_output_path(arguments) else get_pane_size())


def select_color_depth(arguments: Namespace) -> ColorDepth:
    """Also prepare the terminal for escape sequences."""
    if arguments.exact_colors:
        return prepare_output("truecolor")
    return prepare_output("16" if arguments.indices else None)


def _parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d*)(?:[xX×]([1-9]\d*))?", text)):
        raise ArgumentTypeError(f"{text!r} is not a size such as 80 or 80x25")
    return int(match[1]), int(match[2] or 0)
