"""Random label-preserving transformations of glyph bitmaps."""

from functools import cache, partial

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.settings import Fraction, NonNegative, Settings

ELASTIC_GRID = 4  # the number of control points along each axis
EROSION_SCALE = 0.7  # scales the erosion amount, because full erosion would erase thin strokes
MIN_PEAK = 0.3  # limits the gain that restores a thinned glyph to full intensity


class Augmentation(Settings, frozen=True):
    """The maximum magnitude of each transformation."""

    rotation: NonNegative = 0.0  # the maximum angle in degrees
    scale: Fraction = 0.0  # the maximum relative scale change, sampled independently for each axis
    shear: Fraction = 0.0
    shift: Fraction = 0.0  # the maximum translation, as a fraction of the bitmap's side length
    elastic: Fraction = 0.0  # the standard deviation of a smooth displacement field, as a fraction of the side
    weight: Fraction = 0.0  # the change in stroke weight

    def __bool__(self) -> bool:
        return self != Augmentation()


MILD_AUGMENTATION = Augmentation(rotation=10, scale=0.12, shear=0.2, shift=0.04, elastic=0.02, weight=0.5)


def augment_bitmaps(bitmaps: Array, augmentation: Augmentation, rng: np.random.Generator) -> Array:
    """Transform each of (samples, side, side) float32 bitmaps, from 0 to 1, with its own random parameters."""
    sample_count, side, _ = bitmaps.shape
    draw_uniform = partial(_sample_uniform_values, rng, sample_count)
    angle, shear = np.radians(draw_uniform(augmentation.rotation)), draw_uniform(augmentation.shear)
    sin, cos = np.sin(angle), np.cos(angle)
    y_scale, x_scale = np.exp(draw_uniform(augmentation.scale)), np.exp(draw_uniform(augmentation.scale))
    center = (side + 1) / 2  # the center coordinate in the padded bitmap
    affine = np.array(
        [
            [y_scale * cos, y_scale * sin, center + draw_uniform(augmentation.shift * side)],
            [x_scale * (shear - sin), x_scale * cos, center + draw_uniform(augmentation.shift * side)],
        ]
    ).transpose(0, 2, 1)
    displacements = rng.standard_normal((2, sample_count, ELASTIC_GRID**2)) * augmentation.elastic * side
    rows, columns = np.concatenate([affine, displacements], axis=2).astype(np.float32) @ _build_warp_basis(side)
    warped = _interpolate_bilinear(bitmaps, rows, columns).reshape(bitmaps.shape)
    return _change_stroke_weight(warped, draw_uniform(augmentation.weight)) if augmentation.weight else warped


def _sample_uniform_values(rng: np.random.Generator, count: int, limit: float) -> Array:
    return np.asarray(rng.uniform(-limit, limit, count))


@cache
def _build_warp_basis(side: int) -> Array:
    """Return a (19, side * side) basis: each pixel's row, column and 1, then the Gaussian of each control point."""
    axis = np.arange(side) - (side - 1) / 2
    gaussians = np.exp(-(((axis - np.linspace(-0.4, 0.4, ELASTIC_GRID)[:, None] * side) / (0.2 * side)) ** 2))
    affine = [np.repeat(axis, side), np.tile(axis, side), np.ones(side * side)]
    return np.vstack([*affine, np.kron(gaussians, gaussians)]).astype(np.float32)


def _interpolate_bilinear(bitmaps: Array, rows: Array, columns: Array) -> Array:
    """Sample the bitmaps, padded with one pixel of background, at (samples, points) coordinates."""
    sample_count, side, _ = bitmaps.shape
    stride = side + 3
    padded = np.zeros((sample_count, stride, stride), np.float32)
    padded[:, 1:-2, 1:-2] = bitmaps
    pixels = padded.ravel()
    rows, columns = rows.clip(0, side + 1), columns.clip(0, side + 1)
    top, left = np.floor(rows), np.floor(columns)
    rows -= top
    columns -= left
    indices = (top * stride + left).astype(np.intp) + np.arange(sample_count)[:, None] * stride**2
    upper, upper_right, lower, lower_right = (pixels[offset:].take(indices) for offset in (0, 1, stride, stride + 1))
    upper += (upper_right - upper) * columns
    lower += (lower_right - lower) * columns
    upper += (lower - upper) * rows
    return np.asarray(upper)


def _change_stroke_weight(bitmaps: Array, amounts: Array) -> Array:
    """Blend each bitmap toward its dilation for a positive amount, or toward its erosion for a negative one."""
    signed = bitmaps * np.sign(amounts).astype(np.float32)[:, None, None]  # erosion is dilation of the negation
    dilated = signed.copy()
    for target, source in ((dilated, signed), (dilated.swapaxes(1, 2), signed.swapaxes(1, 2))):
        np.maximum(target[:, 1:], source[:, :-1], out=target[:, 1:])
        np.maximum(target[:, :-1], source[:, 1:], out=target[:, :-1])
    blend = np.where(amounts > 0, amounts, EROSION_SCALE * amounts).astype(np.float32)[:, None, None]
    result: Array = (bitmaps + (dilated - signed) * blend).clip(0, 1)
    result /= np.maximum(result.reshape(len(result), -1).max(axis=1), MIN_PEAK)[:, None, None]
    return result
