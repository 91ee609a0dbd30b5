"""Line crops sampled from an image along a center path. Training and recognition share this code."""

import math
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.settings import Settings

MAX_WIDTH = 32_000
MAX_DRIFT = 0.06  # in cap heights; a path that is this close to horizontal needs no warp


class CropPreprocessing(Settings, frozen=True, tag_field="method", tag="gray-line"):
    """The input is a grayscale crop, standardized in a sliding window, with the minority tone made bright."""

    size: Annotated[int, Meta(ge=8, le=256)] = 32  # the output height
    height_scale: Annotated[float, Meta(ge=1, le=10)] = 1.9  # the crop height in cap heights
    margin: Annotated[float, Meta(ge=0, le=10)] = 0.6  # added at each end of the path, in cap heights
    window: Annotated[int, Meta(ge=1, le=10_000)] = 96  # the radius of the standardization window, in output columns
    mean_level: Annotated[float, Meta(ge=0, le=255)] = 80
    deviation_level: Annotated[float, Meta(gt=0, le=255)] = 48

    @property
    def input_shape(self) -> tuple[int, None, int]:
        return self.size, None, 1


class LinePath(NamedTuple):
    points: Array  # (points, 2) x and y at half the cap height, in reading direction
    cap_height: float

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    def compute_tangents(self) -> Array:
        """Return the unit reading direction at each point, shape (points, 2)."""
        padded = np.concatenate([self.points[:1], self.points, self.points[-1:]])
        tangents = padded[2:] - padded[:-2]
        return np.asarray(tangents / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None])

    def compute_edges(self, height_scale: float) -> tuple[Array, Array]:
        """Return the top and bottom edge of a band of `height_scale` cap heights around the path."""
        upward = self.compute_tangents()[:, ::-1] * [1, -1] * (height_scale * self.cap_height / 2)
        return self.points + upward, self.points - upward

    def extend_ends(self, margin: float) -> LinePath:
        """Return the path lengthened by `margin` cap heights at each end."""
        points = self.points.astype(float)
        for end, neighbor in (0, 1), (-1, -2):
            outward = self.points[end] - self.points[neighbor]
            points[end] += outward * (margin * self.cap_height / max(math.hypot(*outward), 1e-9))
        return self._replace(points=points)


def crop_line(image: Image.Image, path: LinePath, preprocessing: CropPreprocessing) -> Array:
    """Return the network input for one line of an L or RGB image: (size, width) uint8, width a multiple of 4."""
    path = path.extend_ends(preprocessing.margin)
    scale = preprocessing.size / (preprocessing.height_scale * path.cap_height)
    width = min(4 * max(round(path.length * scale / 4), 2), MAX_WIDTH)
    crop = sample_band(image, path, preprocessing.height_scale, (width, preprocessing.size))
    return standardize_crop(_project_colors(np.asarray(crop, np.float32)), preprocessing)


def sample_band(image: Image.Image, path: LinePath, height_scale: float, size: tuple[int, int]) -> Image.Image:
    """Straighten the band of `height_scale` cap heights around `path` into an image of `size`."""
    top, bottom = path.compute_edges(height_scale)
    corners = np.concatenate([top, bottom])
    origin = np.floor(corners.min(axis=0)) - 2
    region = _crop_with_fill(image, (*origin.astype(int).tolist(), *(corners.max(axis=0) + 3).astype(int).tolist()))
    top, bottom = top - origin, bottom - origin
    source_height = height_scale * path.cap_height
    kernel = Image.Resampling.BICUBIC if source_height < size[1] else Image.Resampling.BILINEAR
    if top[-1, 0] > top[0, 0] and np.ptp(path.points[:, 1]) < MAX_DRIFT * path.cap_height:
        return region.resize(size, kernel, (top[0, 0], top[:, 1].mean(), top[-1, 0], bottom[:, 1].mean()))
    # transform() does not antialias, so it samples at the source resolution and resize() reduces.
    oversampling = max(round(source_height / size[1]), 1)
    width, height = size[0] * oversampling, size[1] * oversampling
    distances = np.concatenate([[0], np.hypot(*np.diff(path.points, axis=0).T).cumsum()])
    columns = np.rint(distances * (width / max(distances[-1], 1e-9))).astype(int).tolist()
    mesh = [
        ((columns[left], 0, columns[right], height), (*top[left], *bottom[left], *bottom[right], *top[right]))
        for left, right in pairwise(range(len(columns)))
        if columns[right] > columns[left]
    ]
    return region.transform((width, height), Image.Transform.MESH, mesh, kernel).reduce(oversampling)


def standardize_crop(gray: Array, preprocessing: CropPreprocessing) -> Array:
    """Map (height, width) float32 of any polarity, contrast and illumination to uint8."""
    centered = gray - _average_window(gray.mean(axis=0), preprocessing.window)
    squares = centered * centered
    variances = squares.mean(axis=0)
    # The floor keeps noise in a wide gap from being amplified to the contrast of text.
    deviations = np.sqrt(np.maximum(_average_window(variances, preprocessing.window), 0.15 * variances.mean()) + 4)
    polarity = math.copysign(1, np.vdot(squares, centered))  # strokes cover less area than the background
    centered *= polarity * preprocessing.deviation_level / deviations
    centered += preprocessing.mean_level + 0.5
    return centered.clip(0, 255, out=centered).astype(np.uint8)


def _average_window(values: Array, radius: int) -> Array:
    window = min(2 * radius + 1, len(values))
    sums = np.concatenate([[0], values.cumsum(dtype=np.float64)])
    starts = (np.arange(len(values)) - radius).clip(0, len(values) - window)
    return np.asarray((sums[starts + window] - sums[starts]) / window, np.float32)


def _project_colors(pixels: Array) -> Array:
    """Project RGB onto its first principal component, so that colors of equal brightness keep their contrast."""
    if pixels.ndim == 2:
        return pixels
    samples = pixels[::2, ::2].reshape(-1, 3)
    samples = samples - samples.mean(axis=0)
    axis = np.linalg.eigh(samples.T @ samples).eigenvectors[:, -1]
    return np.asarray(pixels @ (axis / np.float32(math.sqrt(3))))


def _crop_with_fill(image: Image.Image, box: tuple[int, ...]) -> Image.Image:
    """Crop `box`. The part outside the image gets the median color of the visible part's top and bottom rows."""
    left, top, right, bottom = box
    visible_box = max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height)
    if visible_box == box:
        return image.crop(visible_box)
    region = Image.new(image.mode, (right - left, bottom - top))
    if visible_box[0] < visible_box[2] and visible_box[1] < visible_box[3]:
        visible = image.crop(visible_box)
        border = np.asarray(visible)[[0, -1]].reshape(2 * visible.width, -1)
        region.paste(tuple(np.sort(border, axis=0)[visible.width].tolist()), (0, 0, *region.size))
        region.paste(visible, (visible_box[0] - left, visible_box[1] - top))
    return region
