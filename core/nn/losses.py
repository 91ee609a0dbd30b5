"""Loss functions. Each takes two (batch, labels) arrays, and returns the loss summed over the batch and a gradient."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.activations import softmax


def compute_squared_error(outputs: Array, targets: Array) -> tuple[float, Array]:
    """L = 1/2 sum((outputs - targets)^2), and dL/d(outputs) = outputs - targets."""
    residuals = outputs - targets
    return 0.5 * float(np.vdot(residuals, residuals)), residuals


def compute_cross_entropy(logits: Array, targets: Array) -> tuple[float, Array]:
    """L = -sum(targets log softmax(logits)), where each row of `targets` sums to 1.

    The gradient, (softmax(logits) - targets) / batch size, is that of the mean loss, so that the learning rate is
    independent of the batch size.
    """
    probabilities = softmax(logits)
    # Computed from the logits, because softmax clips small probabilities, which would bound a diverging loss.
    log_probabilities = logits - logits.max(axis=1, keepdims=True) + np.log(probabilities.max(axis=1, keepdims=True))
    return -float(np.vdot(targets, log_probabilities)), (probabilities - targets) / len(logits)
