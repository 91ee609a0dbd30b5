"""Activation functions, each with its derivative."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Layer

MIN_LOGIT = -50  # relative to the maximum; lower ones produce subnormal floats, which are very slow


class Activation(Layer):
    """An elementwise function without parameters."""

    output: Array  # cached by the last forward pass in training mode

    def compute_saturation(self) -> float:
        """Return the fraction of activations whose gradient vanished in the last training batch."""
        return 0.0


class Sigmoid(Activation):
    """f(x) = 1 / (1 + exp(-a x)) with steepness a, and f'(x) = a f (1 - f)."""

    def __init__(self, steepness: float = 1.0) -> None:
        self.steepness = steepness

    def forward(self, x: Array, training: bool = False) -> Array:
        y: Array = 0.5 + 0.5 * np.tanh(0.5 * self.steepness * x)  # an equivalent form that cannot overflow
        if training:
            self.output = y
        return y

    def backward(self, gradient: Array) -> Array:
        gradient *= self.steepness * self.output * (1 - self.output)
        return gradient

    def compute_saturation(self) -> float:
        return float(np.mean(np.abs(self.output - 0.5) > 0.49))


class Step(Activation):
    """The Heaviside step function: f(x) = 1 if x >= 0, else 0.

    Its derivative is zero almost everywhere, so `backward` is a straight-through estimator. Gradient descent on the
    squared error then equals the perceptron rule: w += learning_rate * (target - output) * input.
    """

    def forward(self, x: Array, training: bool = False) -> Array:
        return (x >= 0).astype(x.dtype)

    def backward(self, gradient: Array) -> Array:
        return gradient


class ReLU(Activation):
    """f(x) = max(x, 0), and f'(x) = 1 if x > 0, else 0."""

    def forward(self, x: Array, training: bool = False) -> Array:
        x.clip(0, np.inf, out=x)  # four times as fast as np.maximum with a scalar
        if training:
            self.output = x
        return x

    def backward(self, gradient: Array) -> Array:
        gradient *= self.output > 0
        return gradient

    def compute_saturation(self) -> float:
        """Return the fraction of dead units: those whose output was zero for every sample."""
        channel_maxima = self.output.reshape(-1, self.output.shape[-1]).max(axis=0)
        return float(np.mean(channel_maxima <= 0))


def softmax(logits: Array) -> Array:
    """Convert logits to probabilities along the last axis: p = exp(logits) / sum(exp(logits))."""
    probabilities: Array = logits - logits.max(axis=-1, keepdims=True)  # prevents overflow, and cancels out
    probabilities.clip(MIN_LOGIT, 0, out=probabilities)
    np.exp(probabilities, out=probabilities)
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    return probabilities
