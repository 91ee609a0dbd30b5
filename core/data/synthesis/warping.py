"""Geometric distortions that move an image and the center paths of its lines together."""

import math
from itertools import pairwise
from random import Random

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.line_crops import LinePath

PATH_POINT_COUNT = 9
CLIP_POINT_COUNT = 200
MESH_STEP = 16


def rotate_mask(coverage: Array, paths: list[LinePath], degrees: float) -> tuple[Array, list[LinePath]]:
    """Rotate counterclockwise, enlarging the mask to fit."""
    if not degrees:
        return coverage, paths
    rotated = np.asarray(Image.fromarray(coverage).rotate(degrees, Image.Resampling.BICUBIC, expand=True))
    center, rotated_center = np.array(coverage.shape[::-1]) / 2, np.array(rotated.shape[::-1]) / 2
    rotation = _build_rotation(degrees).T
    return rotated, [path._replace(points=(path.points - center) @ rotation + rotated_center) for path in paths]


def bend_mask(coverage: Array, path: LinePath, radians: float) -> tuple[Array, LinePath]:
    """Set a horizontal line on a circular arc that spans `radians`. A positive angle lowers both ends."""
    radius = math.copysign(max(path.length / abs(radians), 3 * path.cap_height), radians)
    middle_x, middle_y = path.points.mean(axis=0)
    margin = round(abs(radius) * (1 - math.cos(path.length / radius / 2))) + 1
    center_y = margin + middle_y + radius
    y, x = np.mgrid[: len(coverage) + 2 * margin, : coverage.shape[1]] + 0.5
    sign = math.copysign(1, radius)
    source_x = middle_x + radius * np.arctan2(sign * (x - middle_x), sign * (center_y - y))
    source_y = middle_y + radius - sign * np.hypot(x - middle_x, center_y - y)
    rows, columns = source_y.astype(int).clip(0, len(coverage) - 1), source_x.astype(int).clip(0, coverage.shape[1] - 1)
    angles = np.linspace(-0.5, 0.5, PATH_POINT_COUNT) * path.length / radius
    points = np.column_stack([middle_x + radius * np.sin(angles), center_y - radius * np.cos(angles)])
    return coverage[rows, columns], path._replace(points=points)


def warp_page(
    image: Image.Image, paths: list[LinePath], backdrop: Image.Image, random: Random
) -> tuple[Image.Image, list[LinePath]]:
    """Curl, rotate and tilt a square page, and paste it onto the center of the square `backdrop`."""
    side = backdrop.width
    paths = [clipped for path in paths if (clipped := _clip_path(path, image.width))]
    if random.random() < 0.2:
        image, paths = _curl_page(image, paths, random)
    degrees = random.choices(
        (
            random.gauss(0, 1.5),
            random.gauss(0, 9),
            random.uniform(-180, 180),
            random.gauss(90 * random.randint(1, 3), 3),
        ),
        (5, 3, 0.7, 1.5),
    )[0]
    homography = np.eye(3)
    homography[:2, :2] = _build_rotation(degrees)
    if random.random() < 0.35:
        homography[2, :2] = random.gauss(0, 0.2 / side), random.gauss(0, 0.2 / side)
        homography[0, 1] += random.gauss(0, 0.08)
    homography = _build_translation(side / 2) @ homography @ _build_translation(-image.width / 2)
    inverse = np.linalg.inv(homography)
    coefficients = (inverse / inverse[2, 2]).ravel()[:8].tolist()
    opaque = Image.new("L", image.size, 255)
    mask = opaque.transform(backdrop.size, Image.Transform.PERSPECTIVE, coefficients)
    warped = image.transform(backdrop.size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR)
    backdrop.paste(warped, mask=mask)
    return backdrop, [_project_path(path, homography) for path in paths]


def _clip_path(path: LinePath, side: int) -> LinePath | None:
    """Return the part of `path` that is on the page. The rest has no ink, and a warp may bring it into view."""
    if path.points.min() >= 0 and path.points.max() <= side:
        return path
    points = np.linspace(path.points[0], path.points[1], CLIP_POINT_COUNT) if len(path.points) == 2 else path.points
    inside = points[((points >= 0) & (points <= side)).all(axis=1)]
    if len(inside) < 2:
        return None
    return path._replace(points=inside[[0, -1]] if len(path.points) == 2 else inside)


def _curl_page(image: Image.Image, paths: list[LinePath], random: Random) -> tuple[Image.Image, list[LinePath]]:
    period = image.width * random.uniform(0.8, 3)
    amplitude, phase = period * random.uniform(0.005, 0.045), random.uniform(0, 2 * math.pi)
    columns = np.arange(0, image.width + MESH_STEP, MESH_STEP)
    offsets = amplitude * np.sin(2 * math.pi * columns / period + phase)
    height = image.height
    mesh = [
        ((left, 0, right, height), (left, -rise, left, height - rise, right, height - next_rise, right, -next_rise))
        for (left, rise), (right, next_rise) in pairwise(zip(columns.tolist(), offsets.tolist(), strict=True))
    ]
    curled = image.transform(image.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR)
    paths = [path._replace(points=_resample_points(path.points)) for path in paths]
    return curled, [
        path._replace(points=path.points + np.interp(path.points[:, :1], columns, offsets) * [0, 1]) for path in paths
    ]


def _project_path(path: LinePath, homography: Array) -> LinePath:
    points, top = (_project_points(source, homography) for source in (path.points, path.compute_edges(2)[0]))
    return LinePath(points, float(np.hypot(*(top - points).T).mean()))


def _project_points(points: Array, homography: Array) -> Array:
    projected = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(projected[:, :2] / np.maximum(projected[:, 2:], 0.1))


def _resample_points(points: Array) -> Array:
    return np.linspace(points[0], points[1], PATH_POINT_COUNT) if len(points) == 2 else points


def _build_rotation(degrees: float) -> Array:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cosine, sine], [-sine, cosine]])


def _build_translation(offset: float) -> Array:
    return np.array([[1, 0, offset], [0, 1, offset], [0, 0, 1]])
