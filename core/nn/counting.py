"""The counting perceptron: a template matcher with one integer weight map per label, trained in a single pass."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Layer

TYPICAL_SCORE = 0.89  # the score of a sample whose correlation with its label's map is average
EPSILON = 1e-9


class CountingPerceptron(Layer):
    """Inputs are (batch, ...) with `pixel_count` values from 0 to 1 per sample, and are binarized at 0.5."""

    def __init__(self, pixel_count: int, label_count: int) -> None:
        self.maps = np.zeros((label_count, pixel_count), np.int32)
        self.counts = np.zeros(label_count, np.int32)  # training samples per label

    def add_samples(self, bitmaps: Array, labels: Array) -> None:
        """Add 1 to the map of each sample's label at its foreground pixels, and subtract 1 at the others."""
        pixels = _binarize_bitmaps(bitmaps)
        for label in np.unique(labels):
            samples = pixels[labels == label]
            self.maps[label] += 2 * samples.sum(axis=0, dtype=np.int32) - len(samples)
            self.counts[label] += len(samples)

    def compute_responses(self, bitmaps: Array) -> Array:
        """Return (batch, labels): the sum of each map over the foreground pixels of each bitmap."""
        responses: Array = _binarize_bitmaps(bitmaps).astype(np.float32) @ self.maps.T.astype(np.float32)
        return responses

    def forward(self, x: Array, training: bool = False) -> Array:
        """Return similarity scores, (batch, labels) from 0 to 1.

        Each response is normalized to the Pearson correlation between the input and the map, which depends neither
        on the foreground area nor on the sample count. An exponent then maps the mean correlation of the training
        samples to TYPICAL_SCORE, so that one threshold suits both print and handwriting.
        """
        pixel_count = self.maps.shape[1]
        input_mean = _binarize_bitmaps(x).mean(axis=1, keepdims=True)
        map_mean, map_std = self.maps.mean(axis=1), self.maps.std(axis=1)
        covariance = self.compute_responses(x) / pixel_count - input_mean * map_mean
        correlation = covariance / np.maximum(np.sqrt(input_mean * (1 - input_mean)) * map_std, EPSILON)
        # A label's mean correlation is the ratio of its map's standard deviation to that of identical samples.
        label_correlations = map_std / np.sqrt(np.maximum(self.counts.astype(float) ** 2 - map_mean**2, EPSILON))
        mean_correlation = np.clip(np.average(label_correlations, weights=self.counts + EPSILON), 0.3, 0.75)
        scores: Array = correlation.clip(0, 1) ** (np.log(TYPICAL_SCORE) / np.log(mean_correlation))
        return scores.astype(np.float32)

    def get_state(self) -> dict[str, Array]:
        return {"maps": self.maps, "counts": self.counts}


def _binarize_bitmaps(bitmaps: Array) -> Array:
    """Return a boolean (batch, pixels) foreground mask."""
    return bitmaps.reshape(len(bitmaps), -1) >= 0.5
