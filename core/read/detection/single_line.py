"""Detection in an image that contains only one line or one character."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.ink import INK_THRESHOLD
from glyphtron.core.read.detection.deskew import deskew_line
from glyphtron.core.read.document import Box, create_polygon
from glyphtron.core.read.regions import TextRegion

MIN_BASELINE_DENSITY = 0.4  # a fraction of the maximum row density; descender rows are sparser


def detect_single_line(ink: Array) -> TextRegion:
    """Return the whole ink map as one region. Its glyphs are not counted."""
    height, width = ink.shape
    profile = (ink > INK_THRESHOLD).view(np.uint8).sum(axis=1, dtype=np.uint32)
    top, bottom = _find_extent(profile > 0) or (0, height)
    _, baseline_y = _find_extent(profile > MIN_BASELINE_DENSITY * profile.max()) or (0, height)
    baseline = (0, baseline_y), (width, baseline_y)
    return TextRegion(create_polygon((0, top, width, bottom)), baseline, deskew_line(ink), np.zeros(0))


def find_ink_box(ink: Array) -> Box:
    """Return the bounding box of the ink, or of the whole image if it is blank."""
    left, right = _find_extent(ink.max(axis=0) > INK_THRESHOLD) or (0, ink.shape[1])
    top, bottom = _find_extent(ink.max(axis=1) > INK_THRESHOLD) or (0, ink.shape[0])
    return left, top, right, bottom


def is_tight_crop(ink: Array) -> bool:
    """Whether the ink touches at least three edges of the image."""
    return sum(int(edge.max()) > INK_THRESHOLD for edge in (ink[0], ink[-1], ink[:, 0], ink[:, -1])) >= 3


def _find_extent(mask: Array) -> tuple[int, int] | None:
    """Return the half-open index range that contains the true values, if there are any."""
    (indices,) = mask.nonzero()
    return (int(indices[0]), int(indices[-1]) + 1) if len(indices) else None
