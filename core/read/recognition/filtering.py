"""Rejection of the regions that are false detections, such as noise and photos."""

import numpy as np

from glyphtron.core.imaging.geometry import estimate_glyph_height
from glyphtron.core.read.recognition.hypothesis import LineHypothesis

HIGH_CONFIDENCE = 0.93  # above this mean confidence, no other orientation or layout is tried
RELIABLE_CONFIDENCE = 0.88  # above this confidence, a region is classified as text
MIN_CONFIDENCE = 0.72  # below this confidence, a region is probably not text
LONG_LINE_LENGTH = 20  # the minimum character count of a line that is unlikely to be a false detection


def filter_by_confidence(hypotheses: list[LineHypothesis]) -> list[LineHypothesis]:
    """Return the hypotheses that are classified as text. The confidence threshold is higher for shorter ones."""
    reliable = list(filter(_is_reliable, hypotheses))
    glyph_height = 0.0
    if reliable:
        glyph_height = estimate_glyph_height(np.concatenate([line.region.glyph_heights for line in reliable]))
    unreliable_count = sum(line.confidence < RELIABLE_CONFIDENCE and not _is_reliable(line) for line in hypotheses)
    # If most regions are unreliable, as in a photo, a short confident one is probably a false positive too.
    is_noisy = unreliable_count > max(2 * len(reliable), 3)
    low_confidence_count = sum(line.confidence < 0.5 for line in hypotheses)
    is_clean = bool(reliable) and low_confidence_count <= min(len(hypotheses) // 8, 2)
    # The threshold is lower on a degraded page, where a line with errors is better than a missing line.
    median_confidence = sorted(line.confidence for line in reliable)[len(reliable) // 2] if len(reliable) > 2 else 1
    base_threshold = min(0.55 if is_clean else MIN_CONFIDENCE, median_confidence - 0.25)

    def is_text(line: LineHypothesis) -> bool:
        length = len(line.confidences)
        alphanumeric_count = length - sum(not character.isalnum() for character in line.text.replace(" ", ""))
        if length >= 4 and 2 * alphanumeric_count >= length:
            if is_noisy and length < LONG_LINE_LENGTH:
                return line.confidence > 0.9 + 0.3 / length
            return line.confidence > base_threshold + 0.5 / length
        height = line.region.glyph_heights.max()
        if is_noisy or (height < 0.75 * glyph_height and length < 3):
            return False
        if not alphanumeric_count and glyph_height and not 0.3 < height / glyph_height <= 2.5:
            return False
        if is_clean and length:
            return line.confidence > 0.5
        return line.confidence > (0.85 if alphanumeric_count else 0.97)

    return list(filter(is_text, hypotheses))


def _is_reliable(line: LineHypothesis) -> bool:
    length = len(line.confidences)
    return length >= 4 and line.confidence > (MIN_CONFIDENCE if length >= LONG_LINE_LENGTH else RELIABLE_CONFIDENCE)
