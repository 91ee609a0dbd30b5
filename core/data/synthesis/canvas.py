"""A synthetic page in progress: its background, its ink, and the center paths of the lines drawn so far."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.painting import paint_graphic_text
from glyphtron.core.imaging.line_crops import LinePath

type Box = tuple[int, int, int, int]
type Point = tuple[float, float]


class Canvas:
    """On paper, text and rules collect in `ink`, which is printed at the end. Graphic text is painted at once."""

    def __init__(self, background: Image.Image, is_graphic: bool, cap_height: float) -> None:
        self.image, self.is_graphic = background, is_graphic
        self.cap_height = cap_height  # of the body text
        self.ink = Image.new("L", background.size)
        self.paths: list[LinePath] = []
        self.has_graphic_text = False

    def paste_text(
        self, coverage: Array, paths: list[LinePath], position: tuple[int, int], color_seed: int | None
    ) -> None:
        """Lines with the same `color_seed` get the same colors where those are legible; None selects the ink."""
        self.paths += [LinePath(path.points + position, path.cap_height) for path in paths]
        if color_seed is None:
            self.ink.paste(255, position, Image.fromarray(coverage))
        else:
            paint_graphic_text(self.image, coverage, position, paths[0].cap_height, Random(color_seed))
            self.has_graphic_text = True

    def draw_rule(self, start: Point, end: Point, dash_length: float = 0) -> None:
        """`dash_length` is in cap heights, and applies to horizontal rules; 0 is a solid rule."""
        draw = ImageDraw.Draw(self.image if self.is_graphic else self.ink)
        thickness, dash = max(round(self.cap_height * 0.09), 1), dash_length * self.cap_height
        segments = [(*start, *end)]
        if dash:
            lefts = np.arange(start[0], end[0], 1.4 * dash + 1).tolist()
            segments = [(left, start[1], left + dash - 1, end[1]) for left in lefts]
        for segment in segments:
            draw.line(segment, "gray" if self.is_graphic else 220, thickness)
