"""The line recognition task, trained with CTC loss."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import to_network_input
from glyphtron.core.imaging.line_preprocessing import LinePreprocessing, normalize_line
from glyphtron.core.nn.activations import softmax
from glyphtron.core.nn.ctc import compute_ctc_loss, decode_best_path
from glyphtron.core.nn.header import Preprocessing
from glyphtron.core.nn.layers import Layer
from glyphtron.core.nn.model import Model
from glyphtron.core.text.scripts import DEFAULT_TOKENIZER
from glyphtron.core.text.tokenizer import Tokenizer
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import Batch, Example, Task, TrainingData, Validation
from glyphtron.core.training.tasks.line_sources import LineSample, LineSource

MIN_SORTED_WIDTH = 120  # narrower lines go to random batches, or batch norm would get batches of mostly margin
DEFAULT_SAMPLE_COUNT = 1000
EXAMPLE_COUNT = 4
WORST_COUNT = 12


class LinesTask(Task):
    """A subclass supplies the preprocessed lines."""

    evaluation_lines: list[LineSample]
    bucket_batch_count = 12  # this many batches are sampled together and sorted by width, to minimize padding

    def __init__(
        self,
        recipe: Recipe,
        base: Model | None,
        alphabet: str,
        preprocessing: Preprocessing,
        tokenizer: Tokenizer,
        **header_fields: Any,
    ) -> None:
        """The preprocessing and the tokenizer of `base` take precedence."""
        super().__init__(recipe)
        self._tokenizer = base.header.tokenizer if base else tokenizer
        labels = self._tokenizer.build_labels([alphabet, *(base.labels if base else ())])
        self.model = self.create_model(labels, base, preprocessing, tokenizer=self._tokenizer, **header_fields)
        self._label_indices = {label: index for index, label in enumerate(labels)}
        self.sample_count = recipe.data.samples or DEFAULT_SAMPLE_COUNT

    @abstractmethod
    def iter_buckets(self, epoch: int, sample_counts: dict[int, int]) -> Iterator[tuple[list[LineSample], Random]]:
        """Yield each bucket's lines, and a generator to order them. The keys are the buckets' first batch indices."""

    def create_random(self, epoch: int, bucket_start: int) -> Random:
        return Random(int(self.create_rng(epoch, bucket_start).integers(2**62)))

    def iter_batches(self, epoch: int, start: int) -> Iterator[Batch]:
        size, bucket_size = self.batch_size, self.bucket_batch_count
        bucket_starts = range(start - start % bucket_size, self.batch_count, bucket_size)
        sample_counts = {index: size * min(bucket_size, self.batch_count - index) for index in bucket_starts}
        for bucket_start, (lines, random) in zip(bucket_starts, self.iter_buckets(epoch, sample_counts), strict=True):
            count = len(lines) // size
            _sort_by_width(lines, random)
            for index in random.sample(range(count), count)[max(start - bucket_start, 0) :]:
                yield self._collate_batch(lines[index * size : (index + 1) * size])

    def compute_loss(self, outputs: Array, targets: Sequence[Array]) -> tuple[float, Array]:
        loss, gradient = compute_ctc_loss(outputs[:, 0], targets)
        return loss, gradient[:, None]

    def validate_network(self, network: Layer) -> Validation:
        """Accuracy is 1 minus the character error rate."""
        losses, examples = zip(*(self._evaluate_line(network, line) for line in self.evaluation_lines), strict=True)
        distances = np.array([Levenshtein.distance(example.label, example.prediction) for example in examples])
        character_count = max(sum(len(example.label) for example in examples), 1)
        worst = [examples[index] for index in np.argsort(-distances)[:WORST_COUNT] if distances[index]]
        return Validation(float(np.mean(losses)), max(1 - int(distances.sum()) / character_count, 0), worst)

    def predict_examples(self, network: Layer) -> list[Example]:
        return [self._evaluate_line(network, line)[1] for line in self.evaluation_lines[:EXAMPLE_COUNT]]

    def _collate_batch(self, lines: Sequence[LineSample]) -> Batch:
        height, width = len(lines[0][0]), max(pixels.shape[1] for pixels, _ in lines)
        images = np.zeros((len(lines), height, width), np.uint8)
        for image, (pixels, _) in zip(images, lines, strict=True):
            image[:, : pixels.shape[1]] = pixels
        return Batch(to_network_input(images), [self._encode_text(text) for _, text in lines])

    def _encode_text(self, text: str) -> Array:
        return np.array([self._label_indices[label] for label in self._tokenizer.normalize_text(text)], int)

    def _evaluate_line(self, network: Layer, line: LineSample) -> tuple[float, Example]:
        batch = self._collate_batch([line])
        outputs = network.forward(batch.inputs)
        probabilities = softmax(outputs[0, 0])
        pixels, text = line
        prediction = "".join(self.model.labels[index] for index in decode_best_path(probabilities)[0]).strip()
        # Homoglyphs share one label, so the prediction is converted to the script of the transcription.
        prediction = prediction.translate(dict(zip(map(ord, self._tokenizer.normalize_text(text)), text, strict=True)))
        example = Example(pixels, text, prediction, float(probabilities.max(axis=1).min()))
        return self.compute_loss(outputs, batch.targets)[0], example


class InkLinesTask(LinesTask):
    """Lines of extracted ink, from fonts or from a data set."""

    def __init__(self, recipe: Recipe, data: TrainingData, base: Model | None) -> None:
        if data is not None and not isinstance(data, Path):
            raise InputError("data", "a lines model requires a directory of transcribed lines, not arrays")
        self.source = source = LineSource(recipe.data, data, base)
        super().__init__(
            recipe,
            base,
            source.alphabet,
            LinePreprocessing(recipe.preparation.size),
            DEFAULT_TOKENIZER,
            training_filters=source.training_filters,
        )
        self.evaluation_lines = list(map(self._preprocess_line, source.get_evaluation_lines(Random(recipe.seed))))
        self.validation_sample_count = len(self.evaluation_lines) if source.has_validation_data else 0

    def iter_buckets(self, epoch: int, sample_counts: dict[int, int]) -> Iterator[tuple[list[LineSample], Random]]:
        for index, sample_count in sample_counts.items():
            random = self.create_random(epoch, index)
            yield [self._preprocess_line(self.source.sample_line(random)) for _ in range(sample_count)], random

    def compute_fingerprints(self) -> dict[str, str]:
        return {"data set": self.source.compute_fingerprint()}

    def _preprocess_line(self, line: LineSample) -> LineSample:
        ink, text = line
        return normalize_line(ink, self.model.header.get_preprocessing(LinePreprocessing)).pixels, text


def _sort_by_width(lines: list[LineSample], random: Random) -> None:
    widths = [pixels.shape[1] for pixels, _ in lines if pixels.shape[1] > MIN_SORTED_WIDTH] or [0]
    lines.sort(key=lambda line: line[0].shape[1] if line[0].shape[1] > MIN_SORTED_WIDTH else random.choice(widths))
