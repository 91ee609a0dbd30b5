"""A rendered line of text before it is given a color and a background."""

from itertools import batched, chain
from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.line_crops import LinePath

LINE_GAP = 1.6  # in cap heights; a wider gap separates two lines for the detector


class TextMask(NamedTuple):
    coverage: Array  # (height, width) uint8, 255 for full ink
    text: str
    left: float  # the horizontal extent of the characters, without decorations
    right: float
    baseline: float
    cap_height: float
    gaps: tuple[tuple[float, float], ...] = ()  # those wider than LINE_GAP, as fractions of the horizontal extent

    @property
    def path(self) -> LinePath:
        return self._build_path(0, 1)

    def split_path(self) -> list[LinePath]:
        """Return one path for each part of the text between `gaps`."""
        bounds = [0.0, *chain.from_iterable(self.gaps), 1.0]
        return [self._build_path(start, end) for start, end in batched(bounds, 2, strict=True)]

    def resize_mask(
        self, scale: float, stretch: float = 1.0, kernel: Image.Resampling = Image.Resampling.BILINEAR
    ) -> TextMask:
        """Scale by `scale` vertically and by `scale * stretch` horizontally."""
        height, width = self.coverage.shape
        size = max(round(width * scale * stretch), 1), max(round(height * scale), 1)
        if size == (width, height):
            return self
        coverage = np.asarray(Image.fromarray(self.coverage).resize(size, kernel))
        x_scale, y_scale = size[0] / width, size[1] / height
        left, right = self.left * x_scale, self.right * x_scale
        return TextMask(coverage, self.text, left, right, self.baseline * y_scale, self.cap_height * y_scale, self.gaps)

    def shear_mask(self, slant: float) -> TextMask:
        """Lean the characters right by `slant` pixels per row, about the middle of the capitals."""
        image = Image.fromarray(self.coverage)
        matrix = 1, slant, -slant * (self.baseline - self.cap_height / 2), 0, 1, 0
        sheared = image.transform(image.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
        return self._replace(coverage=np.asarray(sheared))

    def _build_path(self, start: float, end: float) -> LinePath:
        left, right = (self.left + fraction * (self.right - self.left) for fraction in (start, end))
        middle = self.baseline - self.cap_height / 2
        padding = max(0.6 * self.cap_height - (right - left), 0) / 2  # a lone "i" or "." needs a direction
        return LinePath(np.array([[left - padding, middle], [right + padding, middle]]), self.cap_height)


def create_text_mask(coverage: Array, text: str, baseline: float, cap_height: float) -> TextMask:
    """Measure the horizontal extent of `coverage` and its gaps."""
    columns = np.flatnonzero(coverage.max(axis=0) > 48)
    left, right = (int(columns[0]), int(columns[-1]) + 1) if len(columns) else (0, coverage.shape[1])
    gaps = tuple(
        ((int(columns[index]) + 1 - left) / (right - left), (int(columns[index + 1]) - left) / (right - left))
        for index in np.flatnonzero(columns[1:] - columns[:-1] > LINE_GAP * cap_height)
    )
    return TextMask(coverage, text, left, right, baseline, cap_height, gaps)
