"""Color spaces: sRGB for storage, linear RGB for mixing, and CIELAB for comparison."""

import numpy as np

from glyphtron.core.arrays import Array

_LEVELS = np.arange(256) / 255
_SRGB_TO_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
_RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_RGB_TO_NORMALIZED_XYZ = (_RGB_TO_XYZ / _RGB_TO_XYZ.sum(axis=1, keepdims=True)).T.astype(np.float32, order="C")
_COMPANDED_XYZ_TO_LAB = np.array([[0, 500, 0], [116, -500, 200], [0, 0, -200]], np.float32)
_LAB_EPSILON = np.float32((6 / 29) ** 3)


def to_linear(srgb: Array) -> Array:
    """Convert uint8 sRGB to float32 linear values from 0 to 1."""
    return _SRGB_TO_LINEAR.take(srgb)


def to_srgb(linear: Array) -> Array:
    """Convert linear values from 0 to 1 to uint8 sRGB."""
    return np.asarray(np.rint(np.interp(linear, _SRGB_TO_LINEAR, np.arange(256))).astype(np.uint8))


def to_lab(linear: Array) -> Array:
    """Convert (..., 3) linear RGB to CIELAB, with lightness from 0 to 100."""
    xyz = linear.reshape(-1, 3) @ _RGB_TO_NORMALIZED_XYZ
    # Compute the cube root, extended linearly by its tangent below _LAB_EPSILON.
    companded = np.exp(np.log(np.maximum(xyz, _LAB_EPSILON)) * np.float32(1 / 3))
    companded += np.minimum(xyz - _LAB_EPSILON, 0) * np.float32(841 / 108) - np.float32(4 / 29)
    lab: Array = companded @ _COMPANDED_XYZ_TO_LAB
    return lab.reshape(linear.shape)


def find_nearest_color(lab: Array, palette_lab: Array) -> Array:
    """For (..., 3) CIELAB colors, return the index of the nearest row of the (colors, 3) `palette_lab`."""
    indices: Array = ((palette_lab**2).sum(axis=1) - 2 * lab @ palette_lab.T).argmin(axis=-1)
    return indices
