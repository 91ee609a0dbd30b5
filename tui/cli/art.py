"""glyphtron art"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from glyphtron.core.art.banner.settings import BannerSettings
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.encoding.encoder import Encoder, load_for_encoding
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.loading import load_image, open_image
from glyphtron.core.outputs import check_output
from glyphtron.tui.cli.art_output import (
    add_art_output_arguments,
    get_output_path,
    get_pane_size,
    get_requested_size,
    select_color_depth,
)
from glyphtron.tui.options import add_options, apply_arguments, get_overrides
from glyphtron.tui.options.art import ART_OPTIONS, ENCODING_OPTIONS, IMAGE_OPTIONS, SIZE_OPTIONS
from glyphtron.tui.options.art_destination import resolve_settings
from glyphtron.tui.options.banner import BANNER_OPTIONS
from glyphtron.tui.terminal.capabilities import detect_terminal, is_color_enabled, is_dumb_terminal
from glyphtron.tui.terminal.output import get_window_size, play_animation, print_canvas
lazy from glyphtron.core.art.animation import encode_animation
lazy from glyphtron.core.art.banner.layout import make_banner
lazy from glyphtron.core.art.export import get_output_kind, save_art
lazy from glyphtron.core.art.scoring import compute_error
lazy from glyphtron.core.text.font_suffixes import is_font

DEFAULT_SIZE = (80, 0)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", type=Path, help="an image or an animation; - is standard input")
    add_art_output_arguments(parser)
    parser.add_argument("--no-sauce", action="store_true", help="omit the SAUCE record from .ans output")
    parser.add_argument("--score", action="store_true", help="print the perceptual error; lower is better")
    add_options(parser, "banner", BANNER_OPTIONS)
    add_options(parser, "encoding", ENCODING_OPTIONS)
    add_options(parser, "image adjustments", IMAGE_OPTIONS)


def run_command(arguments: Namespace) -> int:
    if arguments.image and arguments.image.suffix.lower() in (".ans", ".ansi"):
        raise InputError(arguments.image, "is already art; view it with glyphtron show")
    if "text" in arguments:
        _draw_banner(arguments)
    elif flags := [option.flag for option in BANNER_OPTIONS if option.key in arguments]:
        raise ArgumentTypeError(f"{flags[0]} requires --text")
    elif arguments.image:
        draw_image(arguments.image, arguments)
    else:
        raise ArgumentTypeError("specify an image, --text, or both")
    return 0


def draw_image(path: Path, arguments: Namespace) -> None:
    """Print, play or save the image at `path`."""
    settings = build_settings(arguments)
    _check_output(arguments, path)
    window_size = None if get_output_path(arguments) else get_window_size()
    with open_image(path) as file:
        canvas_size = settings.compute_canvas_size(file.size)
        if window_size and not (arguments.still or arguments.score or is_dumb_terminal()) and file.is_animated:
            frames = encode_animation(file, _fit_window(settings, canvas_size, window_size), file.play_count)
            play_animation(frames, select_color_depth(arguments))
            return
        image = load_for_encoding(file, settings)
    canvas = Encoder(settings, canvas_size).encode_image(image)
    _write_canvas(canvas, settings, arguments)
    if arguments.score:
        print(f"error {compute_error(image, canvas, settings):.2f}", file=sys.stderr)


def build_settings(arguments: Namespace, fills_window: bool = True) -> ArtSettings:
    """Without `fills_window`, the default size has no row limit. --color overrides NO_COLOR but not TERM=dumb."""
    output_path = get_output_path(arguments)
    window_size = None if output_path else get_window_size()
    columns, rows = window_size or DEFAULT_SIZE
    columns, rows = get_requested_size(arguments) or (columns, rows if fills_window else 0)
    overrides = {"columns": columns, "rows": rows} | get_overrides(arguments, ART_OPTIONS)
    settings = apply_arguments(ArtSettings(), overrides, (*ART_OPTIONS, *SIZE_OPTIONS))
    destination = output_path or (detect_terminal() if window_size or get_pane_size() else None)
    settings = resolve_settings(settings, destination, overrides.keys(), sauce=not arguments.no_sauce)
    if window_size and not is_color_enabled() and (is_dumb_terminal() or "color" not in overrides):
        return settings.apply_overrides({"color": "none"})
    return settings


def _draw_banner(arguments: Namespace) -> None:
    if arguments.score:
        raise ArgumentTypeError("--score cannot be combined with --text")
    settings, overrides = build_settings(arguments, fills_window=False), get_overrides(arguments, BANNER_OPTIONS)
    if is_font(Path(settings.font)):
        overrides.setdefault("text_font", settings.font)
    banner = apply_arguments(BannerSettings(), overrides, BANNER_OPTIONS)
    _check_output(arguments, arguments.image)
    logo = load_image(arguments.image) if arguments.image else None
    _write_canvas(make_banner(banner, settings, logo), settings, arguments)


def _fit_window(settings: ArtSettings, canvas_size: tuple[int, int], window_size: tuple[int, int]) -> ArtSettings:
    """Frames are drawn in place, which requires the whole canvas to be visible."""
    scale = min(1, *(available / needed for available, needed in zip(window_size, canvas_size, strict=True)))
    columns, rows = (max(round(length * scale), 1) for length in canvas_size)
    return settings.apply_overrides({"columns": columns, "rows": rows, "stretch": True})


def _check_output(arguments: Namespace, input_path: Path | None) -> None:
    if path := get_output_path(arguments):
        check_output(path, get_output_kind(path), [input_path] if input_path else [], force=arguments.force)


def _write_canvas(canvas: Canvas, settings: ArtSettings, arguments: Namespace) -> None:
    if path := get_output_path(arguments):
        sauce, exact_colors = not arguments.no_sauce, arguments.exact_colors
        save_art(canvas, path, settings.font, sauce=sauce, shades=settings.shades, exact_colors=exact_colors)
    else:
        print_canvas(canvas, select_color_depth(arguments))
