"""Optimizers: rules that convert gradients to parameter updates."""

from collections.abc import Callable, Iterable

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Parameter

NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_ITERATIONS = 4

type MapFunction = Callable[[Callable[[int], None], range], Iterable[None]]


class Optimizer:
    """Weight decay is decoupled from the gradient, and applies only to matrices."""

    def __init__(self, parameters: list[Parameter], momentum: float = 0.0, weight_decay: float = 0.0) -> None:
        self.parameters, self.momentum, self.weight_decay = parameters, momentum, weight_decay
        self.velocities = [np.zeros_like(parameter.value) for parameter in parameters]
        self.step_count = np.zeros((), np.int64)  # an array, so that a checkpoint can be loaded into it in place

    def step(self, learning_rate: float, map_function: MapFunction = map) -> None:
        """Update all parameters. This overwrites their gradients, which serve as scratch buffers.

        The updates are independent of each other, so `map_function` may be that of a thread pool.
        """

        def update_parameter(index: int) -> None:
            parameter = self.parameters[index]
            if self.weight_decay and parameter.value.ndim > 1:
                parameter.value *= 1 - learning_rate * self.weight_decay
            parameter.value -= self.compute_update(index, parameter.gradient, learning_rate)

        self.step_count += 1
        list(map_function(update_parameter, range(len(self.parameters))))

    def compute_update(self, index: int, gradient: Array, learning_rate: float) -> Array:
        """Return the array to subtract from `parameters[index]`."""
        raise NotImplementedError

    def get_state(self) -> dict[str, Array]:
        """Return the tensors that a checkpoint must store, without copying them."""
        velocities = {f"velocity.{index}": tensor for index, tensor in enumerate(self.velocities)}
        return {"steps": self.step_count} | velocities

    def _update_velocity(self, index: int, gradient: Array) -> Array:
        """velocity = momentum * velocity + gradient."""
        velocity = self.velocities[index]
        velocity *= self.momentum
        velocity += gradient
        return velocity


class GradientDescent(Optimizer):
    """Stochastic gradient descent with momentum: w -= learning_rate * velocity."""

    def compute_update(self, index: int, gradient: Array, learning_rate: float) -> Array:
        velocity = self._update_velocity(index, gradient) if self.momentum else gradient
        np.multiply(velocity, learning_rate, out=gradient)
        return gradient


class AdamW(Optimizer):
    """w -= learning_rate * m / (sqrt(v) + epsilon) (Loshchilov and Hutter, 2019).

    m and v are exponential moving averages of the gradient and its square, with decay rates `momentum` and BETA2.
    """

    BETA2 = 0.99
    EPSILON = 1e-8

    def __init__(self, parameters: list[Parameter], momentum: float = 0.9, weight_decay: float = 0.0) -> None:
        super().__init__(parameters, momentum, weight_decay)
        self.second_moments = [np.zeros_like(parameter.value) for parameter in parameters]

    def compute_update(self, index: int, gradient: Array, learning_rate: float) -> Array:
        first_moment, second_moment = self._update_velocity(index, gradient), self.second_moments[index]
        second_moment *= self.BETA2
        second_moment += np.square(gradient, out=gradient)
        # The moments are stored as unnormalized sums. The corrections are scalars, which saves passes over the arrays.
        first_correction = self._compute_bias_correction(self.momentum)
        root_correction = self._compute_bias_correction(self.BETA2) ** 0.5
        denominator = np.sqrt(second_moment, out=gradient)
        denominator += self.EPSILON / root_correction
        update: Array = np.divide(first_moment, denominator, out=gradient)
        update *= learning_rate * first_correction / root_correction
        return update

    def get_state(self) -> dict[str, Array]:
        second_moments = {f"second_moment.{index}": tensor for index, tensor in enumerate(self.second_moments)}
        return super().get_state() | second_moments

    def _compute_bias_correction(self, beta: float) -> float:
        """Return 1 / (1 + beta + beta^2 + ...), which converts a decayed sum to an unbiased moving average."""
        return (1 - beta) / (1 - beta ** int(self.step_count))


class Muon(AdamW):
    """Updates hidden weight matrices by their orthogonalized Nesterov momentum (Jordan et al., 2024).

    All singular directions of a matrix then have the same step size. Vectors and the output layer use AdamW.
    """

    def __init__(self, parameters: list[Parameter], momentum: float = 0.9, weight_decay: float = 0.0) -> None:
        super().__init__(parameters, momentum, weight_decay)
        matrix_indices = [index for index, parameter in enumerate(parameters) if parameter.value.ndim > 1]
        self._hidden_matrix_indices = matrix_indices[:-1]

    def compute_update(self, index: int, gradient: Array, learning_rate: float) -> Array:
        if index not in self._hidden_matrix_indices:
            return super().compute_update(index, gradient, learning_rate)
        gradient += self.momentum * self._update_velocity(index, gradient)
        # The factor matches the root mean square of AdamW's update, so that both can use one learning rate.
        update: Array = orthogonalize_matrix(gradient) * (learning_rate * 0.2 * max(gradient.shape) ** 0.5)
        return update


def orthogonalize_matrix(matrix: Array) -> Array:
    """Map all singular values of `matrix` to approximately 1 by Newton-Schulz iteration."""
    if matrix.shape[0] < matrix.shape[1]:  # the transpose has the smaller Gram matrix
        return orthogonalize_matrix(matrix.T).T
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    x: Array = matrix / (float(np.linalg.norm(matrix)) + 1e-12)
    for _ in range(NEWTON_SCHULZ_ITERATIONS):  # x = x (a I + b G + c G^2), where G = x^T x
        gram = x.T @ x
        polynomial = c * (gram @ gram) + b * gram
        polynomial.flat[:: len(gram) + 1] += a
        x = x @ polynomial
    return x


OPTIMIZERS: frozendict[str, type[Optimizer]] = frozendict(sgd=GradientDescent, adamw=AdamW, muon=Muon)
