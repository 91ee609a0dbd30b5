"""glyphtron show. A previewer runs it for every file, so printing an art file imports neither NumPy nor Pillow."""

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from glyphtron.core.art.ansi_reader import STDIN, is_art_file, read_art_file
from glyphtron.core.art.canvas import MAX_COLUMNS
from glyphtron.core.art.screen_buffer import NO_WRAP
from glyphtron.core.outputs import check_output
from glyphtron.tui.arguments import parse_name_or_path
from glyphtron.tui.cli.art_output import (
    add_art_output_arguments,
    get_output_path,
    get_requested_size,
    select_color_depth,
)
from glyphtron.tui.terminal.capabilities import is_color_enabled
from glyphtron.tui.terminal.output import get_window_size, print_cells
lazy from glyphtron.core.art.export import get_output_kind, save_art
lazy from glyphtron.core.art.thumbnails import reduce_art
lazy from glyphtron.tui.cli.art import build_settings, draw_image
lazy from glyphtron.tui.cli.thumbnail_grid import print_grid


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="FILE|DIRECTORY", help="images and art files; - is standard input"
    )
    add_art_output_arguments(parser)
    parser.add_argument(
        "--palette",
        type=parse_name_or_path,
        default=SUPPRESS,
        metavar="NAME|FILE",
        help="default: vga for BBS art, else campbell",
    )
    art_group = parser.add_argument_group("art files")
    art_group.add_argument(
        "--ice", action="store_true", dest="forces_ice", help="interpret blink as a bright background, overriding SAUCE"
    )
    art_group.add_argument(
        "--wrap",
        type=_parse_wrap_width,
        metavar="N|none",
        help="wrap after N columns; default: from SAUCE, or inferred",
    )
    image_group = parser.add_argument_group("images", "as in glyphtron art, which has more options")
    image_group.add_argument("--glyphs", default=SUPPRESS, metavar="SET", help="the glyph set")
    image_group.add_argument("--shades", default=SUPPRESS, metavar="NAME", help="how the terminal draws ░▒▓")
    parser.set_defaults(no_sauce=False, score=False)


def run_command(arguments: Namespace) -> int:
    path, *other_paths = arguments.paths
    if other_paths or (path != STDIN and path.is_dir()):
        if get_output_path(arguments):
            raise ArgumentTypeError("-o takes one input file, not several or a directory")
        settings = build_settings(arguments, fills_window=False)
        if window_size := get_window_size():  # wrapped lines would corrupt the grid
            settings = settings.apply_overrides({"columns": min(settings.columns, window_size[0])})
        return print_grid(arguments.paths, settings, select_color_depth(arguments))
    if is_art_file(path):
        _show_art_file(path, arguments)
    else:
        draw_image(path, arguments)
    return 0


def _show_art_file(path: Path, arguments: Namespace) -> None:
    cells = read_art_file(path, getattr(arguments, "palette", ""), arguments.forces_ice, arguments.wrap).cells
    if size := get_requested_size(arguments):
        columns, rows = size
        if cells.size[0] > columns and (cells := cells.trim_columns()).requires_reduction(columns):
            cells = reduce_art(cells, build_settings(arguments))
        cells = cells.crop_cells(slice(columns), slice(rows or None))
    if output_path := get_output_path(arguments):
        check_output(output_path, get_output_kind(output_path), [path], force=arguments.force)
        save_art(cells.to_canvas(), output_path, font="vga", exact_colors=arguments.exact_colors)
        return
    if sys.stdout.isatty() and not is_color_enabled():
        cells = cells.remove_colors()
    print_cells(cells, select_color_depth(arguments))


def _parse_wrap_width(text: str) -> int:
    if text == "none":
        return NO_WRAP
    if not text.isdecimal() or not 1 <= int(text) <= MAX_COLUMNS:
        raise ArgumentTypeError(f"{text!r} is neither none nor a column count from 1 to {MAX_COLUMNS}")
    return int(text)
