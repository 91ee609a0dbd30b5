"""Layers that increase the resolution of (batch, height, width, channels) feature maps."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.convolution import Size2D
from glyphtron.core.nn.layers import Layer


class Upsample(Layer):
    """Nearest-neighbor upsampling: each pixel becomes a block of `scale` rows and columns."""

    def __init__(self, scale: Size2D) -> None:
        self.scale = scale

    def forward(self, x: Array, training: bool = False) -> Array:
        return x.repeat(self.scale[1], axis=2).repeat(self.scale[0], axis=1)

    def backward(self, gradient: Array) -> Array:
        """A pixel's gradient is the sum over its block."""
        batch_size, height, width, channels = gradient.shape
        rows, columns = self.scale
        blocks = gradient.reshape(batch_size, height // rows, rows, width // columns, columns, channels)
        return np.asarray(blocks.sum(axis=2).sum(axis=3))  # faster than one sum over both axes


class PixelShuffle(Layer):
    """Rearranges each pixel's scale * scale * channels values into a square block of pixels (Shi et al., 2016)."""

    def __init__(self, scale: int) -> None:
        self.scale = scale

    def forward(self, x: Array, training: bool = False) -> Array:
        batch_size, height, width, _ = x.shape
        block_rows = x.reshape(batch_size, height, width, self.scale, -1).swapaxes(2, 3)
        return block_rows.reshape(batch_size, height * self.scale, width * self.scale, -1)

    def backward(self, gradient: Array) -> Array:
        batch_size, height, width = len(gradient), gradient.shape[1] // self.scale, gradient.shape[2] // self.scale
        block_rows = gradient.reshape(batch_size, height, self.scale, width, -1).swapaxes(2, 3)
        return block_rows.reshape(batch_size, height, width, -1)
