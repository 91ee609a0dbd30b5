"""The hyperparameters that define a network's structure, and the function that builds it."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.nn.activations import Activation, ReLU, Sigmoid, Step
from glyphtron.core.nn.convolution import ChunkedConvolution, Convolution, Size2D
from glyphtron.core.nn.counting import CountingPerceptron
from glyphtron.core.nn.layers import Dense, Flatten, FlattenColumns, Layer, Residual, Sequential
from glyphtron.core.nn.normalization import BatchNorm
from glyphtron.core.nn.resampling import PixelShuffle, Upsample
from glyphtron.core.settings import Positive, Settings

MAX_WEIGHTS = 50_000_000
CONTEXT_KERNEL = (1, 3)
SPATIAL_KERNEL = (3, 3)

type UnitCount = Annotated[int, Meta(ge=1, le=100_000)]
type PixelCount = Annotated[int, Meta(ge=1, le=32)]


class ConvolutionShape(Settings, frozen=True):
    channels: UnitCount
    kernel: tuple[PixelCount, PixelCount] = (3, 3)  # rows, columns
    stride: tuple[PixelCount, PixelCount] = (1, 1)
    residual_blocks: Annotated[int, Meta(ge=0, le=32)] = 0  # the number of residual 3x3 convolutions that follow


class Architecture(Settings, frozen=True):
    """In order: convolutions, hidden dense layers, context layers, and a dense layer with one output per label.

    A detection model is a U-Net (Ronneberger et al., 2015). Each of `convolutions` starts one of its levels, and the
    context layers are 3x3 convolutions on the last level.
    """

    counting: bool = False  # use the counting perceptron, and ignore the other fields
    convolutions: tuple[ConvolutionShape, ...] = ()
    hidden: tuple[UnitCount, ...] = ()
    context: tuple[PixelCount, ...] = ()  # the dilations of residual 1D convolutions along a text line
    pixel_shuffle: Annotated[int, Meta(ge=1, le=8)] = 1  # a U-Net's output resolution, relative to its first level
    activation: Literal["relu", "sigmoid", "step"] = "relu"  # sigmoid and step also apply to the output layer
    steepness: Positive = 1.0  # of the sigmoid
    batch_norm: bool = False
    initial: tuple[float, float] | None = None  # the range of initial weights and biases; by default scaled by fan-in

    def __post_init__(self) -> None:
        if self.activation == "step" and (self.hidden or self.convolutions):
            raise ValueError("the step activation cannot train hidden layers; set hidden to none")
        if self.initial and not -1e6 <= self.initial[0] <= self.initial[1] <= 1e6:
            raise ValueError("the initial range must satisfy -1e6 <= low <= high <= 1e6")

    @property
    def total_stride(self) -> Size2D:
        """The sides of a U-Net's input must be multiples of this."""
        strides = [shape.stride for shape in self.convolutions]
        return math.prod(rows for rows, _ in strides), math.prod(columns for _, columns in strides)


def build_network(
    architecture: Architecture,
    input_shape: tuple[int | None, int | None, int],
    output_count: int,
    rng: np.random.Generator | None,
) -> Layer:
    """Build a network for an `input_shape` of (height, width, channels). Without `rng`, the weights are zero.

    The output is (batch, output_count). If width is None, the network accepts text lines of any width, and the
    output is (batch, 1, frames, output_count). If height is None too, it is (batch, rows, columns, output_count).
    """
    height, width, channels = input_shape
    factory = LayerFactory(architecture, rng)
    if height is None:
        return _build_unet(factory, channels, output_count)
    if architecture.counting:
        pixel_count = height * (width or 1)
        factory.reserve_weights(pixel_count * output_count)
        return CountingPerceptron(pixel_count, output_count)

    layers: list[Layer] = []
    for shape in architecture.convolutions:
        weights, bias = factory.initialize_weights(math.prod(shape.kernel) * channels, shape.channels)
        layers += factory.build_block(Convolution(weights, bias, shape.kernel, shape.stride))
        layers += [factory.build_residual(shape.channels) for _ in range(shape.residual_blocks)]
        height, channels = math.ceil(height / shape.stride[0]), shape.channels
        if width is not None:
            width = math.ceil(width / shape.stride[1])

    layers.append(FlattenColumns() if width is None else Flatten())
    feature_count = height * (width or 1) * channels
    for unit_count in architecture.hidden:
        layers += factory.build_block(Dense(*factory.initialize_weights(feature_count, unit_count)))
        feature_count = unit_count

    if width is None:
        for dilation in architecture.context:
            weights, bias = factory.initialize_weights(math.prod(CONTEXT_KERNEL) * feature_count, feature_count)
            layers.append(Residual(factory.build_block(Convolution(weights, bias, CONTEXT_KERNEL, dilation=dilation))))

    layers.append(Dense(*factory.initialize_weights(feature_count, output_count, is_output_layer=True)))
    if architecture.activation != "relu":
        layers.append(factory.build_activation())
    return _join_layers(layers)


def _build_unet(factory: LayerFactory, input_channels: int, output_count: int) -> Layer:
    shapes, scale = factory.architecture.convolutions, factory.architecture.pixel_shuffle
    if not shapes:
        raise InputError("network", "has no convolutions, which a detection model requires")
    layers = _build_unet_levels(factory, shapes, input_channels)
    output = Dense(*factory.initialize_weights(shapes[0].channels, scale**2 * output_count, is_output_layer=True))
    return _join_layers([*layers, output, PixelShuffle(scale)])


def _build_unet_levels(factory: LayerFactory, shapes: Sequence[ConvolutionShape], input_channels: int) -> list[Layer]:
    """Return the first level of `shapes`. The coarser levels are a residual branch within it."""
    shape, *coarser_shapes = shapes
    layers = factory.build_convolution(input_channels, shape.channels, shape.kernel, shape.stride)
    layers += [factory.build_residual(shape.channels) for _ in range(shape.residual_blocks)]
    if not coarser_shapes:
        return layers + [factory.build_residual(shape.channels, dilation) for dilation in factory.architecture.context]
    branch = _build_unet_levels(factory, coarser_shapes, shape.channels)
    branch += factory.build_block(Dense(*factory.initialize_weights(coarser_shapes[0].channels, shape.channels)))
    layers.append(Residual([*branch, Upsample(coarser_shapes[0].stride)]))
    return layers + factory.build_convolution(shape.channels, shape.channels, SPATIAL_KERNEL)


def _join_layers(layers: list[Layer]) -> Sequential:
    first_trainable = next(layer for layer in layers if layer.get_parameters())
    if isinstance(first_trainable, Dense):
        first_trainable.needs_input_gradient = False
    return Sequential(layers)


class LayerFactory:
    """Initializes the layers of one network, and enforces MAX_WEIGHTS before it allocates them."""

    def __init__(self, architecture: Architecture, rng: np.random.Generator | None) -> None:
        self.architecture, self.rng = architecture, rng
        self.weight_count = 0

    def reserve_weights(self, weight_count: int) -> None:
        self.weight_count += weight_count
        if self.weight_count > MAX_WEIGHTS:
            raise InputError("network", f"has more than the limit of {MAX_WEIGHTS:,} weights")

    def initialize_weights(
        self, fan_in: int, fan_out: int, is_output_layer: bool = False
    ) -> tuple[Array, Array | None]:
        """Return float32 weights (fan_in, fan_out), and a bias (fan_out,) unless batch normalization follows."""
        self.reserve_weights(fan_in * fan_out)
        weights, bias = np.zeros((fan_in, fan_out), np.float32), np.zeros(fan_out, np.float32)
        if self.rng and self.architecture.initial:
            weights[...] = self.rng.uniform(*self.architecture.initial, weights.shape)
            bias[...] = self.rng.uniform(*self.architecture.initial, bias.shape)
        elif self.rng:
            # ReLU halves the variance of its input, which He initialization compensates (He et al., 2015).
            is_rectified = self.architecture.activation == "relu" and not is_output_layer
            bound = math.sqrt((6 if is_rectified else 1) / fan_in)
            weights[...] = self.rng.uniform(-bound, bound, weights.shape)
        if self.architecture.batch_norm and not is_output_layer:
            return weights, None  # subtracting the batch mean would cancel a bias
        return weights, bias

    def build_activation(self) -> Activation:
        match self.architecture.activation:
            case "relu":
                return ReLU()
            case "sigmoid":
                return Sigmoid(self.architecture.steepness)
            case "step":
                return Step()

    def build_block(self, layer: Dense) -> list[Layer]:
        """Return `layer`, batch normalization if it is enabled, and the activation."""
        if self.architecture.batch_norm:
            return [layer, BatchNorm(layer.weights.value.shape[1]), self.build_activation()]
        return [layer, self.build_activation()]

    def build_convolution(
        self, input_channels: int, output_channels: int, kernel: Size2D, stride: Size2D = (1, 1), dilation: int = 1
    ) -> list[Layer]:
        weights, bias = self.initialize_weights(math.prod(kernel) * input_channels, output_channels)
        return self.build_block(ChunkedConvolution(weights, bias, kernel, stride, dilation))

    def build_residual(self, channels: int, dilation: int = 1) -> Residual:
        return Residual(self.build_convolution(channels, channels, SPATIAL_KERNEL, dilation=dilation))
