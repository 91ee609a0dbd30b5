"""The interface between the trainer and a model kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.nn.header import ModelHeader, Preprocessing
from glyphtron.core.nn.layers import Layer, load_state
from glyphtron.core.nn.model import Model
from glyphtron.core.nn.optimizers import Optimizer
from glyphtron.core.training.recipe import Recipe
lazy from glyphtron.core.data.datasets.glyphs import GlyphDataset
lazy from glyphtron.core.training.sharding import ShardedNetwork

type TrainingData = Path | GlyphDataset | None  # None means fonts only


class Batch(NamedTuple):
    inputs: Array  # (samples, height, width, channels) float32
    targets: Any  # the type that the task's `compute_loss` takes


class Example(NamedTuple):
    bitmap: Array  # (height, width) uint8, bright ink
    label: str
    prediction: str
    confidence: float
    mask: Array | None = None  # (height, width) bool: the pixels that a detection model marks as text


class Validation(NamedTuple):
    error: float  # the mean loss per sample
    accuracy: float
    worst: list[Example]
    confusion: Array | None = None  # (labels, labels) counts, indexed by label and prediction


class Task(ABC):
    """A model with its training data and its loss function."""

    model: Model
    sample_count: int  # per epoch
    # The held-out sample count. With 0, `validate_network` scores training samples, and is reported as doing so.
    validation_sample_count: int

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    @property
    def batch_size(self) -> int:
        return min(self.recipe.learning.batch or self.sample_count, self.sample_count)

    @property
    def batch_count(self) -> int:
        return math.ceil(self.sample_count / self.batch_size)

    @cached_property
    def _sharded_network(self) -> ShardedNetwork:
        return ShardedNetwork(self.model.network, self.recipe.learning.shards)

    @abstractmethod
    def iter_batches(self, epoch: int, start: int) -> Iterator[Batch]:
        """Yield the batches of `epoch` from index `start`. They depend only on the seed, so a run can resume."""

    @abstractmethod
    def compute_loss(self, outputs: Array, targets: Any) -> tuple[float, Array]:
        """Return the loss summed over the samples, and its gradient with respect to `outputs`."""

    @abstractmethod
    def validate_network(self, network: Layer) -> Validation: ...

    @abstractmethod
    def predict_examples(self, network: Layer) -> list[Example]:
        """Return the predictions for a small, fixed subset of the validation samples."""

    def compute_fingerprints(self) -> dict[str, str]:
        """Return content hashes of the task's inputs by description, such as "data set". Resuming compares them."""
        return {}

    def train_batch(self, batch: Batch, optimizer: Optimizer, rate: float) -> float:
        """Run one optimization step, and return the loss before it."""
        if self.recipe.learning.shards > 1:
            loss = self._sharded_network.backpropagate_batch(batch.inputs, batch.targets, self.compute_loss)
            optimizer.step(rate, self._sharded_network.executor.map)
            return loss
        network = self.model.network
        loss, gradient = self.compute_loss(network.forward(batch.inputs, training=True), batch.targets)
        network.backward(gradient)
        optimizer.step(rate)
        return loss

    def finalize_model(self, model: Model) -> Model:
        """Post-process a trained model, for example by calibrating it."""
        return model

    def create_rng(self, *stream: int) -> np.random.Generator:
        """Return a generator that depends only on the recipe's seed and on `stream`."""
        return np.random.default_rng([self.recipe.seed, len(stream), *stream])

    def create_model(
        self, labels: tuple[str, ...], base: Model | None, preprocessing: Preprocessing, **header_fields: Any
    ) -> Model:
        """Initialize randomly, or from `base`. The outputs for labels that `base` lacks stay random."""
        recipe = self.recipe
        if base and type(base.header.preprocessing) is not type(preprocessing):
            raise InputError("base model", "expects a different input than this preset; use the preset that trained it")
        if base:
            preprocessing = base.header.preprocessing
        header = ModelHeader(recipe.kind, labels, preprocessing, recipe.network, recipe.answering, **header_fields)
        model = Model(header, self.create_rng())
        if base:
            _transfer_weights(base, model)
        return model


def _transfer_weights(base: Model, model: Model) -> None:
    """Copy the hidden layers, and the output units of the labels that both models have."""
    if base.labels == model.labels:  # a U-Net has several output units for each label
        load_state(model.network, base.network.get_state())
        return
    indices = [index for index, label in enumerate(model.labels) if label in base.labels]
    base_indices = [base.labels.index(model.labels[index]) for index in indices]
    pairs = list(zip(model.network.get_state().values(), base.network.get_state().values(), strict=True))
    for tensor, base_tensor in pairs[:-2]:
        tensor[...] = base_tensor
    for tensor, base_tensor in pairs[-2:]:
        if base.header.architecture.counting:  # its tensors have the label axis first
            tensor[indices] = base_tensor[base_indices]
        else:
            tensor[..., indices] = base_tensor[..., base_indices]
