"""The perceptual error between an image and its art."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.adjustments import adjust_image
from glyphtron.core.art.appearance import build_appearances
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.encoding.cells import join_cells, split_cells
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.imaging.color import to_lab, to_linear
from glyphtron.core.imaging.filters import blur_image
from glyphtron.core.imaging.grayscale import composite_on_color

BLUR_SIGMAS = (2.0, 4.0, 8.0)  # in cell pixels
GRID, SUBCELL_PIXELS = (4, 2), 4  # subcells of 4 by 4 pixels resolve the smallest blur


def compute_error(image: Image.Image, canvas: Canvas, settings: ArtSettings) -> float:
    """Return the mean CIELAB distance from the adjusted `image`, averaged over three blur scales."""
    canvas = canvas.resolve_default_colors()
    columns, rows = canvas.size
    adjusted = adjust_image(image, settings, (4 * columns, 8 * rows))
    opaque = composite_on_color(adjusted, canvas.palette.format_hex(canvas.default_colors[1])).convert("RGB")
    target = split_cells(to_linear(np.asarray(opaque)), canvas.size, GRID)

    code_points, glyph_indices = np.unique(canvas.characters.ravel(), return_inverse=True)
    appearances = build_appearances("".join(map(chr, code_points)), settings.font, settings.shades, GRID)
    colors = canvas.palette.rgb[canvas.foreground.ravel()], canvas.palette.rgb[canvas.background.ravel()]
    rendered = np.mean([appearance.mix_colors(glyph_indices, *colors) for appearance in appearances], axis=0)

    def blur_cells(cells: Array, sigma: float) -> Array:
        return to_lab(blur_image(join_cells(cells.reshape(rows, columns, *GRID, 3)), sigma / SUBCELL_PIXELS))

    differences = (blur_cells(target, sigma) - blur_cells(rendered, sigma) for sigma in BLUR_SIGMAS)
    return float(
        np.mean([np.sqrt(np.square(difference) @ np.ones(3, np.float32)).mean() for difference in differences])
    )
