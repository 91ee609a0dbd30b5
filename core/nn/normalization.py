"""Batch normalization (Ioffe and Szegedy, 2015), and folding it into the preceding layer for inference."""

import copy

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Dense, Layer, Parameter, Sequential

EPSILON = 1e-5
MOMENTUM = 0.9  # of the running statistics


class BatchNorm(Layer):
    """y = gamma (x - mean) / std + beta, per channel. Training uses batch statistics, and inference running ones."""

    def __init__(self, channels: int) -> None:
        self.gamma = Parameter(np.ones(channels, np.float32))
        self.beta = Parameter(np.zeros(channels, np.float32))
        self.running_mean = np.zeros(channels, np.float32)
        self.running_variance = np.ones(channels, np.float32)

    def forward(self, x: Array, training: bool = False) -> Array:
        if not training:
            scale, offset = self.compute_affine_transform()
            y: Array = x * scale + offset
            return y
        # NumPy is slow on a short last axis, so the computation uses the shape (rows, width * channels).
        self._width = x.shape[-2] if x.ndim > 2 else 1
        self._sample_count = x.size // x.shape[-1]  # per channel
        centered = x.reshape(-1, self._width * x.shape[-1])
        mean = self._sum_per_channel(centered) / self._sample_count
        centered -= self._tile_channels(mean)
        variance = self._sum_per_channel(centered, centered) / self._sample_count
        self.running_mean += (1 - MOMENTUM) * (mean - self.running_mean)
        self.running_variance += (1 - MOMENTUM) * (variance - self.running_variance)
        self._centered, self._std = centered, np.sqrt(variance + EPSILON)
        y = centered * self._tile_channels(self.gamma.value / self._std)
        y += self._tile_channels(self.beta.value)
        return y.reshape(x.shape)

    def backward(self, gradient: Array) -> Array:
        """With z = (x - mean) / std and n samples: dL/dx = gamma / std (dL/dy - z dL/dgamma / n - dL/dbeta / n)."""
        delta = gradient.reshape(self._centered.shape)
        self.beta.gradient = self._sum_per_channel(delta)
        self.gamma.gradient = self._sum_per_channel(delta, self._centered) / self._std
        self._centered *= self._tile_channels(self.gamma.gradient / self._std / self._sample_count)
        delta -= self._centered  # the contribution through the batch variance
        delta -= self._tile_channels(self.beta.gradient / self._sample_count)  # and through the batch mean
        delta *= self._tile_channels(self.gamma.value / self._std)
        return delta.reshape(gradient.shape)

    def compute_affine_transform(self) -> tuple[Array, Array]:
        """Return the per-channel scale and offset for which y = x * scale + offset in inference."""
        scale = self.gamma.value / np.sqrt(self.running_variance + EPSILON)
        return scale, self.beta.value - self.running_mean * scale

    def get_parameters(self) -> list[Parameter]:
        return [self.gamma, self.beta]

    def get_state(self) -> dict[str, Array]:
        return {
            "gamma": self.gamma.value,
            "beta": self.beta.value,
            "running_mean": self.running_mean,
            "running_variance": self.running_variance,
        }

    def _tile_channels(self, values: Array) -> Array:
        """Repeat (channels,) to (width * channels,)."""
        return np.tile(values, self._width)

    def _sum_per_channel(self, rows: Array, factors: Array | None = None) -> Array:
        """Reduce `rows`, or its elementwise product with `factors`, from (rows, width * channels) to (channels,)."""
        column_sums = np.ones(len(rows), rows.dtype) @ rows if factors is None else np.einsum("ij,ij->j", rows, factors)
        channel_sums: Array = column_sums.reshape(self._width, -1).sum(axis=0)
        return channel_sums


def fold_batch_norm(network: Layer) -> Layer:
    """Return an equivalent network for inference, with each BatchNorm merged into the Dense layer before it."""
    if not isinstance(network, Sequential):
        return network
    layers: list[Layer] = []
    for layer in network.layers:
        if isinstance(layer, BatchNorm) and isinstance(previous := layers[-1], Dense):
            scale, offset = layer.compute_affine_transform()
            layers[-1] = folded = copy.copy(previous)
            folded.weights = Parameter(previous.weights.value * scale)
            folded.bias = Parameter(offset + (previous.bias.value * scale if previous.bias else 0))
        else:
            layers.append(fold_batch_norm(layer))
    return type(network)(layers)
