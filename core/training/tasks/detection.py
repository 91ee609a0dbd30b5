"""The text detection task: predict the maps of synthetic pages."""

import math
from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.pages import PageGenerator
from glyphtron.core.data.synthesis.sources import SynthesisSources
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.text_maps import MAP_NAMES, MapPreprocessing, encode_text_maps, to_detector_input
from glyphtron.core.nn.activations import Sigmoid
from glyphtron.core.nn.detection import compute_detection_loss
from glyphtron.core.nn.layers import Layer
from glyphtron.core.nn.model import Model
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import Batch, Example, Task, TrainingData, Validation
from glyphtron.core.training.tasks.synthesis import (
    SynthesisRequest,
    SynthesisStream,
    compute_sources_fingerprint,
    load_recipe_sources,
)

DEFAULT_SAMPLE_COUNT = 1000
MAX_VALIDATION_COUNT = 120
VALIDATION_BATCH_SIZE = 4
EXAMPLE_COUNT = 4
PREFETCH_BATCH_COUNT = 8


class PageSynthesizer:
    """Runs in the synthesis worker."""

    def __init__(self, sources: SynthesisSources, preprocessing: MapPreprocessing) -> None:
        self._sources, self._preprocessing = sources, preprocessing

    @cached_property
    def _generator(self) -> PageGenerator:
        return PageGenerator(self._sources)

    def __call__(self, request: SynthesisRequest) -> Batch:
        random = Random(request.seed)
        pages = [self._generator.generate_page(self._preprocessing.size, random) for _ in range(request.sample_count)]
        return Batch(
            np.stack([to_detector_input(page.image) for page in pages]),
            np.stack([encode_text_maps(page.paths, page.image.size, self._preprocessing) for page in pages]),
        )


class DetectionTask(Task):
    def __init__(self, recipe: Recipe, data: TrainingData, base: Model | None) -> None:
        super().__init__(recipe)
        self._sources = load_recipe_sources(recipe, data)
        self.model = self.create_model(MAP_NAMES, base, _derive_preprocessing(recipe))
        synthesizer = PageSynthesizer(self._sources, self.model.header.get_preprocessing(MapPreprocessing))
        self._stream = SynthesisStream(synthesizer, recipe.seed, base, PREFETCH_BATCH_COUNT)
        self.sample_count = recipe.data.samples or DEFAULT_SAMPLE_COUNT
        batch_count = math.ceil(min(self.sample_count / 10, MAX_VALIDATION_COUNT) / VALIDATION_BATCH_SIZE)
        self.validation_batches = self._stream.generate_validation_data([VALIDATION_BATCH_SIZE] * batch_count)
        self.validation_sample_count = batch_count * VALIDATION_BATCH_SIZE

    def iter_batches(self, epoch: int, start: int) -> Iterator[Batch]:
        sample_counts = dict.fromkeys(range(start, self.batch_count), self.batch_size)
        return self._stream.iter_training_data(epoch, sample_counts)

    def compute_loss(self, outputs: Array, targets: Array) -> tuple[float, Array]:
        return compute_detection_loss(outputs, targets)

    def validate_network(self, network: Layer) -> Validation:
        """Accuracy is the F-score of the band's pixels. The worst pages are those with the most wrong pixels."""
        loss_sum = 0.0
        examples: list[Example] = []
        overlaps: list[tuple[int, int]] = []
        for batch in self.validation_batches:
            outputs = network.forward(batch.inputs)
            loss_sum += self.compute_loss(outputs, batch.targets)[0]
            examples += map(_build_example, batch.inputs, outputs, batch.targets, strict=True)
            overlaps += map(_measure_overlap, outputs, batch.targets, strict=True)
        areas: Array = np.array(overlaps)
        matched_areas, total_areas = areas[:, 0], areas[:, 1]
        error_counts = total_areas - matched_areas
        worst = [examples[index] for index in np.argsort(-error_counts)[:EXAMPLE_COUNT] if error_counts[index]]
        f_score = _compute_f_score(int(matched_areas.sum()), int(total_areas.sum()))
        return Validation(loss_sum / len(examples), f_score, worst)

    def predict_examples(self, network: Layer) -> list[Example]:
        inputs, targets = self.validation_batches[0]
        return list(map(_build_example, inputs, network.forward(inputs), targets, strict=True))

    def compute_fingerprints(self) -> dict[str, str]:
        return {"source list": compute_sources_fingerprint(self._sources)}


def _derive_preprocessing(recipe: Recipe) -> MapPreprocessing:
    network, size = recipe.network, recipe.preparation.size
    if not network.convolutions or network.hidden:
        raise InputError("network", "a detection model requires convolutions and no hidden layers")
    row_stride, column_stride = network.convolutions[0].stride
    if row_stride != column_stride or row_stride % network.pixel_shuffle:
        raise InputError("network", "the first convolution's strides must be equal and a multiple of pixel_shuffle")
    if size % (multiple := math.lcm(*network.total_stride)):
        raise InputError("preparation.size", f"invalid value {size}: expected a multiple of the stride {multiple}")
    return MapPreprocessing.parse({"size": size, "stride": row_stride // network.pixel_shuffle}, "preparation")


def _measure_overlap(outputs: Array, targets: Array) -> tuple[int, int]:
    """Return the matched and the total area of one page's predicted and expected bands, each summed over both."""
    predicted, expected = outputs[..., 0] > 0, targets[..., 0] > 0
    return 2 * int((predicted & expected).sum()), int(predicted.sum() + expected.sum())


def _compute_f_score(matched_area: int, total_area: int) -> float:
    return float(matched_area / total_area) if total_area else 1.0


def _build_example(pixels: Array, outputs: Array, targets: Array) -> Example:
    """Return the luma at the resolution of the maps, with the predicted band as its mask."""
    height, width, _ = outputs.shape
    luma = pixels[..., 0].reshape(height, len(pixels) // height, width, -1).mean(axis=(1, 3))
    mask = outputs[..., 0] > 0
    confidence = float(Sigmoid().forward(outputs[mask, 0]).mean()) if mask.any() else 0.0
    caption = f"F-score {_compute_f_score(*_measure_overlap(outputs, targets)):.0%}"
    return Example((128 + 128 * luma).astype(np.uint8), "", caption, confidence, mask)
