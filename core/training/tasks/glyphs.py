"""The task of classifying single glyphs."""

import copy
import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.augmentation import MILD_AUGMENTATION, Augmentation, augment_bitmaps
from glyphtron.core.data.datasets.glyphs import GlyphDataset
from glyphtron.core.data.datasets.loading import load_glyph_dataset
from glyphtron.core.data.membership import build_filter, compute_checksums, query_filters
from glyphtron.core.data.synthesis.scribbles import generate_scribbles
from glyphtron.core.data.validation_split import (
    SMALL_VALIDATION_SIZE,
    ValidationSplit,
    find_first_occurrences,
    split_format_1_samples,
    split_samples,
)
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, preprocess_glyphs, to_network_input
from glyphtron.core.nn.calibration import fit_calibration
from glyphtron.core.nn.classification import compute_outputs
from glyphtron.core.nn.counting import CountingPerceptron
from glyphtron.core.nn.model import Model
from glyphtron.core.nn.optimizers import Optimizer
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import Batch
from glyphtron.core.training.tasks.classifier import ClassifierTask
from glyphtron.core.training.tasks.glyph_sources import gather_glyphs

AUGMENTED_COPY_COUNT = 1000
MAX_CALIBRATION_SAMPLES = 3000
MAX_CACHE_BYTES = 200 << 20
MAX_ALWAYS_CACHED_SIZE = 32
SCRIBBLE_CHUNK_SIZE = 100
MAX_SCRIBBLE_CHUNKS = 30
USES_PER_SCRIBBLE = 16  # twice in each of 8 orientations


class GlyphsTask(ClassifierTask):
    """If no label can spare a sample, `validation_sample_count` is 0 and augmented training data is scored."""

    def __init__(self, recipe: Recipe, data: Path | GlyphDataset | None, base: Model | None = None) -> None:
        super().__init__(recipe)
        path = data if isinstance(data, Path) else None
        self._user_dataset = load_glyph_dataset(data, "train") if isinstance(data, Path) else data
        dataset = gather_glyphs(recipe.data, self._user_dataset, base.labels if base else (), path)
        self.model = self.create_model(dataset.names, base, recipe.preparation)
        self._dataset = dataset
        self._preprocessing = self.model.header.get_preprocessing(GlyphPreprocessing)
        size = self._preprocessing.size
        fits_cache = size <= MAX_ALWAYS_CACHED_SIZE or len(dataset) * size**2 <= MAX_CACHE_BYTES
        self._cached_bitmaps = preprocess_glyphs(dataset.images, self._preprocessing) if fits_cache else None
        checksums = compute_checksums(self._iter_contents())
        base_filters = base.header.training_filters if base else ()
        self.split = self._split_samples(checksums, is_unseen=~query_filters(base_filters, checksums))
        training_filters = (*base_filters, build_filter(checksums[self.split.training]))
        self.model.header = copy.replace(self.model.header, training_filters=training_filters)
        if len(self.split.validation):
            self.set_validation_data(self._get_bitmaps(self.split.validation), dataset.labels[self.split.validation])
        else:
            self.set_validation_data(*self._augmented_copies)
            self.validation_sample_count = 0
        self.sample_count = max(len(self.split.training), recipe.data.samples)
        repeats_samples = self.sample_count > len(self.split.training)
        self._augmentation = recipe.distortion or (MILD_AUGMENTATION if repeats_samples else Augmentation())

    def iter_batches(self, epoch: int, start: int) -> Iterator[Batch]:
        order = self.create_rng(epoch).permutation(np.resize(self.split.training, self.sample_count))
        batch_size, label_count = self.batch_size, len(self.model.labels)
        scribble_count = math.ceil(batch_size * self.recipe.data.scribbles)
        uniform_targets = np.full((scribble_count, label_count), 1 / label_count, np.float32)
        for batch_index in range(start, self.batch_count):
            indices = order[batch_index * batch_size : (batch_index + 1) * batch_size]
            bitmaps, targets = self._get_bitmaps(indices), self.encode_targets(self._dataset.labels[indices])
            if scribble_count:
                offset = (epoch * self.batch_count + batch_index) * scribble_count
                scribbles = self._scribbles.take(range(offset, offset + scribble_count), axis=0, mode="wrap")
                bitmaps, targets = np.concatenate([bitmaps, scribbles]), np.concatenate([targets, uniform_targets])
            inputs = to_network_input(bitmaps)
            if self._augmentation:
                rng = self.create_rng(epoch, batch_index)
                inputs = augment_bitmaps(inputs[..., 0], self._augmentation, rng)[..., None]
            yield Batch(inputs, targets)

    def compute_fingerprints(self) -> dict[str, str]:
        return {"data set": self._user_dataset.compute_fingerprint()} if self._user_dataset else {}

    def train_batch(self, batch: Batch, optimizer: Optimizer, rate: float) -> float:
        network = self.model.network
        if not isinstance(network, CountingPerceptron):
            return super().train_batch(batch, optimizer, rate)
        network.add_samples(batch.inputs, batch.targets.argmax(axis=1))
        return self.compute_loss(network.forward(batch.inputs), batch.targets)[0]

    def finalize_model(self, model: Model) -> Model:
        """Calibrate `model`, on augmented samples if the validation set is too small for stable thresholds."""
        if self.validation_sample_count < SMALL_VALIDATION_SIZE or len(self.split.validation) <= len(model.labels):
            bitmaps, labels = self._augmented_copies
        else:
            bitmaps = self.validation_bitmaps[:MAX_CALIBRATION_SAMPLES]
            labels = self.validation_labels[:MAX_CALIBRATION_SAMPLES]
        calibration = fit_calibration(model.header, bitmaps, compute_outputs(model.inference, bitmaps), labels)
        model.header = copy.replace(model.header, calibration=calibration)
        return model

    @cached_property
    def _augmented_copies(self) -> tuple[Array, Array]:
        """Bitmaps and labels, drawn from all samples."""
        indices = np.resize(self.create_rng().permutation(np.concatenate(self.split)), AUGMENTED_COPY_COUNT)
        inputs = to_network_input(self._get_bitmaps(indices))[..., 0]
        augmented = augment_bitmaps(inputs, MILD_AUGMENTATION, np.random.default_rng(0))
        return (augmented * 255).astype(np.uint8), self._dataset.labels[indices]

    @cached_property
    def _scribbles(self) -> Array:
        """Negative samples. Generation is slow, so each one is also rotated and mirrored."""
        use_count = self.sample_count * (self.recipe.stop.epochs or 10) * self.recipe.data.scribbles
        chunk_count = min(math.ceil(use_count / USES_PER_SCRIBBLE / SCRIBBLE_CHUNK_SIZE), MAX_SCRIBBLE_CHUNKS)
        chunks = (generate_scribbles(SCRIBBLE_CHUNK_SIZE, self.create_rng(0, 0, index)) for index in range(chunk_count))
        bitmaps = np.concatenate([preprocess_glyphs(chunk, self._preprocessing) for chunk in chunks])
        return np.concatenate(
            [np.rot90(variant, turns, (1, 2)) for variant in (bitmaps, bitmaps[:, ::-1]) for turns in range(4)]
        )

    def _split_samples(self, checksums: Array, is_unseen: Array) -> ValidationSplit:
        dataset, settings = self._dataset, self.recipe.data
        if settings.split == "format-1":
            return split_format_1_samples(dataset.labels, settings.validation)
        first_occurrences = find_first_occurrences(checksums, dataset.labels)
        is_rehearsal = np.arange(len(dataset)) >= len(dataset) - dataset.rehearsal_count
        return split_samples(dataset.labels, settings.validation, first_occurrences, is_unseen & ~is_rehearsal)

    def _iter_contents(self) -> Iterator[bytes]:
        """Comparing bitmaps also detects duplicates that differ in position, polarity or file format."""
        bitmaps = self._cached_bitmaps
        return self._dataset.iter_image_bytes() if bitmaps is None else (bitmap.tobytes() for bitmap in bitmaps)

    def _get_bitmaps(self, indices: Array) -> Array:
        if self._cached_bitmaps is None:
            return preprocess_glyphs(self._dataset.select_images(indices), self._preprocessing)
        return self._cached_bitmaps.take(indices, axis=0)
