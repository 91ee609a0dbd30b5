"""The xterm 256-color table, and nearest-color search for single colors. This module does not import NumPy."""

import itertools
import math
from collections.abc import Iterable
from functools import lru_cache

from glyphtron.core.art.palettes import Palette

type Rgb = tuple[int, ...]

XTERM_FIRST_INDEX = 16  # lower indices depend on the terminal's theme
XTERM_COLORS: tuple[Rgb, ...] = (  # a color cube, then a gray ramp
    *itertools.product((0, 95, 135, 175, 215, 255), repeat=3),
    *((level, level, level) for level in range(8, 248, 10)),
)
RGB_TO_XYZ = ((0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505))


def get_rgb(palette: Palette, color: int) -> Rgb:
    return tuple(palette.content[3 * color : 3 * color + 3])


@lru_cache(maxsize=4096)
def quantize_color(rgb: Rgb, palette: Palette) -> int:
    """Return the index of the palette color that is nearest to `rgb` in CIELAB."""
    return _find_nearest(rgb, enumerate(_list_colors(palette)))


@lru_cache(maxsize=8)
def map_to_xterm_256(palette: Palette) -> list[int]:
    """Return the nearest fixed xterm index for each color. Distinct colors get distinct indices."""
    unused = dict(enumerate(XTERM_COLORS, XTERM_FIRST_INDEX))
    indices = {}
    for rgb in dict.fromkeys(_list_colors(palette)):
        indices[rgb] = _find_nearest(rgb, unused.items())
        del unused[indices[rgb]]
    return [indices[rgb] for rgb in _list_colors(palette)]


@lru_cache(maxsize=8)
def _list_colors(palette: Palette) -> list[Rgb]:
    return [get_rgb(palette, color) for color in range(16)]


def _find_nearest(rgb: Rgb, candidates: Iterable[tuple[int, Rgb]]) -> int:
    lab = _convert_to_lab(rgb)
    return min((math.dist(lab, _convert_to_lab(candidate)), index) for index, candidate in candidates)[1]


@lru_cache(maxsize=1024)
def _convert_to_lab(rgb: Rgb) -> tuple[float, float, float]:
    """The scalar form of `to_lab`. Importing NumPy would take longer than showing an art file does."""
    linear = [level / 3294.6 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4 for level in rgb]
    xyz = (math.sumprod(weights, linear) / sum(weights) for weights in RGB_TO_XYZ)
    x, y, z = (math.cbrt(value) if value > (6 / 29) ** 3 else value * 841 / 108 + 4 / 29 for value in xyz)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
