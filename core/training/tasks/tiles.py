"""The tile task: predict the character for an image cell, from exhaustive search results and synthetic strokes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.charsets import check_charset_name, compute_coverage, compute_font_digest, resolve_charset
from glyphtron.core.art.encoding.metric import get_metric
from glyphtron.core.data.synthesis.strokes import generate_stroke_cells
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.tile_preprocessing import TilePreprocessing
from glyphtron.core.nn.model import Model
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import Batch, TrainingData
from glyphtron.core.training.tasks.classifier import ClassifierTask

TONE_GRID = (4, 2)
VALIDATION_COUNT = 4000
DEFAULT_SAMPLE_COUNT = 100_000


class TilesTask(ClassifierTask):
    def __init__(self, recipe: Recipe, base: Model | None = None) -> None:
        super().__init__(recipe)
        check_charset_name(recipe.data.alphabet)
        characters = resolve_charset(recipe.data.alphabet or "ascii")
        font = next(iter(recipe.data.fonts), "modern")
        preprocessing = TilePreprocessing(recipe.preparation.size)
        self.model = self.create_model(tuple(characters), base, preprocessing, font_digest=compute_font_digest(font))
        size = self.model.header.preprocessing.size
        if size not in (4, 8, 16):
            raise InputError("preparation.size", f"invalid value {size}: expected 4, 8 or 16 for a tiles model")
        self._grid = size, size // 2
        self._coverage = {grid: compute_coverage(characters, font, grid) for grid in (TONE_GRID, self._grid)}
        self.sample_count = recipe.data.samples or DEFAULT_SAMPLE_COUNT
        cells, labels = self._generate_samples(VALIDATION_COUNT, self.create_rng())
        order = self.create_rng().permutation(len(labels))
        self.set_validation_data((cells[order] * 255).astype(np.uint8), labels[order])

    def iter_batches(self, epoch: int, start: int) -> Iterator[Batch]:
        for index in range(start, self.batch_count):
            cells, labels = self._generate_samples(self.batch_size, self.create_rng(epoch, index))
            yield Batch(cells[..., None], self.encode_targets(labels))

    def _generate_samples(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return (count, height, width) cells from 0 to 1, half strokes and half tones, and their label indices."""
        strokes, stroke_characters = generate_stroke_cells(count // 2, self._grid, rng)
        indices = np.char.find("".join(self.model.labels), stroke_characters)
        stroke_labels = np.where(indices >= 0, indices, self._find_nearest_labels(strokes, self._grid))

        coverage = self._coverage[TONE_GRID]
        glyphs = coverage[rng.integers(len(coverage), size=count - count // 2)]
        mean, column_shape = glyphs.mean(axis=1, keepdims=True), (len(glyphs), 1)
        tones = mean * rng.uniform(0.6, 1.3, column_shape) + (glyphs - mean) * rng.random(column_shape)
        tones += rng.normal(size=glyphs.shape) * rng.uniform(0, 0.15, column_shape)
        tones = tones.clip(0, 1).astype(np.float32)
        scale = self._grid[1] // TONE_GRID[1]
        upscaled = np.kron(tones.reshape(-1, *TONE_GRID), np.ones((scale, scale), np.float32))
        cells = np.concatenate([strokes.reshape(-1, *self._grid), upscaled])
        return cells, np.concatenate([stroke_labels, self._find_nearest_labels(tones, TONE_GRID)])

    def _find_nearest_labels(self, cells: Array, grid: tuple[int, int]) -> Array:
        whitening = get_metric(grid).whiten
        points = self._coverage[grid] @ whitening
        return np.asarray((np.square(points).sum(axis=1) - 2 * cells @ whitening @ points.T).argmin(axis=1))


def create_task(recipe: Recipe, data: TrainingData, base: Model | None) -> TilesTask:
    if data is not None:
        raise InputError(data if isinstance(data, Path) else "data", "a tiles model trains on a font and takes no data")
    return TilesTask(recipe, base)
