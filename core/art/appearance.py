"""The apparent color of a glyph that is drawn in two colors."""

from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.charsets import compute_coverage, is_geometric, render_masks
from glyphtron.core.art.shades import RENDERINGS, SHADE_CHARACTERS, Shades, uses_vga_shades
from glyphtron.core.imaging.color import to_linear


class GlyphAppearance(NamedTuple):
    """How one viewer draws the glyphs of a set."""

    coverage: Array  # (glyphs, subcells) from 0 to 1
    grain: Array  # (glyphs,), as in ShadeRendering

    def mix_colors(self, glyphs: Array, foreground_rgb: Array, background_rgb: Array) -> Array:
        """Return the (n, subcells, 3) linear RGB of n `glyphs` in (n, 3) uint8 colors."""
        # Subcells are the last axis until the end, since broadcasting along 3 channels is slow.
        coverage, grain = self.coverage[glyphs, None], self.grain[glyphs, None, None]
        foreground, background = foreground_rgb[..., None], background_rgb[..., None]
        srgb = background + coverage * (foreground.astype(np.float32) - background)
        blended = to_linear(np.rint(srgb).astype(np.uint8))
        dotted = to_linear(background) + coverage * (to_linear(foreground) - to_linear(background))
        return np.asarray(blended + grain * (dotted - blended)).swapaxes(1, 2)


def build_appearances(characters: str, font: str, shades: Shades, grid: tuple[int, int]) -> list[GlyphAppearance]:
    """Return an appearance for each rendering that `shades` covers."""
    coverage = compute_coverage(characters, font, grid)
    grain = np.ones(len(characters), np.float32)
    if not is_geometric(characters):
        # The share of the variance that antialiasing leaves. Terminals antialias by blending sRGB values.
        masks = render_masks(characters, font)
        grain -= (masks * (1 - masks)).mean(axis=(1, 2)) / np.maximum((coverage * (1 - coverage)).mean(axis=1), 1e-6)
    if uses_vga_shades(font, shades) or set(characters).isdisjoint(SHADE_CHARACTERS):
        return [GlyphAppearance(coverage, grain)]
    appearances = []
    for rendering in RENDERINGS[shades]:
        appearance = GlyphAppearance(coverage.copy(), grain.copy())
        for character, shade_coverage, shade_grain in zip(SHADE_CHARACTERS, *rendering, strict=True):
            if (index := characters.find(character)) >= 0:
                appearance.coverage[index], appearance.grain[index] = shade_coverage, shade_grain
        appearances.append(appearance)
    return appearances
