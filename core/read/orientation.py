"""Orientation selection: a few regions of each candidate rotation are recognized, and the best rotation is used."""

from itertools import islice

from glyphtron.core.read.detection.detector import ComponentDetector
from glyphtron.core.read.recognition.filtering import HIGH_CONFIDENCE
from glyphtron.core.read.recognition.hypothesis import LineHypothesis
from glyphtron.core.read.recognition.lines import LineRecognizer
from glyphtron.core.read.regions import Detection

PROBE_COUNT = 4  # the number of regions that are recognized to score an orientation


def select_orientation(
    detector: ComponentDetector, recognizer: LineRecognizer
) -> tuple[Detection, list[LineHypothesis]]:
    """Return the best detection, and the hypotheses of the regions that were consumed from it to score it."""
    best: tuple[float, Detection, list[LineHypothesis]] | None = None
    for quarter_turns in detector.rank_orientations():
        detection = detector.detect_lines(quarter_turns)
        probes = recognizer.recognize_lines(list(islice(detection.regions, PROBE_COUNT)))
        confidences = [confidence for probe in probes for confidence in probe.confidences]
        glyph_count = sum(len(probe.region.glyph_heights) for probe in probes)
        mean_confidence = sum(confidences) / max(len(confidences), 0.5 * glyph_count, 1)
        score = mean_confidence
        if quarter_turns:  # the prior favors the unrotated image
            score -= 0.02 + 0.4 / (len(confidences) + 1)
        if best is None or score > best[0]:
            best = score, detection, probes
        if mean_confidence > HIGH_CONFIDENCE and len(confidences) > 2:
            break
    assert best
    return best[1:]
