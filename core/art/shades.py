"""The ways in which terminals draw the shade characters. Importing this module does not import NumPy."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

type Shades = Literal["auto", "flat", "dots", "font"]

SHADE_CHARACTERS = "░▒▓"


class ShadeRendering(NamedTuple):
    """Each field has a value for each of SHADE_CHARACTERS."""

    coverage: tuple[float, float, float]
    grain: tuple[float, float, float]  # 0 for a uniform blend of sRGB values, 1 for opaque dots, whose light mixes


FLAT = ShadeRendering((0.25, 0.5, 0.75), (0, 0, 0))
DOTS = ShadeRendering((0.25, 0.5, 0.75), (1, 1, 1))
# Measured in xterm with DejaVu Sans Mono, and in kitty.
ANTIALIASED_DOTS = ShadeRendering((0.19, 0.48, 0.78), (0.55, 0.4, 0.75))
SPARSE_DOTS = ShadeRendering((0.13, 0.26, 0.74), (1, 1, 1))
# The encoder minimizes the mean error over a mode's renderings.
RENDERINGS: Mapping[str, tuple[ShadeRendering, ...]] = frozendict(
    flat=(FLAT,),
    dots=(DOTS,),
    font=(ANTIALIASED_DOTS, SPARSE_DOTS),
    auto=(FLAT, DOTS, ANTIALIASED_DOTS, SPARSE_DOTS),
)


def uses_vga_shades(font: str, shades: Shades) -> bool:
    """Whether the shades are the VGA font's own dot patterns, in place of RENDERINGS."""
    return font == "vga" and shades in ("auto", "font")
