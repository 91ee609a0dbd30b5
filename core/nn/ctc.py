"""Connectionist temporal classification (Graves et al., 2006): training on text lines without character positions.

The network emits a label or the blank at each frame. A path, one label per frame, collapses to a text when repeats
are merged and blanks removed. The loss is the negative log of the total probability of all paths that collapse to the
target. The forward-backward algorithm computes it over states: the target's labels, with a blank around each.
"""

from collections.abc import Sequence

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.activations import softmax

BLANK = 0


def compute_ctc_loss(logits: Array, targets: Sequence[Array]) -> tuple[float, Array]:
    """Return the loss summed over the batch, and the gradient of its mean with respect to `logits`.

    `logits` is (batch, frames, labels), and `targets` has the label indices of each line. A line with too few frames
    for its target contributes neither loss nor gradient.
    """
    batch_size = len(targets)
    line_indices = np.arange(batch_size)[:, None]
    final_states = np.array([[2 * len(target)] for target in targets])
    states = np.full((batch_size, final_states.max() + 3), BLANK)
    for line_index, target in enumerate(targets):
        states[line_index, 1 : 2 * len(target) : 2] = target
    state_indices = np.arange(states.shape[1])

    probabilities = softmax(logits)
    # Emissions, alpha, beta and posteriors are (frames, batch, states).
    emissions = probabilities[line_indices, :, states].transpose(2, 0, 1).astype(np.float64, order="C")
    emissions *= state_indices <= final_states  # masks the padding of shorter targets

    # A path starts at the first blank or label, and ends at the last label or blank.
    is_initial = np.broadcast_to(state_indices < 2, states.shape)
    is_final = (state_indices == final_states) | (state_indices == final_states - 1)
    alpha, log_scales = _compute_forward_variables(emissions, states, is_initial)
    # The backward recursion is the forward one with frames and states reversed.
    reversed_beta, _ = _compute_forward_variables(emissions[::-1, :, ::-1], states[:, ::-1], is_final[:, ::-1])
    posteriors = alpha * emissions * reversed_beta[::-1, :, ::-1]
    totals = posteriors.sum(axis=2, keepdims=True)
    is_feasible = totals.min(axis=0)[:, 0] > 0
    posteriors /= np.maximum(totals, np.finfo(np.float64).tiny)
    posteriors[posteriors < 1e-20] = 0  # these would be subnormal in float32, which is very slow

    # As for cross-entropy, the gradient is the predicted minus the expected distribution of each frame.
    state_labels = np.zeros((*states.shape, logits.shape[2]), logits.dtype)
    state_labels[line_indices, state_indices, states] = 1
    gradient = probabilities - posteriors.astype(logits.dtype).transpose(1, 0, 2) @ state_labels
    gradient *= (is_feasible / batch_size).astype(logits.dtype)[:, None, None]
    log_likelihoods = log_scales[is_feasible] + np.log(totals[-1, is_feasible, 0])
    return -float(log_likelihoods.sum()), gradient


def _compute_forward_variables(emissions: Array, states: Array, is_initial: Array) -> tuple[Array, Array]:
    """Return alpha, (frames, batch, states): the probability of entering each state, before that frame's emission.

    Each frame is rescaled to prevent underflow. The second result is the log of each line's cumulative scale.
    """
    can_skip_blank = (states[:, 2:] != states[:, :-2]).astype(np.float64)  # only between different labels
    alpha = np.empty(emissions.shape)
    alpha[0] = is_initial
    scales = np.ones((len(emissions), len(states), 1))
    for frame in range(1, len(emissions)):
        previous = alpha[frame - 1] * emissions[frame - 1]
        scales[frame] = previous.sum(axis=1, keepdims=True) + 1e-300
        previous /= scales[frame]
        current = alpha[frame]
        current[...] = previous  # self-transition
        current[:, 1:] += previous[:, :-1]  # transition to the next state
        current[:, 2:] += previous[:, :-2] * can_skip_blank
    return alpha, np.log(scales).sum(axis=0)[:, 0]


def decode_best_path(scores: Array) -> tuple[Array, Array, Array]:
    """Decode (frames, labels) greedily. Return the labels, their start frames and their exclusive end frames."""
    path = scores.argmax(axis=1)
    (boundaries,) = np.concatenate([[True], path[1:] != path[:-1], [True]]).nonzero()
    starts, ends = boundaries[:-1], boundaries[1:]
    is_label = path[starts] != BLANK
    return path[starts[is_label]], starts[is_label], ends[is_label]


def compute_single_label_probabilities(probabilities: Array, blank_labels: list[int]) -> tuple[Array, Array]:
    """Return the probability of each one-label text, (batch, labels), and of the empty text, (batch,).

    `probabilities` is (batch, frames, labels), and all `blank_labels` count as the blank. This is the forward
    algorithm for all one-label targets at once, with three states: leading blank, label and trailing blank.
    """
    batch_size, _, label_count = probabilities.shape
    leading = np.ones((batch_size, 1))
    label = trailing = np.zeros((batch_size, label_count))
    for frame in probabilities.swapaxes(0, 1):
        blank = frame[:, blank_labels].sum(axis=1, keepdims=True)
        leading, label, trailing = leading * blank, (leading + label) * frame, (label + trailing) * blank
    label_probabilities = label + trailing
    label_probabilities[:, blank_labels] = 0
    return label_probabilities, leading[:, 0]
