"""Training data that a worker process synthesizes from a source list while the network trains."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from glyphtron.core.data.synthesis.sources import SynthesisSources, load_sources
from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import Model
from glyphtron.core.processes import PrefetchWorker
from glyphtron.core.training.fingerprints import hash_chunks, hash_weights
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import TrainingData


class SynthesisRequest(NamedTuple):
    seed: str  # for `random.Random`
    sample_count: int


class SynthesisStream[R]:
    """The results of a picklable `synthesize`, which must depend only on its request."""

    def __init__(
        self, synthesize: Callable[[SynthesisRequest], R], seed: int, base: Model | None, prefetch_count: int
    ) -> None:
        self._worker = PrefetchWorker(synthesize, prefetch_count, "the synthesis worker")
        # A run that continues a base model must not repeat the samples that the base model was trained on.
        self._seed = f"training {seed} {hash_weights(base) if base else ''}"

    def iter_training_data(self, epoch: int, sample_counts: Mapping[int, int]) -> Iterator[R]:
        """Yield a result for each item of `sample_counts`, whose keys are indices within the epoch."""
        return self._worker.map_tasks(
            SynthesisRequest(f"{self._seed} {epoch} {index}", count) for index, count in sample_counts.items()
        )

    def generate_validation_data(self, sample_counts: Sequence[int]) -> list[R]:
        """The seeds are the same in every run, and differ from all training seeds."""
        requests = (SynthesisRequest(f"validation {index}", count) for index, count in enumerate(sample_counts))
        return list(self._worker.map_tasks(requests))


def load_recipe_sources(recipe: Recipe, data: TrainingData) -> SynthesisSources:
    settings = recipe.data
    if not settings.sources:
        raise InputError("data.sources", f"a {recipe.kind} model requires a source list")
    if data is not None:
        raise InputError(data if isinstance(data, Path) else "data", "this preset synthesizes its data and takes none")
    if settings.fonts or settings.texts or settings.alphabet:
        raise InputError("data.sources", "the source list sets the fonts, texts and alphabet; remove those settings")
    if not recipe.learning.batch:
        raise InputError("learning.batch", "invalid value 0: synthesized data requires mini-batches")
    return load_sources(settings.sources)


def compute_sources_fingerprint(sources: SynthesisSources) -> str:
    return hash_chunks([msgspec.json.encode(sources)])
