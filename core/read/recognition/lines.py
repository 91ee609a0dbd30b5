"""Batched inference with a line model, for lines and for single characters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import to_network_input
from glyphtron.core.imaging.line_preprocessing import LineImage, LinePreprocessing, normalize_line
from glyphtron.core.nn.activations import softmax
from glyphtron.core.nn.ctc import BLANK, compute_single_label_probabilities
from glyphtron.core.nn.model import Model
from glyphtron.core.read.document import MAX_GUESSES, Predictions
from glyphtron.core.read.recognition.decoding import find_positions, list_predictions, rank_labels
from glyphtron.core.read.recognition.hypothesis import CharacterPosition, LineHypothesis
from glyphtron.core.read.regions import TextRegion
from glyphtron.core.read.settings import ReadSettings
from glyphtron.core.text.languages import DEFAULT_LANGUAGE, get_language

WIDTH_MULTIPLE = 16  # line widths are padded to a multiple of this, so that more images share a batch
MAX_BATCH_COLUMNS = 2048  # the maximum total width of a batch in pixels, chosen to fit in the CPU cache
CONTEXT_FRAMES = 8  # the context radius in frames, about two characters on each side
UNHINTED_PRIOR = 0.05  # the relative prior of a letter that is in no hinted language
NON_ASCII_PRIOR = 0.3  # the relative prior of a non-ASCII single character, which has no disambiguating context


class LineRecognizer:
    def __init__(self, model: Model, settings: ReadSettings) -> None:
        self._model, self._perturbation = model, settings.perturbation
        self._preprocessing = model.header.get_preprocessing(LinePreprocessing)
        self._space_label = model.labels.index(" ") if " " in model.labels else BLANK
        self._logit_bias = _compute_language_bias(model.labels, settings.languages)
        self._glyph_priors = np.array([1 if label.isascii() else NON_ASCII_PRIOR for label in model.labels])
        self._is_disallowed = _find_disallowed_labels(model, settings.allowed) if settings.allowed else None

    def recognize_lines(self, regions: Sequence[TextRegion]) -> list[LineHypothesis]:
        images = [self._preprocess_ink(region.ink) for region in regions]
        hypotheses = {
            index: self._decode_line(probabilities, images[index], regions[index])
            for indices, batch in self._infer_batches(images)
            for index, probabilities in zip(indices, batch, strict=True)
        }
        return [hypotheses[index] for index in range(len(regions))]

    def recognize_glyphs(self, inks: Sequence[Array]) -> list[tuple[Predictions, Array]]:
        """Return the most probable single-character transcriptions of each ink map, and the network input."""
        images = [self._preprocess_ink(ink) for ink in inks]
        guesses: dict[int, Predictions] = {}
        for indices, batch in self._infer_batches(images):
            if self._is_disallowed is not None:
                batch = np.array([self._restrict_labels(probabilities, 0) for probabilities in batch])
            scores, empty_scores = compute_single_label_probabilities(batch, list({BLANK, self._space_label}))
            scores[(empty_scores > 0.99) | [not images[index].pixels.any() for index in indices]] = 0
            rankings = rank_labels(scores * self._glyph_priors, self._model.labels, MAX_GUESSES, 0)
            guesses.update(zip(indices, rankings, strict=True))
        return [(guesses[index], image.pixels) for index, image in enumerate(images)]

    def _preprocess_ink(self, ink: Array) -> LineImage:
        image = normalize_line(ink, self._preprocessing)
        return image._replace(pixels=self._perturbation.perturb_bitmaps(image.pixels))

    def _infer_batches(self, images: Sequence[LineImage]) -> Iterator[tuple[list[int], Array]]:
        """Yield the image indices of each batch and their (images, frames, labels) probabilities.

        An image's padding depends only on its own width, so its result does not depend on the batch.
        """
        indices_by_width = defaultdict(list)
        for index, image in enumerate(images):
            indices_by_width[_compute_padded_width(image)].append(index)
        for width, bucket in indices_by_width.items():
            batch_size = max(MAX_BATCH_COLUMNS // width, 1)
            for start in range(0, len(bucket), batch_size):
                indices = bucket[start : start + batch_size]
                batch = np.zeros((len(indices), self._preprocessing.size, width), np.uint8)
                for padded, index in zip(batch, indices, strict=True):
                    padded[:, : images[index].pixels.shape[1]] = images[index].pixels
                logits = self._model.inference.forward(to_network_input(batch))[:, 0]
                yield indices, softmax(logits + self._logit_bias)

    def _decode_line(self, probabilities: Array, image: LineImage, region: TextRegion) -> LineHypothesis:
        position_probabilities, frames = find_positions(probabilities, self._space_label)
        predictions = list_predictions(position_probabilities, self._model.labels)
        # Only the unrestricted confidences distinguish text from false detections.
        confidences = [ranking[0][1] for ranking in predictions if ranking[0][0].strip()]
        if self._is_disallowed is not None:
            restricted = self._restrict_labels(probabilities, CONTEXT_FRAMES)
            position_probabilities, frames = find_positions(restricted, self._space_label)
            predictions = list_predictions(position_probabilities, self._model.labels)
        columns = image.left + (frames + 0.5) * (_compute_padded_width(image) / len(probabilities) * image.step)
        positions = list(map(CharacterPosition, predictions, columns.tolist(), strict=True))
        return LineHypothesis(region, positions, confidences, image.pixels)

    def _restrict_labels(self, probabilities: Array, radius: int) -> Array:
        """Renormalize over the allowed labels, favoring blank where disallowed ones dominate within `radius` frames."""
        assert self._is_disallowed is not None
        disallowed = probabilities[:, self._is_disallowed].sum(axis=1)
        # The probability of the disallowed characters minus that of the allowed ones.
        excess = 2 * disallowed + probabilities[:, BLANK] + probabilities[:, self._space_label] - 1
        local_excess = np.convolve(excess, np.ones(2 * radius + 1))[radius : radius + len(disallowed)]
        restricted = probabilities * ~self._is_disallowed
        restricted[:, BLANK] += np.where(local_excess > 0.5, 1, 1e-5) * disallowed
        return np.asarray(restricted / restricted.sum(axis=1, keepdims=True))


def _compute_language_bias(labels: Sequence[str], language_codes: Sequence[str]) -> Array:
    bias = np.zeros(len(labels), np.float32)
    if language_codes:
        letters = "".join(get_language(code).alphabet for code in language_codes) + DEFAULT_LANGUAGE.alphabet
        bias[[label.isalpha() and label.lower() not in letters for label in labels]] = np.log(UNHINTED_PRIOR)
    return bias


def _find_disallowed_labels(model: Model, allowed: str) -> Array:
    allowed_labels = {"", " ", *model.header.tokenizer.normalize_text(allowed)}
    if unknown := sorted(allowed_labels - {" ", *model.labels}):
        raise InputError("allowed characters", f"the model has no label for {' '.join(unknown)}")
    return np.array([label not in allowed_labels for label in model.labels])


def _compute_padded_width(image: LineImage) -> int:
    return -(-int(image.pixels.shape[1]) // WIDTH_MULTIPLE) * WIDTH_MULTIPLE
