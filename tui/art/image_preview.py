"""A preview of the original image at the terminal's color depth, two pixels per cell."""

import numpy as np
from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from glyphtron.core.art import ArtSettings
from glyphtron.core.imaging.grayscale import flatten_alpha
from glyphtron.core.imaging.half_blocks import encode_colors
from glyphtron.tui.theme import Theme
from glyphtron.tui.widgets.bitmaps import quantize_levels, to_half_block_canvas
from glyphtron.tui.widgets.cell_grid import render_canvas
from glyphtron.tui.widgets.pane import center_lines, render_message


def render_preview(theme: Theme, image: Image.Image | None, cell_ratio: float, width: int, height: int) -> list[Strip]:
    if image is None:
        return render_message(theme, "No original image.", width, height)
    columns, rows = ArtSettings(width, height, cell_ratio=cell_ratio).compute_canvas_size(image.size)
    thumbnail = flatten_alpha(image.resize((columns, 2 * rows), Image.Resampling.BOX))
    if theme.indexed:
        lines = render_canvas(theme, to_half_block_canvas(theme, quantize_levels(np.asarray(thumbnail.convert("L")))))
    else:
        packed_rgb = np.asarray(thumbnail.convert("RGB")) @ (1 << 16, 1 << 8, 1)
        cells = np.dstack(encode_colors(packed_rgb)).tolist()
        lines = [Strip([_create_segment(*cell) for cell in row], columns) for row in cells]
    return center_lines(theme, lines, width, height)


def _create_segment(code_point: int, foreground: int, background: int) -> Segment:
    colors = Color.from_rgb(*foreground.to_bytes(3)), Color.from_rgb(*background.to_bytes(3))
    return Segment(chr(code_point), Style.from_color(*colors))
