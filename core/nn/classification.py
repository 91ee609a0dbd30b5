"""Inference with a glyph model: calibrated confidences, shift tolerance and rejection."""

from itertools import product
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.glyph_preprocessing import to_network_input
from glyphtron.core.nn.calibration import compute_confidences, compute_perimeter
from glyphtron.core.nn.header import Calibration
from glyphtron.core.nn.layers import Layer
from glyphtron.core.nn.model import Model

CHUNK_PIXELS = 100_000  # bounds the memory of the activations


class Classification(NamedTuple):
    confidences: Array  # (samples, labels), from 0 to 1
    is_accepted: Array  # (samples,)


def compute_outputs(network: Layer, bitmaps: Array) -> Array:
    """Return (samples, labels) outputs for (samples, height, width) uint8 bitmaps."""
    chunk_size = max(CHUNK_PIXELS // bitmaps[0].size, 1)
    chunks = (bitmaps[start : start + chunk_size] for start in range(0, len(bitmaps), chunk_size))
    return np.concatenate([network.forward(to_network_input(chunk)) for chunk in chunks])


def classify_glyphs(model: Model, bitmaps: Array, calibration: Calibration | None = None) -> Classification:
    """`calibration` defaults to the model's. A threshold of 0 disables all rejection."""
    calibration = calibration or model.header.calibration
    max_shift, size = calibration.shifts, bitmaps.shape[1]
    padded = np.pad(bitmaps, ((0, 0), (max_shift, max_shift), (max_shift, max_shift)))
    confidences = np.zeros((len(bitmaps), len(model.labels)))
    for top, left in product(range(2 * max_shift + 1), repeat=2):
        outputs = compute_outputs(model.inference, padded[:, top : top + size, left : left + size])
        shifted_confidences = compute_confidences(outputs, model.header.architecture, calibration.temperature)
        np.maximum(confidences, shifted_confidences, out=confidences)
    is_accepted = confidences.max(axis=1) >= calibration.threshold
    if calibration.threshold:
        perimeters = compute_perimeter(bitmaps)
        is_accepted &= (perimeters > 0) & (perimeters <= (calibration.intricacy or np.inf))
    return Classification(confidences, is_accepted)
