"""The layer interface, the dense layer, reshaping layers and containers. Channels are always the last axis."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from glyphtron.core.arrays import Array


class Parameter:
    """A trainable tensor, and the gradient of the loss with respect to it after a backward pass."""

    def __init__(self, value: Array) -> None:
        self.value = value
        # Unlike np.zeros_like, np.zeros commits no memory until the first write, so inference does not pay for it.
        self.gradient: Array = np.zeros(value.shape, value.dtype)


class Layer:
    """A differentiable function. `forward` and `backward` may modify their argument in place."""

    def forward(self, x: Array, training: bool = False) -> Array:
        """Return the output. With `training`, cache the values that `backward` needs."""
        raise NotImplementedError

    def backward(self, gradient: Array) -> Array:
        """Apply the chain rule to dL/d(output): set the gradients of the parameters, and return dL/d(input)."""
        raise NotImplementedError

    def get_parameters(self) -> list[Parameter]:
        return []

    def get_state(self) -> dict[str, Array]:
        """Return all learned tensors by name, without copying them. The names are part of the model format."""
        return {}

    def iter_leaves(self) -> Iterator[Layer]:
        """Yield the layers that contain no others, in forward order."""
        yield self


class Dense(Layer):
    """A fully connected layer: y = x W + b, from (..., inputs) to (..., outputs)."""

    def __init__(self, weights: Array, bias: Array | None) -> None:
        self.weights = Parameter(weights)
        self.bias = None if bias is None else Parameter(bias)
        self.needs_input_gradient = True  # false for the first trainable layer, where backpropagation stops

    def forward(self, x: Array, training: bool = False) -> Array:
        inputs = x.reshape(-1, x.shape[-1])
        if training:
            self._inputs = inputs
        y: Array = inputs @ self.weights.value
        if self.bias:
            y += self.bias.value
        return y.reshape(*x.shape[:-1], -1)

    def backward(self, gradient: Array) -> Array:
        """With delta = dL/dy: dL/dW = x^T delta, dL/db = the column sums of delta, and dL/dx = delta W^T."""
        delta = gradient.reshape(-1, gradient.shape[-1])
        np.dot(self._inputs.T, delta, out=self.weights.gradient)
        if self.bias:
            self.bias.gradient = np.ones(len(delta), delta.dtype) @ delta  # BLAS is faster than sum(axis=0)
        if not self.needs_input_gradient:
            return gradient
        input_gradient: Array = delta @ self.weights.value.T
        return input_gradient.reshape(*gradient.shape[:-1], -1)

    def get_parameters(self) -> list[Parameter]:
        return [self.weights, self.bias] if self.bias else [self.weights]

    def get_state(self) -> dict[str, Array]:
        state = {"weights": self.weights.value}
        if self.bias:
            state["bias"] = self.bias.value
        return state


class Flatten(Layer):
    """Reshapes (batch, ...) to (batch, features)."""

    def forward(self, x: Array, training: bool = False) -> Array:
        self._input_shape = x.shape
        return x.reshape(len(x), -1)

    def backward(self, gradient: Array) -> Array:
        return gradient.reshape(self._input_shape)


class FlattenColumns(Layer):
    """Converts (batch, height, width, channels) to a sequence of column vectors, (batch, 1, width, features)."""

    def forward(self, x: Array, training: bool = False) -> Array:
        batch_size, self._height, width, _ = x.shape
        return x.transpose(0, 2, 1, 3).reshape(batch_size, 1, width, -1)

    def backward(self, gradient: Array) -> Array:
        batch_size, _, width, _ = gradient.shape
        return np.ascontiguousarray(gradient.reshape(batch_size, width, self._height, -1).transpose(0, 2, 1, 3))


class Sequential(Layer):
    """The composition of `layers`. Backpropagation visits them in reverse order."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = list(layers)

    def forward(self, x: Array, training: bool = False) -> Array:
        for layer in self.layers:
            x = layer.forward(x, training)
        return x

    def backward(self, gradient: Array) -> Array:
        for layer in reversed(self.layers):
            gradient = layer.backward(gradient)
            if isinstance(layer, Dense) and not layer.needs_input_gradient:
                break
        return gradient

    def get_parameters(self) -> list[Parameter]:
        return [parameter for layer in self.layers for parameter in layer.get_parameters()]

    def get_state(self) -> dict[str, Array]:
        return {
            f"{index}.{name}": tensor
            for index, layer in enumerate(self.layers)
            for name, tensor in layer.get_state().items()
        }

    def iter_leaves(self) -> Iterator[Layer]:
        for layer in self.layers:
            yield from layer.iter_leaves()


class Residual(Sequential):
    """y = x + f(x). The skip connection passes the gradient on unchanged (He et al., 2016)."""

    def forward(self, x: Array, training: bool = False) -> Array:
        y: Array = x + super().forward(x, training)
        return y

    def backward(self, gradient: Array) -> Array:
        input_gradient = super().backward(gradient.copy())
        input_gradient += gradient
        return input_gradient


def load_state(layer: Layer, state: Mapping[str, Array]) -> None:
    """Copy `state` into `layer`. Raise ValueError unless its names and shapes match those of `layer.get_state()`."""
    destinations = layer.get_state()
    for name in sorted(destinations.keys() | state.keys()):
        expected_shape = destinations[name].shape if name in destinations else None
        actual_shape = state[name].shape if name in state else None
        if actual_shape != expected_shape:
            raise ValueError(f"tensor {name} has shape {actual_shape}; the architecture requires {expected_shape}")
        destinations[name][...] = state[name]
