"""Composition of a banner from its text and a logo."""

from contextlib import suppress
from typing import Literal

import numpy as np
from PIL import Image

from glyphtron.core.art.banner.settings import MIN_TEXT_ROWS, BannerSettings
from glyphtron.core.art.banner.text import TextOverflowError, render_text
from glyphtron.core.art.canvas import DEFAULT_COLOR, SPACE, Canvas
from glyphtron.core.art.encoding.encoder import Encoder
from glyphtron.core.art.settings import ArtSettings

DEFAULT_LOGO_ROWS = 12
MIN_LOGO_COLUMNS = 60  # above the text
MAX_SIDE_ASPECT_RATIO = 2  # a wider logo goes above the text
COLUMN_GAP, ROW_GAP = 3, 1


def make_banner(banner: BannerSettings, settings: ArtSettings, logo: Image.Image | None = None) -> Canvas:
    """Fit the text and `logo` into the columns and rows of `settings`. Rows of 0 select default heights."""
    if logo is None:
        return render_text(banner, settings)
    if banner.text_position == "right":
        return _place_text_right(banner, settings, logo)
    if banner.text_position == "auto" and logo.width <= MAX_SIDE_ASPECT_RATIO * logo.height:
        with suppress(TextOverflowError):
            return _place_text_right(banner, settings, logo)
    return _place_text_below(banner, settings, logo)


def _place_text_right(banner: BannerSettings, settings: ArtSettings, logo: Image.Image) -> Canvas:
    logo_canvas = _encode_logo(logo, settings, settings.columns // 3, settings.rows or DEFAULT_LOGO_ROWS)
    text_columns = settings.columns - logo_canvas.size[0] - COLUMN_GAP
    text = render_text(banner, _resize_box(settings, text_columns, settings.rows), fills_rows=False)
    return _join_canvases(logo_canvas, text, COLUMN_GAP, axis=1)


def _place_text_below(banner: BannerSettings, settings: ArtSettings, logo: Image.Image) -> Canvas:
    max_text_rows = settings.rows and max(settings.rows - ROW_GAP - MIN_TEXT_ROWS, 1)
    text = render_text(banner, _resize_box(settings, settings.columns, max_text_rows), fills_rows=False)
    if settings.rows:
        logo_size = settings.columns, settings.rows - ROW_GAP - text.size[1]
    else:
        logo_size = min(max(text.size[0], MIN_LOGO_COLUMNS), settings.columns), DEFAULT_LOGO_ROWS
    return _join_canvases(_encode_logo(logo, settings, *logo_size), text, ROW_GAP, axis=0)


def _resize_box(settings: ArtSettings, columns: int, rows: int) -> ArtSettings:
    return settings.apply_overrides({"columns": max(columns, 1), "rows": rows})


def _encode_logo(logo: Image.Image, settings: ArtSettings, columns: int, rows: int) -> Canvas:
    settings = _resize_box(settings, columns, rows)
    return Encoder(settings, settings.compute_canvas_size(logo.size)).encode_image(logo)


def _join_canvases(first: Canvas, second: Canvas, gap: int, axis: Literal[0, 1]) -> Canvas:
    """Concatenate along `axis`, and center along the other axis."""
    extent = max(canvas.characters.shape[1 - axis] for canvas in (first, second))
    parts = []
    for canvas, trailing_gap in ((first, gap), (second, 0)):
        margin = extent - canvas.characters.shape[1 - axis]
        padding = [(margin // 2, margin - margin // 2)] * 2
        padding[axis] = (0, trailing_gap)
        layers = (canvas.characters, SPACE), (canvas.foreground, DEFAULT_COLOR), (canvas.background, DEFAULT_COLOR)
        parts.append([np.pad(layer, padding, constant_values=blank) for layer, blank in layers])
    characters, foreground, background = (np.concatenate(pair, axis) for pair in zip(*parts, strict=True))
    return first._replace(characters=characters, foreground=foreground, background=background)
