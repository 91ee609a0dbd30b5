"""Learning rules and optimizers, checked against manually computed values."""

import math

import numpy as np
import pytest

from glyphtron.core.nn.activations import Sigmoid, Step
from glyphtron.core.nn.architecture import Architecture, build_network
from glyphtron.core.nn.counting import CountingPerceptron
from glyphtron.core.nn.layers import Dense, Parameter, Sequential
from glyphtron.core.nn.losses import compute_squared_error
from glyphtron.core.nn.optimizers import AdamW, GradientDescent, orthogonalize_matrix


def train_batch(network, inputs, targets, learning_rate):
    loss, gradient = compute_squared_error(
        network.forward(np.array(inputs, float), training=True), np.array(targets, float)
    )
    network.backward(gradient)
    GradientDescent(network.get_parameters()).step(learning_rate)
    return loss


def test_counting_perceptron_accumulates_maps_and_computes_responses():
    perceptron = CountingPerceptron(4, 2)
    perceptron.add_samples(np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1]]), np.array([0, 0, 1]))
    assert perceptron.maps.tolist() == [[2, 0, -2, -2], [-1, -1, 1, 1]]
    assert perceptron.compute_responses(np.array([[1, 1, 0, 0], [1, 0, 1, 1]])).tolist() == [[2, -2], [-2, 1]]
    assert perceptron.forward(np.array([[0, 0, 1, 1], [0, 0, 0, 0]])).tolist() == [[0, 1], [0, 0]]


def test_sigmoid_applies_steepness_without_overflow():
    assert Sigmoid(2).forward(np.array([0.5, -1e9])).tolist() == pytest.approx([1 / (1 + math.exp(-1)), 0])


def test_backpropagation_step_matches_manual_computation():
    # Both pre-activations are 0 (1 - 1 and 2 * 0.5 - 1), so both units output 0.5, with f' = 0.25.
    # The output delta is (0.5 - 1) * 0.25 = -0.125, and the hidden one 0.25 * 2 * -0.125 = -0.0625.
    hidden, output = Dense(np.array([[1.0], [-0.5]]), np.zeros(1)), Dense(np.array([[2.0]]), np.array([-1.0]))
    assert train_batch(Sequential([hidden, Sigmoid(), output, Sigmoid()]), [[1, 2]], [[1]], learning_rate=2) == 0.125
    assert (output.weights.value.tolist(), output.bias.value.tolist()) == ([[2.125]], [-0.75])
    assert (hidden.weights.value.tolist(), hidden.bias.value.tolist()) == ([[1.125], [-0.25]], [0.125])


def test_batch_update_is_the_sum_of_sample_updates():
    layer = Dense(np.zeros((2, 1)), np.zeros(1))
    assert train_batch(Sequential([layer, Sigmoid()]), [[1, 0], [1, 1]], [[1], [1]], learning_rate=1) == 0.25
    assert layer.weights.value.tolist() == [[0.25], [0.125]]


def test_step_activation_implements_the_perceptron_rule():
    layer = Dense(np.zeros((2, 1)), np.zeros(1))
    network = Sequential([layer, Step()])
    train_batch(network, [[1, 0]], [[0]], learning_rate=0.5)  # a pre-activation of 0 is a false positive
    assert (layer.weights.value.tolist(), layer.bias.value.tolist()) == ([[-0.5], [0]], [-0.5])
    train_batch(network, [[1, 0]], [[0]], learning_rate=0.5)  # a correct prediction causes no update
    assert layer.weights.value.tolist() == [[-0.5], [0]]


def test_initial_range_applies_to_weights_and_biases():
    architecture = Architecture(hidden=(50,), activation="sigmoid", initial=(2, 3))
    for tensor in build_network(architecture, (4, 4, 1), 20, np.random.default_rng(0)).get_state().values():
        assert 2 <= tensor.min() < 2.3 < 2.7 < tensor.max() <= 3


def run_optimizer(optimizer_type, gradients, learning_rate, **settings):
    weight = Parameter(np.ones((1, 1)))
    optimizer = optimizer_type([weight], **settings)
    for gradient in gradients:
        weight.gradient[...] = gradient
        optimizer.step(learning_rate)
    return weight.value.item()


def test_momentum_accumulates_gradients():
    assert run_optimizer(GradientDescent, [1, 1], 0.1, momentum=0.5) == pytest.approx(1 - 0.1 - 0.15)


def test_adamw_applies_bias_correction_and_weight_decay():
    first_moment, second_moment = (0.9 * 0.1 * 2 - 0.1) / (1 - 0.81), (0.99 * 0.01 * 4 + 0.01) / (1 - 0.99**2)
    assert run_optimizer(AdamW, [2, -1], 0.1, weight_decay=0.5) == pytest.approx(
        (0.95 - 0.1) * 0.95 - 0.1 * first_moment / second_moment**0.5
    )


def test_orthogonalization_maps_singular_values_to_one():
    matrix = np.random.default_rng(0).normal(size=(5, 30)) * [[5], [2], [1], [0.5], [0.3]]
    assert np.linalg.svd(orthogonalize_matrix(matrix), compute_uv=False) == pytest.approx(1, abs=0.35)
