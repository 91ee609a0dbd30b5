"""The data passed between detection, recognition and layout analysis. Points are in source image pixels."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.read.document import Point, Polygon, Word


class TextRegion(NamedTuple):
    """A text line, or a segment of one that is delimited by wide gaps."""

    polygon: Polygon  # its left and right edges correspond to those of `ink`
    baseline: tuple[Point, Point]
    ink: Array  # the rectified crop: (height, width) uint8 with bright ink
    glyph_heights: Array  # in pixels, for each glyph that the detector counted

    def slice_polygon(self, left: int, right: int) -> Polygon:
        """Return the part of `polygon` that corresponds to the columns of `ink` from `left` to `right`."""
        top_left, top_right, bottom_right, bottom_left = self.polygon
        start, end = left / self.ink.shape[1], right / self.ink.shape[1]
        return (
            _interpolate_point(top_left, top_right, start),
            _interpolate_point(top_left, top_right, end),
            _interpolate_point(bottom_left, bottom_right, end),
            _interpolate_point(bottom_left, bottom_right, start),
        )


class PageTransform(NamedTuple):
    """The mapping between the source image and the upright page, in which lines are horizontal."""

    angle: float  # the counterclockwise rotation of the source about its center, in degrees
    slope: float  # the slope of the lines after that rotation, which a vertical shear removes
    source_size: tuple[int, int]  # width, height
    upright_size: tuple[int, int]

    def map_to_source(self, points: Array) -> Array:
        """Map (..., 2) x and y coordinates from the upright page to the source image."""
        sin, cos = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        x = points[..., 0] - self.upright_size[0] / 2
        y = points[..., 1] + self.slope * points[..., 0] - self.upright_size[1] / 2
        width, height = self.source_size
        return np.stack([x * cos - y * sin + width / 2, x * sin + y * cos + height / 2], axis=-1)

    def map_to_upright(self, points: Array) -> Array:
        """The inverse of `map_to_source`."""
        sin, cos = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        x, y = points[..., 0] - self.source_size[0] / 2, points[..., 1] - self.source_size[1] / 2
        upright_x = x * cos + y * sin + self.upright_size[0] / 2
        upright_y = y * cos - x * sin + self.upright_size[1] / 2 - self.slope * upright_x
        return np.stack([upright_x, upright_y], axis=-1)


class Detection(NamedTuple):
    """The output of detection for one orientation of a page."""

    regions: Iterator[TextRegion]  # longest first; cropped lazily, because a rejected orientation needs only a few
    transform: PageTransform


class RecognizedRegion(NamedTuple):
    """The output of recognition for one region."""

    region: TextRegion
    words: tuple[Word, ...]  # contains at least one word
    model_input: Array


def _interpolate_point(start: Point, end: Point, fraction: float) -> Point:
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])
