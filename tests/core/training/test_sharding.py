"""Backpropagation in shards on threads."""

import os

import numpy as np
import pytest

from glyphtron.core.errors import InputError
from glyphtron.core.nn.architecture import Architecture, ConvolutionShape, build_network
from glyphtron.core.nn.losses import compute_cross_entropy
from glyphtron.core.training import train
from glyphtron.core.training.sharding import ShardedNetwork
from support import generate_shapes


@pytest.mark.parametrize("batch_size", [1, 5, 11])
def test_shards_sum_to_the_gradient_of_the_batch(batch_size):
    rng = np.random.default_rng(0)
    network = build_network(Architecture(convolutions=(ConvolutionShape(3),), hidden=(4,)), (5, 5, 1), 3, rng)
    sharded = ShardedNetwork(network, 3)
    for parameter in network.get_parameters():
        parameter.value += 0.01  # the replicas must see updates
    inputs, targets = (
        rng.random((batch_size, 5, 5, 1), np.float32),
        np.eye(3, dtype="f")[rng.integers(3, size=batch_size)],
    )
    expected_loss, gradient = compute_cross_entropy(network.forward(inputs, training=True), targets)
    network.backward(gradient)
    expected_gradients = [parameter.gradient.copy() for parameter in network.get_parameters()]
    assert sharded.backpropagate_batch(inputs, targets, compute_cross_entropy) == pytest.approx(expected_loss)
    for parameter, expected in zip(network.get_parameters(), expected_gradients, strict=True):
        np.testing.assert_allclose(parameter.gradient, expected, atol=1e-5)


def test_weights_depend_on_the_shard_count_but_not_on_the_core_count(monkeypatch):
    def train_weights(shard_count, core_count):
        monkeypatch.setattr(os, "process_cpu_count", lambda: core_count)
        model = train(generate_shapes(), "best", {"data.samples": 0, "stop.epochs": 2, "learning.shards": shard_count})
        return b"".join(tensor.tobytes() for tensor in model.network.get_state().values())

    assert train_weights(3, 1) == train_weights(3, 3) != train_weights(2, 3)


def test_shards_require_a_loss_that_is_a_mean():
    with pytest.raises(InputError, match="requires a relu network"):
        train(generate_shapes(), "textbook", {"learning.shards": 2})
