"""Data parallelism: each shard of a batch is backpropagated through its own replica of the network, on a thread.

NumPy releases the GIL in its loops. The gradients are summed in shard order, so the result depends on the shard count,
but not on the core count or on timing. Batch normalization uses the statistics of each shard.
"""

import copy
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.layers import Layer

MIN_SHARD_SIZE = 2  # batch normalization requires it

type LossFunction = Callable[[Array, Any], tuple[float, Array]]  # its gradient must be that of the mean loss


class ShardedNetwork:
    def __init__(self, network: Layer, shard_count: int) -> None:
        # A replica shares the parameter values, and has its own gradients and cached activations.
        shared_values = {id(parameter.value): parameter.value for parameter in network.get_parameters()}
        self._replicas = [network, *(copy.deepcopy(network, dict(shared_values)) for _ in range(shard_count - 1))]
        thread_count = min(shard_count, os.process_cpu_count() or 1)
        # The trainer detects overflow from the loss, and NumPy's error state is per thread.
        self.executor = ThreadPoolExecutor(thread_count, initializer=partial(np.seterr, all="ignore"))

    def backpropagate_batch(self, inputs: Array, targets: Sequence[Any], compute_loss: LossFunction) -> float:
        """Set the gradients of the original network, and return the loss summed over the batch."""
        replicas = self._replicas[: max(len(inputs) // MIN_SHARD_SIZE, 1)]

        def backpropagate_shard(index: int) -> float:
            shard = slice(index, None, len(replicas))
            outputs = replicas[index].forward(inputs[shard].copy(), training=True)
            loss, gradient = compute_loss(outputs, targets[shard])
            gradient *= len(outputs) / len(inputs)
            replicas[index].backward(gradient)
            return loss

        loss = sum(self.executor.map(backpropagate_shard, range(len(replicas))))
        for parameter, *copies in zip(*(replica.get_parameters() for replica in replicas), strict=True):
            for parameter_copy in copies:
                parameter.gradient += parameter_copy.gradient
        return loss
