"""Animations: frames are encoded on demand and cached for later loops."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.encoding.encoder import Encoder
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.imaging.image_file import ImageFile


class ArtFrame(NamedTuple):
    canvas: Canvas
    duration: float = 0  # seconds; 0 marks a final still image


def encode_animation(file: ImageFile, settings: ArtSettings, play_count: int = 1) -> Iterator[ArtFrame]:
    """Yield all frames `play_count` times, or indefinitely if it is 0."""
    encoder = Encoder(settings, settings.compute_canvas_size(file.size), is_animation=True)
    frames = []
    for image, duration in file.iter_frames():
        frames.append(ArtFrame(encoder.encode_image(image), duration))
        yield frames[-1]
    for _ in range(play_count - 1) if play_count else itertools.count():
        yield from frames
