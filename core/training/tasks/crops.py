"""Line recognition on gray crops, as the detector cuts them from an image."""

from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy as np

from glyphtron.core.data.synthesis.crops import CropGenerator
from glyphtron.core.data.synthesis.sources import SynthesisSources
from glyphtron.core.data.synthesis.text_renderer import UNREADABLE
from glyphtron.core.imaging.line_crops import CropPreprocessing, crop_line
from glyphtron.core.nn.model import Model
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import TrainingData
from glyphtron.core.training.tasks.line_sources import LineSample
from glyphtron.core.training.tasks.lines import MIN_SORTED_WIDTH, LinesTask
from glyphtron.core.training.tasks.synthesis import (
    SynthesisRequest,
    SynthesisStream,
    compute_sources_fingerprint,
    load_recipe_sources,
)

MAX_VALIDATION_COUNT = 1000
PREFETCH_BUCKET_COUNT = 2
JOIN_PROBABILITY = 0.75  # the other narrow lines stay alone, as they are in recognition
JOIN_GAP = 16  # columns


class CropSynthesizer:
    """Runs in the synthesis worker."""

    def __init__(self, sources: SynthesisSources, preprocessing: CropPreprocessing) -> None:
        self._sources, self._preprocessing = sources, preprocessing

    @cached_property
    def _generator(self) -> CropGenerator:
        return CropGenerator(self._sources)

    def __call__(self, request: SynthesisRequest) -> list[LineSample]:
        random = Random(request.seed)
        return [self._generate_sample(random) for _ in range(request.sample_count)]

    def _generate_sample(self, random: Random) -> LineSample:
        """A narrow line is usually joined to a second line, because its row in a batch would be mostly padding."""
        lines = [self._generate_line(random)]
        if lines[0][0].shape[1] > MIN_SORTED_WIDTH or random.random() >= JOIN_PROBABILITY:
            return lines[0]
        lines.insert(random.randrange(2), self._generate_line(random))
        (left_pixels, left_text), (right_pixels, right_text) = lines
        gap = np.zeros((len(left_pixels), JOIN_GAP), np.uint8)
        return np.hstack([left_pixels, gap, right_pixels]), f"{left_text} {right_text}".strip()

    def _generate_line(self, random: Random) -> LineSample:
        line = self._generator.generate_line(random)
        return crop_line(line.image, line.path, self._preprocessing), line.text


class CropsTask(LinesTask):
    bucket_batch_count = 24

    def __init__(self, recipe: Recipe, data: TrainingData, base: Model | None) -> None:
        self._sources = sources = load_recipe_sources(recipe, data)
        preprocessing = CropPreprocessing.parse({"size": recipe.preparation.size}, "preparation")
        super().__init__(recipe, base, sources.alphabet + UNREADABLE, preprocessing, sources.build_tokenizer())
        synthesizer = CropSynthesizer(sources, self.model.header.get_preprocessing(CropPreprocessing))
        self._stream = SynthesisStream(synthesizer, recipe.seed, base, PREFETCH_BUCKET_COUNT)
        self.validation_sample_count = min(max(self.sample_count // 10, 1), MAX_VALIDATION_COUNT)
        [self.evaluation_lines] = self._stream.generate_validation_data([self.validation_sample_count])

    def iter_buckets(self, epoch: int, sample_counts: dict[int, int]) -> Iterator[tuple[list[LineSample], Random]]:
        for index, lines in zip(sample_counts, self._stream.iter_training_data(epoch, sample_counts), strict=True):
            yield lines, self.create_random(epoch, index)

    def compute_fingerprints(self) -> dict[str, str]:
        return {"source list": compute_sources_fingerprint(self._sources)}
