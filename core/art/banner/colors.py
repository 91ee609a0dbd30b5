"""The color of a banner's text: one palette color, or a gradient in bands of solid colors."""

import numpy as np
from PIL import ImageColor

from glyphtron.core.arrays import Array
from glyphtron.core.art.canvas import BRIGHT, DEFAULT_COLOR
from glyphtron.core.art.palettes import Palette
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.color import find_nearest_color, to_lab, to_linear

HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
COLOR_NAMES = frozendict({name: index for index, name in enumerate([*HUES, *(f"bright-{hue}" for hue in HUES)])})
GRADIENTS = frozendict(
    rainbow="bright-red,bright-yellow,bright-green,bright-cyan,bright-blue,bright-magenta",
    fire="bright-yellow,yellow,bright-red,red",
    ocean="bright-cyan,cyan,bright-blue,blue",
)
GRAYS = (0, 7, BRIGHT, 15)
MIN_CHROMA = 15  # in CIELAB; a color with less is gray
STEPS_PER_STOP = 8


def compute_gradient(description: str, palette: Palette, length: int) -> Array:
    """Return `length` palette indices. `description` is a name in GRADIENTS, or colors separated by commas."""
    if not description:
        return np.full(length, DEFAULT_COLOR, np.uint8)
    stops = [_parse_color(name, palette) for name in GRADIENTS.get(description.lower(), description).split(",")]
    bands = stops if description.lower() in GRADIENTS else _interpolate_stops(stops, palette)
    return np.asarray(np.take(bands, np.linspace(0, len(bands) - 1e-6, length).astype(int)), np.uint8)


def _interpolate_stops(stops: list[int], palette: Palette) -> list[int]:
    """Insert the palette colors that lie between consecutive `stops`."""
    bands = stops[:1]
    for stop in stops[1:]:
        path = np.linspace(palette.lab[bands[-1]], palette.lab[stop], STEPS_PER_STOP)
        colors = _find_nearest_colors(path, palette, allows_gray=stop in GRAYS or bands[-1] in GRAYS)
        bands += [color for color in dict.fromkeys(colors) if color not in (bands[-1], stop)] + [stop]
    return bands


def _parse_color(name: str, palette: Palette) -> int:
    name = name.strip().lower()
    if name in COLOR_NAMES:
        return COLOR_NAMES[name]
    try:
        rgb = np.array([ImageColor.getrgb(name)[:3]], np.uint8)
    except ValueError as error:
        expected = f"a color such as red, bright-cyan or #ff8800, or one of {', '.join(GRADIENTS)}"
        raise InputError("--text-color", f"invalid value {name!r}: expected {expected}") from error
    lab = to_lab(to_linear(rgb))
    return _find_nearest_colors(lab, palette, allows_gray=bool(np.hypot(*lab[0, 1:]) < MIN_CHROMA))[0]


def _find_nearest_colors(lab: Array, palette: Palette, allows_gray: bool) -> list[int]:
    candidates = [color for color in range(16) if allows_gray or color not in GRAYS]
    return [candidates[index] for index in find_nearest_color(lab, palette.lab[candidates])]
