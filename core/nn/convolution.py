"""2D convolution by im2col: a dense layer applied to every patch of the image."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import as_strided

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Dense

CHUNK_BYTES = 1_000_000  # about the size of an L2 cache
MIN_CHUNK_PIXELS = 256  # BLAS repacks the weights for each product

type Size2D = tuple[int, int]  # rows, columns


class Convolution(Dense):
    """Input and output are (batch, height, width, channels). With zero padding, each side is ceil(side / stride).

    `weights` is (kernel rows * kernel columns * input channels, output channels).
    """

    def __init__(
        self, weights: Array, bias: Array | None, kernel: Size2D, stride: Size2D = (1, 1), dilation: int = 1
    ) -> None:
        super().__init__(weights, bias)
        self.kernel, self.stride, self.dilation = kernel, stride, dilation

    def forward(self, x: Array, training: bool = False) -> Array:
        self._input_shape = x.shape
        patches = self._extract_patches(x)
        patch_size = len(self.weights.value)
        if x.shape[-1] == 1:  # copying whole pixel rows is several times faster than copying patch by patch
            transposed = np.ascontiguousarray(patches.transpose(3, 4, 5, 0, 1, 2))
            patch_matrix = transposed.reshape(patch_size, -1).T
        else:
            patch_matrix = patches.reshape(-1, patch_size)
        return super().forward(patch_matrix, training).reshape(*patches.shape[:3], -1)

    def backward(self, gradient: Array) -> Array:
        patch_gradients = super().backward(gradient)
        if not self.needs_input_gradient:
            return patch_gradients
        interior, patches = self._allocate_padded(self._input_shape, gradient.dtype)
        patch_gradients = patch_gradients.reshape(patches.shape)
        # col2im. Patches overlap in memory, so the gradients are accumulated one kernel position at a time.
        for row, column in np.ndindex(self.kernel):
            patches[:, :, :, row, column] += patch_gradients[:, :, :, row, column]
        return np.ascontiguousarray(interior)

    def _extract_patches(self, x: Array) -> Array:
        interior, patches = self._allocate_padded(x.shape, x.dtype)
        interior[...] = x
        return patches

    def _allocate_padded(self, shape: tuple[int, ...], dtype: np.dtype) -> tuple[Array, Array]:
        """Allocate zeros for an input of `shape` with its padding, and return two views of them.

        The first has `shape`. The second is (batch, rows, columns, kernel rows, kernel columns, channels).
        """
        batch_size, height, width, channels = shape
        row_padding, column_padding = ((side - 1) * self.dilation for side in self.kernel)
        padded = np.zeros((batch_size, height + row_padding, width + column_padding, channels), dtype)
        top, left = row_padding // 2, column_padding // 2

        row_stride, column_stride = self.stride
        sample_bytes, row_bytes, column_bytes, channel_bytes = padded.strides
        output_size = math.ceil(height / row_stride), math.ceil(width / column_stride)
        output_strides = row_bytes * row_stride, column_bytes * column_stride
        kernel_strides = row_bytes * self.dilation, column_bytes * self.dilation
        patches = as_strided(
            padded,
            shape=(batch_size, *output_size, *self.kernel, channels),
            strides=(sample_bytes, *output_strides, *kernel_strides, channel_bytes),
        )
        return padded[:, top : top + height, left : left + width], patches


class ChunkedConvolution(Convolution):
    """The same function for large feature maps, whose patch matrix would not fit in the cache.

    Patches are copied and multiplied one chunk at a time, and are not kept for the backward pass.
    """

    def forward(self, x: Array, training: bool = False) -> Array:
        if training and not self._is_symmetric():
            return super().forward(x, training)
        if training:
            self._inputs = x
        patches, weights = self._extract_patches(x), self.weights.value
        y = np.empty((*patches.shape[:3], weights.shape[1]), np.result_type(x, weights))
        for pixels, patch_matrix in _iter_patch_chunks(patches):
            np.matmul(patch_matrix, weights, out=y.reshape(-1, y.shape[-1])[pixels])
        if self.bias:
            rows = y.reshape(-1, y[0, 0].size)  # NumPy is slow on a short last axis
            rows += np.tile(self.bias.value, y.shape[2])
        return y

    def backward(self, gradient: Array) -> Array:
        """dL/dx is the convolution of dL/dy with the flipped kernel, so one im2col of dL/dy yields both gradients."""
        if not self._is_symmetric():
            return super().backward(gradient)
        input_channels, output_channels = self._inputs.shape[-1], gradient.shape[-1]
        inputs = self._inputs.reshape(-1, input_channels)
        flipped = _flip_kernel(self.weights.value, input_channels)
        flipped_gradient, input_gradient = np.zeros_like(flipped), np.empty_like(inputs)
        for pixels, patch_matrix in _iter_patch_chunks(self._extract_patches(gradient)):
            np.matmul(patch_matrix, flipped, out=input_gradient[pixels])
            flipped_gradient += patch_matrix.T @ inputs[pixels]
        self.weights.gradient = _flip_kernel(flipped_gradient, output_channels)
        if self.bias:
            self.bias.gradient = gradient.sum(axis=(0, 1, 2))
        return input_gradient.reshape(self._inputs.shape)

    def _is_symmetric(self) -> bool:
        """Whether each patch is centered on its pixel, and each pixel has a patch."""
        return self.stride == (1, 1) and all(side % 2 for side in self.kernel)


def _iter_patch_chunks(patches: Array) -> Iterator[tuple[slice, Array]]:
    """Yield consecutive ranges of output pixels with their patch matrices. Each is whole images, or rows of one."""
    batch_size, height, width = patches.shape[:3]
    row_count = max(CHUNK_BYTES // patches[0, 0].nbytes, math.ceil(MIN_CHUNK_PIXELS / width))
    image_count, start = max(row_count // height, 1), 0
    for image, row in product(range(0, batch_size, image_count), range(0, height, row_count)):
        patch_matrix = patches[image : image + image_count, row : row + row_count].reshape(-1, patches[0, 0, 0].size)
        yield slice(start, start + len(patch_matrix)), patch_matrix
        start += len(patch_matrix)


def _flip_kernel(weights: Array, input_channels: int) -> Array:
    """Rotate the kernel by 180 degrees, and exchange its input and output channels."""
    positions = weights.reshape(-1, input_channels, weights.shape[1])
    return np.ascontiguousarray(positions[::-1].swapaxes(1, 2)).reshape(-1, input_channels)
