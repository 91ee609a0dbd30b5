"""Inference with a detection model, and the loss on its maps.

The channels of a map are the logit of the text band, the log cap height, and the two components of the direction.
"""

import math

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.activations import Sigmoid
from glyphtron.core.nn.model import Model

CROSS_ENTROPY_WEIGHT = 3
DIRECTION_WEIGHT = 0.5


def predict_maps(model: Model, pixels: Array) -> Array:
    """Return the (map height, map width, maps) output for one (height, width, channels) input of any size."""
    height, width, _ = pixels.shape
    row_multiple, column_multiple = model.header.architecture.total_stride
    padded = np.pad(pixels, ((0, -height % row_multiple), (0, -width % column_multiple), (0, 0)), "edge")
    maps: Array = model.inference.forward(padded[None])[0]
    stride = len(padded) / len(maps)
    return maps[: math.ceil(height / stride), : math.ceil(width / stride)]


def compute_detection_loss(outputs: Array, targets: Array) -> tuple[float, Array]:
    """Return the batch's loss times its size, and the gradient of the loss. Both arrays are (batch, height, width, 4).

    The band has a cross-entropy and a Dice loss (Milletari et al., 2016), which does not depend on how rare text is.
    Inside the band, the log cap height has an L1 loss and the direction a squared error.
    """
    logits, band = outputs[..., 0].copy(), targets[..., 0].copy()  # contiguous copies are faster to compute with
    probabilities = Sigmoid().forward(logits)
    softplus = logits.clip(0) + np.log1p(np.exp(-np.abs(logits).clip(0, 50)))
    cross_entropy = float(np.mean(softplus - band * logits))
    band_area = float(band.sum()) + 1
    total_area = float(probabilities.sum()) + band_area
    dice = 2 * float(np.vdot(probabilities, band)) / total_area

    gradient = np.zeros_like(outputs)
    dice_gradient = (2 * band - dice) / total_area * probabilities * (1 - probabilities)
    gradient[..., 0] = CROSS_ENTROPY_WEIGHT / band.size * (probabilities - band) - dice_gradient

    inside = band.nonzero()
    residuals = outputs[inside] - targets[inside]
    height_errors, direction_errors = residuals[:, 1], residuals[:, 2:]
    regression = float(np.abs(height_errors).sum() + DIRECTION_WEIGHT * np.square(direction_errors).sum()) / band_area
    gradient[..., 1][inside] = np.sign(height_errors) / band_area
    gradient[..., 2:][inside] = 2 * DIRECTION_WEIGHT / band_area * direction_errors
    return (CROSS_ENTROPY_WEIGHT * cross_entropy + 1 - dice + regression) * len(outputs), gradient
