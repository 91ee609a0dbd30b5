"""The detector's input and output: images as tensors, and lines of text as dense maps."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from PIL import Image
lazy from PIL import ImageDraw

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.line_crops import LinePath
from glyphtron.core.settings import Positive, Settings
lazy from glyphtron.core.imaging.components import Components

MAP_NAMES = ("band", "log cap height", "direction x", "direction y")
MIN_BAND_AREA = 3  # map pixels
PATH_SEGMENT_LENGTH = 5  # in cap heights; a longer band is approximated by several segments


class MapPreprocessing(Settings, frozen=True, tag_field="method", tag="text-maps"):
    """The input is luma and chroma, centered on 0. The output marks a band along the middle of each line."""

    size: Annotated[int, Meta(ge=32, le=2048, multiple_of=32)] = 256  # the side of a training image
    stride: Annotated[int, Meta(ge=1, le=8)] = 2  # input pixels per map pixel
    band_height: Positive = 0.6  # in cap heights
    reference_cap_height: Positive = 12.0  # in input pixels; the map holds the logarithm of the ratio to this

    @property
    def input_shape(self) -> tuple[None, None, int]:
        return None, None, 3


def to_detector_input(image: Image.Image) -> Array:
    """Return (height, width, 3) float32 from -1 to 1. The chroma of a gray image is 0."""
    pixels: Array = np.subtract(np.asarray(image.convert("YCbCr")), 128, dtype=np.float32)
    pixels *= 1 / 128
    return pixels


def encode_text_maps(paths: Sequence[LinePath], size: tuple[int, int], preprocessing: MapPreprocessing) -> Array:
    """Return the training target of an image of `size`: (height, width, 4) float32, in the order of MAP_NAMES."""
    stride = preprocessing.stride
    # The polygons are drawn at twice the image resolution, because ImageDraw includes their boundary pixels.
    segment_image = Image.new("I", (2 * size[0], 2 * size[1]))
    draw, values = ImageDraw.Draw(segment_image), [[0.0] * len(MAP_NAMES)]
    for path in paths:
        band_height = max(preprocessing.band_height, 1.15 * stride / path.cap_height)
        top, bottom = (2 * edge for edge in path.compute_edges(band_height))
        log_height = math.log(path.cap_height / preprocessing.reference_cap_height)
        quadrilaterals = np.hstack([top[:-1], top[1:], bottom[1:], bottom[:-1]]).tolist()
        for corners, direction in zip(quadrilaterals, path.compute_tangents().tolist(), strict=False):
            draw.polygon(corners, len(values))
            values.append([1, log_height, *direction])
    indices = np.asarray(segment_image.resize((size[0] // stride, size[1] // stride), Image.Resampling.NEAREST))
    return np.array(values, np.float32).take(indices, axis=0)


def decode_text_maps(
    maps: Array, preprocessing: MapPreprocessing, threshold: float = 0.4
) -> list[tuple[LinePath, float]]:
    """Return each line's path in input pixels and its mean probability, from maps whose first channel is a logit."""
    is_band = maps[..., 0] > math.log(threshold / (1 - threshold))
    components = Components(is_band, diagonal=False)
    rows, columns = is_band.nonzero()
    labels = components.labels.repeat(components.ends - components.starts)
    order = labels.argsort(kind="stable")
    points = (np.column_stack([columns, rows])[order] + 0.5) * preprocessing.stride
    values = maps[rows[order], columns[order]]
    values[:, 0] = 1 / (1 + np.exp(-values[:, 0]))
    boundaries = np.bincount(labels).cumsum()[:-1]
    return [
        (_fit_path(band_points, band_values, preprocessing), float(band_values[:, 0].mean()))
        for band_points, band_values in zip(np.split(points, boundaries), np.split(values, boundaries), strict=True)
        if len(band_points) >= MIN_BAND_AREA
    ]


def _fit_path(points: Array, values: Array, preprocessing: MapPreprocessing) -> LinePath:
    """Fit a polyline to the (pixels, 2) `points` of one band, weighted by the probabilities in `values`."""
    weights = values[:, 0] / values[:, 0].sum()
    _, log_height, direction_x, direction_y = (weights @ values).tolist()
    cap_height = preprocessing.reference_cap_height * math.exp(min(max(log_height, -2), 3))
    center = weights @ points
    offsets = (points - center) @ np.array([1, 1j])
    direction = complex(direction_x, direction_y) or 1
    # The band's principal axis is more precise than the predicted direction, unless the band is nearly square.
    second_moment = complex(weights @ offsets**2)
    if abs(second_moment) > (0.5 * cap_height) ** 2:
        axis = second_moment**0.5
        direction = axis if (axis * direction.conjugate()).real > 0 else -axis
    direction /= abs(direction)
    aligned = offsets * direction.conjugate()
    start, end = aligned.real.min() - preprocessing.stride / 2, aligned.real.max() + preprocessing.stride / 2
    segment_count = max(int((end - start) / (PATH_SEGMENT_LENGTH * cap_height)), 1)
    along, across = np.linspace(start, end, segment_count + 1), np.zeros(segment_count + 1)
    if segment_count > 1:
        basis = (1 - np.abs(aligned.real[:, None] - along) / (along[1] - along[0])).clip(0)
        across = np.linalg.solve(
            (basis.T * weights) @ basis + 1e-6 * np.eye(len(along)), (basis.T * weights) @ aligned.imag
        )
    path = (along + 1j * across) * direction
    return LinePath(np.column_stack([path.real, path.imag]) + center, cap_height)
