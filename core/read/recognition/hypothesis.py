"""The decoded output of a line model, before language model rescoring."""

from typing import NamedTuple

from glyphtron.core.arrays import Array
from glyphtron.core.read.document import Predictions
from glyphtron.core.read.regions import TextRegion


class CharacterPosition(NamedTuple):
    predictions: Predictions
    x: float  # the x coordinate in the region's ink map


class LineHypothesis(NamedTuple):
    region: TextRegion
    positions: list[CharacterPosition]
    confidences: list[float]  # one per non-space character, before restriction to the allowed characters
    model_input: Array

    @property
    def text(self) -> str:
        return "".join([position.predictions[0][0] for position in self.positions])

    @property
    def confidence(self) -> float:
        return sum(self.confidences) / max(len(self.confidences), 1)
