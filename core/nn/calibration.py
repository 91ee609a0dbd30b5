"""Confidence calibration and the out-of-distribution test of glyph models."""

import copy

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.activations import Sigmoid, softmax
from glyphtron.core.nn.architecture import Architecture
from glyphtron.core.nn.header import Calibration, ModelHeader

TEMPERATURES = tuple(2 ** (step / 4) for step in range(-5, 9))
PERIMETER_QUANTILE = 0.998
PERIMETER_MARGIN = 1.1


def compute_confidences(outputs: Array, architecture: Architecture, temperature: float = 1.0) -> Array:
    """Map (samples, labels) network outputs to the range 0 to 1. A higher `temperature` flattens the result."""
    if architecture.counting or architecture.activation == "step":
        return outputs
    if architecture.activation == "relu":
        return softmax(outputs / temperature)
    probabilities = outputs.astype(np.float64).clip(1e-9, 1 - 1e-9)
    return Sigmoid(1 / temperature).forward(np.log(probabilities / (1 - probabilities)))


def compute_perimeter(bitmaps: Array) -> Array:
    """Return the ink perimeter of each bitmap, in bitmap sides. It is 0 for a blank and large for a scribble."""
    # Downscaling lowers the intensity of thin strokes, so ink saturates at half of the bitmap's maximum.
    saturation = np.maximum(bitmaps.max(axis=(1, 2)) // 2, 1)
    clipped = np.minimum(bitmaps, saturation[:, None, None]).astype(np.int16)
    total_variation = sum(np.abs(np.diff(clipped, axis=axis)).sum(axis=(1, 2)) for axis in (1, 2))
    return np.asarray(total_variation / saturation / bitmaps.shape[1])


def fit_calibration(header: ModelHeader, bitmaps: Array, outputs: Array, labels: Array) -> Calibration:
    """Fit the temperature and the perimeter limit to labeled bitmaps and the network's outputs for them."""
    return copy.replace(
        header.calibration,
        temperature=_fit_temperature(outputs, labels, header.architecture),
        intricacy=PERIMETER_MARGIN * float(np.quantile(compute_perimeter(bitmaps), PERIMETER_QUANTILE)),
    )


def _fit_temperature(outputs: Array, labels: Array, architecture: Architecture) -> float:
    """Return the temperature at which the top confidence best predicts whether the prediction is correct."""
    is_correct = outputs.argmax(axis=1) == labels
    # Targets are smoothed as in Platt scaling, so that a few correct samples do not imply certainty.
    targets = (is_correct * len(labels) + 1) / (len(labels) + 2)

    def compute_log_loss(temperature: float) -> float:
        confidences = compute_confidences(outputs, architecture, temperature).max(axis=1)
        confidences = confidences.astype(np.float64).clip(1e-6, 1 - 1e-6)
        return -float(np.mean(targets * np.log(confidences) + (1 - targets) * np.log(1 - confidences)))

    return min(TEMPERATURES, key=compute_log_loss)
