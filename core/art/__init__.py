"""Conversion of images to text art in 16 colors. The imports are lazy, because reading art files needs none of them."""

from pathlib import Path

lazy from glyphtron.core.art.ansi import to_ansi
lazy from glyphtron.core.art.canvas import Canvas
lazy from glyphtron.core.art.encoding.encoder import Encoder, load_for_encoding
lazy from glyphtron.core.art.settings import ArtSettings
lazy from glyphtron.core.imaging.loading import ImageSource, load_image, open_image

__all__ = ["ArtSettings", "Canvas", "make_art", "to_ansi"]


def make_art(source: ImageSource, settings: ArtSettings | None = None) -> Canvas:
    settings = (settings or ArtSettings()).apply_overrides({})  # the constructor does not validate
    if isinstance(source, Path | str):
        with open_image(Path(source)) as file:
            canvas_size, image = settings.compute_canvas_size(file.size), load_for_encoding(file, settings)
    else:
        image = load_image(source)
        canvas_size = settings.compute_canvas_size(image.size)
    return Encoder(settings, canvas_size).encode_image(image)
