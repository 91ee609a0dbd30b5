"""Recognition of isolated characters with a glyph model."""

from collections.abc import Sequence

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, preprocess_inks
from glyphtron.core.nn.classification import classify_glyphs
from glyphtron.core.nn.model import Model
from glyphtron.core.read.document import (
    MAX_ALTERNATIVES,
    MAX_GUESSES,
    UNRECOGNIZED,
    Box,
    Character,
    Predictions,
    create_polygon,
)
from glyphtron.core.read.recognition.decoding import rank_labels
from glyphtron.core.read.settings import ReadSettings


class GlyphRecognizer:
    def __init__(self, model: Model, settings: ReadSettings) -> None:
        self._model, self._perturbation = model, settings.perturbation
        overrides = {"threshold": settings.threshold, "shifts": settings.shifts}
        self._calibration = model.header.calibration.apply_overrides(
            {key: value for key, value in overrides.items() if value is not None}
        )
        self._is_allowed = np.array([settings.allows_text(label) for label in model.labels])
        if not self._is_allowed.any():
            raise InputError("allowed characters", "the model has no label for any of them")

    def recognize_glyphs(self, inks: Sequence[Array], boxes: Sequence[Box]) -> list[tuple[Character, Predictions]]:
        """Return each character with its most probable allowed labels. `boxes` are in the source image."""
        bitmaps = preprocess_inks(inks, self._model.header.get_preprocessing(GlyphPreprocessing))
        bitmaps = self._perturbation.perturb_bitmaps(bitmaps)
        scores, accepted = classify_glyphs(self._model, bitmaps, self._calibration)
        rankings = rank_labels(np.where(self._is_allowed, scores, -np.inf), self._model.labels, MAX_GUESSES, -np.inf)
        results = []
        for guesses, is_accepted, box, bitmap in zip(rankings, accepted, boxes, bitmaps, strict=True):
            glyph = Character(*guesses[0], guesses[1 : 1 + MAX_ALTERNATIVES], create_polygon(box), bitmap)
            results.append((glyph if is_accepted else reject_glyph(glyph, guesses), guesses))
        return results


def reject_glyph(glyph: Character, guesses: Predictions) -> Character:
    return glyph._replace(text=UNRECOGNIZED, confidence=0.0, alternatives=guesses[:MAX_ALTERNATIVES])
