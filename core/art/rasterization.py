"""Drawing of a canvas as pixels, in the colors that the encoder assumed."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.appearance import build_appearances
from glyphtron.core.art.canvas import DEFAULT_COLOR, Canvas
from glyphtron.core.art.charsets import render_masks
from glyphtron.core.art.encoding.cells import join_cells
from glyphtron.core.art.shades import SHADE_CHARACTERS, Shades, uses_vga_shades
from glyphtron.core.imaging.color import to_srgb


def rasterize_canvas(canvas: Canvas, font: str = "modern", shades: Shades = "auto") -> Image.Image:
    """Draw cells of 8 by 16 pixels. Default backgrounds are transparent, unless all cells have one."""
    code_points, glyph_indices = np.unique(canvas.characters, return_inverse=True)
    masks = np.rint(render_masks("".join(map(chr, code_points)), font) * 255).astype(np.uint8)
    cell_masks = masks[glyph_indices.reshape(canvas.characters.shape)]
    resolved = canvas.resolve_default_colors()
    foreground_rgb, background_rgb = canvas.palette.rgb[resolved.foreground], canvas.palette.rgb[resolved.background]
    if not uses_vga_shades(font, shades):
        is_shade, shade_rgb = compute_shade_colors(canvas, font, shades)
        cell_masks[is_shade], foreground_rgb[is_shade] = 255, shade_rgb
    coverage = Image.fromarray(join_cells(cell_masks))
    foreground, background = (
        Image.fromarray(rgb).resize(coverage.size, Image.Resampling.NEAREST) for rgb in (foreground_rgb, background_rgb)
    )
    is_transparent = canvas.background == DEFAULT_COLOR
    if is_transparent.any() and not is_transparent.all():
        background.putalpha(Image.fromarray(~is_transparent).resize(coverage.size, Image.Resampling.NEAREST))
        foreground.putalpha(coverage)
        return Image.alpha_composite(background, foreground)
    return Image.composite(foreground, background, coverage)


def compute_shade_colors(canvas: Canvas, font: str, shades: Shades) -> tuple[Array, Array]:
    """Return the (rows, columns) mask of the cells that hold a shade, and their (n, 3) apparent sRGB colors."""
    is_shade = np.isin(canvas.characters, list(map(ord, SHADE_CHARACTERS)))
    glyphs = canvas.characters[is_shade] - ord(SHADE_CHARACTERS[0])
    resolved = canvas.resolve_default_colors()
    colors = canvas.palette.rgb[resolved.foreground[is_shade]], canvas.palette.rgb[resolved.background[is_shade]]
    appearances = build_appearances(SHADE_CHARACTERS, font, shades, (1, 1))
    return is_shade, to_srgb(np.mean([item.mix_colors(glyphs, *colors)[:, 0] for item in appearances], axis=0))
