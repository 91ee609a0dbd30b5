"""The OCR pipeline of a line model: `detect_lines`, `recognize_lines` and `analyze_layout`."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.ink import extract_ink
from glyphtron.core.nn.model import Model
from glyphtron.core.read.detection.detector import ComponentDetector
from glyphtron.core.read.detection.single_line import detect_single_line, find_ink_box, is_tight_crop
from glyphtron.core.read.document import (
    MAX_ALTERNATIVES,
    Block,
    Character,
    Page,
    Predictions,
    create_glyph_page,
    create_polygon,
    create_upright_line,
    get_resolution,
)
from glyphtron.core.read.layout.analysis import analyze_layout
from glyphtron.core.read.orientation import select_orientation
from glyphtron.core.read.recognition.filtering import HIGH_CONFIDENCE, MIN_CONFIDENCE, filter_by_confidence
from glyphtron.core.read.recognition.hypothesis import LineHypothesis
from glyphtron.core.read.recognition.lines import LineRecognizer
from glyphtron.core.read.recognition.words import WordDecoder
from glyphtron.core.read.settings import ReadSettings

MIN_GLYPH_CONFIDENCE = 0.4  # lower than for a line, because o, O and 0 split the probability without context
FLIP_PROBE_WIDTH = 200  # the width in pixels of the crop that tests for a 180-degree rotation


class OcrEngine:
    def __init__(self, model: Model, settings: ReadSettings) -> None:
        self._settings = settings
        self._recognizer = LineRecognizer(model, settings)
        self._decoder = WordDecoder(model.header.tokenizer, settings)

    def read_images(self, images: Sequence[Image.Image]) -> list[Page]:
        pages = self._read_inks([extract_ink(image) for image in images])
        return [page._replace(resolution=get_resolution(image)) for page, image in zip(pages, images, strict=True)]

    def _read_inks(self, inks: Sequence[Array]) -> list[Page]:
        match self._settings.layout:
            case "glyph":
                return self._read_glyphs(inks)
            case "line":
                return self._read_lines(inks)
            case "page":
                return [self._read_page(ComponentDetector(ink)) for ink in inks]
            case "auto":
                return [self._read_any_layout(ink) for ink in inks]

    def _read_page(self, detector: ComponentDetector) -> Page:
        detection, hypotheses = select_orientation(detector, self._recognizer)
        hypotheses += self._recognizer.recognize_lines(list(detection.regions))
        recognized = self._decoder.decode_regions(filter_by_confidence(hypotheses))
        blocks = analyze_layout(recognized, detection.transform, join_words=not self._settings.allows_text(" "))
        return Page(blocks, detection.transform.source_size, detection.transform.angle % 360)

    def _read_any_layout(self, ink: Array) -> Page:
        """Try the plausible layouts in order of cost (glyph, line, page), and accept the first with high confidence."""
        height, width = ink.shape
        if width < 1.7 * height < 400 and is_tight_crop(ink):
            (glyph,) = self._read_glyphs([ink])
            if glyph.confidence > 0.8:
                return glyph
        detector = ComponentDetector(ink)
        if not detector.may_be_single_glyph:
            if detector.is_single_row:
                (line,) = self._read_lines([detector.text_ink])
                if line.confidence > HIGH_CONFIDENCE:
                    return line
            return self._read_page(detector)
        (line,) = self._read_lines([detector.text_ink])
        if len(line.text) <= 1:
            (line,) = self._read_glyphs([detector.text_ink])
        if line.confidence > HIGH_CONFIDENCE or detector.is_blank:
            return line
        page = self._read_page(detector)
        return page if page.confidence > line.confidence + 0.1 or line.confidence < MIN_GLYPH_CONFIDENCE else line

    def _read_lines(self, inks: Sequence[Array]) -> list[Page]:
        hypotheses = self._recognizer.recognize_lines([detect_single_line(ink) for ink in inks])
        return [self._create_line_page(ink, hypothesis) for ink, hypothesis in zip(inks, hypotheses, strict=True)]

    def _create_line_page(self, ink: Array, hypothesis: LineHypothesis) -> Page:
        blocks = tuple(
            Block((create_upright_line(words, model_input, baseline_y=region.baseline[0][1]),))
            for region, words, model_input in self._decoder.decode_regions([hypothesis])
        )
        result = Page(blocks, (ink.shape[1], ink.shape[0]))
        if self._settings.layout == "line" and self._needs_detection(hypothesis):
            page = self._read_page(ComponentDetector(ink))
            if page.confidence > result.confidence + 0.05 and 2 * len(page.text) > len(result.text):
                longest_line = max(page.lines, key=lambda line: len(line.text))
                return page._replace(blocks=(Block((longest_line,)),))
        return result

    def _needs_detection(self, hypothesis: LineHypothesis) -> bool:
        """Whether the confidence suggests that the line is skewed, surrounded by noise or upside down."""
        if not MIN_CONFIDENCE < hypothesis.confidence < HIGH_CONFIDENCE:
            return hypothesis.confidence <= MIN_CONFIDENCE
        flipped_ink = hypothesis.model_input[::-1, ::-1][:, :FLIP_PROBE_WIDTH]
        (flipped,) = self._recognizer.recognize_lines([hypothesis.region._replace(ink=flipped_ink)])
        return flipped.confidence > hypothesis.confidence

    def _read_glyphs(self, inks: Sequence[Array]) -> list[Page]:
        results = self._recognizer.recognize_glyphs(inks)
        return [self._create_glyph_page(ink, *result) for ink, result in zip(inks, results, strict=True)]

    def _create_glyph_page(self, ink: Array, guesses: Predictions, model_input: Array) -> Page:
        if (not guesses or guesses[0][1] < HIGH_CONFIDENCE) and is_tight_crop(ink):  # the polarity may be wrong
            ((inverted_guesses, inverted_input),) = self._recognizer.recognize_glyphs([np.pad(255 - ink, 2)])
            if inverted_guesses and (not guesses or inverted_guesses[0][1] > guesses[0][1] + 0.2):
                guesses, model_input = inverted_guesses, inverted_input
        size = ink.shape[1], ink.shape[0]
        if not guesses:
            return Page((), size)
        guesses = self._decoder.decode_guesses(guesses)
        polygon = create_polygon(find_ink_box(ink))
        glyph = Character(*guesses[0], guesses[1 : 1 + MAX_ALTERNATIVES], polygon, model_input)
        return create_glyph_page(glyph, guesses, size)
