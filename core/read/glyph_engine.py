"""The OCR pipeline of a glyph model: a single character, or rows of separate ones such as a handwritten number."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import Components
from glyphtron.core.imaging.geometry import estimate_glyph_height, get_heights
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, isolate_glyph
from glyphtron.core.imaging.ink import extract_ink
from glyphtron.core.nn.model import Model
from glyphtron.core.read.detection.glyph_segmentation import Segment, segment_glyphs
from glyphtron.core.read.detection.ruling_lines import remove_ruling_lines
from glyphtron.core.read.document import (
    Block,
    Character,
    Line,
    Page,
    Word,
    create_glyph_page,
    create_polygon,
    create_upright_line,
    get_resolution,
    merge_boxes,
)
from glyphtron.core.read.recognition.glyphs import GlyphRecognizer, reject_glyph
from glyphtron.core.read.settings import ReadSettings

MAX_PUNCTUATION_HEIGHT = 0.35  # in row heights; a shorter segment is a dash or period, unless the model has that label
MAX_GLYPH_PARTS = 4


class GlyphEngine:
    def __init__(self, model: Model, settings: ReadSettings) -> None:
        self._labels, self._settings = model.labels, settings
        self._preprocessing = model.header.get_preprocessing(GlyphPreprocessing)
        self._recognizer = GlyphRecognizer(model, settings)

    def read_images(self, images: Sequence[Image.Image]) -> list[Page]:
        return [self._read_ink(extract_ink(image))._replace(resolution=get_resolution(image)) for image in images]

    def _read_ink(self, ink: Array) -> Page:
        size = ink.shape[1], ink.shape[0]
        components = Components(ink > self._preprocessing.ink_threshold)
        if self._settings.layout != "glyph":
            glyph_height = estimate_glyph_height(get_heights(components.boxes))
            ink, components = remove_ruling_lines(ink, components, glyph_height, min_length=3.5)
        rows = segment_glyphs(ink, components, self._preprocessing.speck_fraction)
        segments = [segment for row in rows for segment in row]
        if not segments:
            return Page((), size)
        box = merge_boxes(segment.box for segment in segments)
        ((glyph, guesses),) = self._recognizer.recognize_glyphs([isolate_glyph(ink, self._preprocessing)], [box])
        glyph_page = create_glyph_page(glyph, guesses, size)
        if self._settings.layout == "glyph" or len(segments) == 1 or not self._preprocessing.align:
            return glyph_page
        lines = tuple(line for row in rows if (line := self._read_row(row)))
        if self._settings.layout == "auto" and glyph_page.blocks and _is_multipart_glyph(rows, lines, glyph.confidence):
            return glyph_page
        if not lines:  # no segment was recognized as an allowed character
            return create_glyph_page(reject_glyph(glyph, guesses), guesses, size)
        return Page((Block(lines),), size)

    def _read_row(self, row: list[Segment]) -> Line | None:
        """Recognize one row. Return None if the settings allow none of its characters."""
        results = self._recognizer.recognize_glyphs([segment.ink for segment in row], [segment.box for segment in row])
        row_height = float(np.quantile([len(segment.ink) for segment in row], 0.75))
        gaps = [right.box[0] - left.box[2] for left, right in pairwise(row)]
        min_space = max(0.6 * row_height, 1.9 * float(np.median(gaps))) if gaps else 0
        groups: list[list[tuple[Character, Segment]]] = []
        for (glyph, _), segment, gap in zip(results, row, [0, *gaps], strict=True):
            character = self._substitute_punctuation(glyph, segment, row_height)
            if not self._settings.allows_text(character.text):
                continue
            if not groups or (gap > min_space and self._settings.allows_text(" ")):
                groups.append([])
            groups[-1].append((character, segment))
        if not groups:
            return None
        words = tuple(map(_create_word, groups))
        bitmaps = [glyph.model_input for word in words for glyph in word.characters if glyph.model_input is not None]
        return create_upright_line(words, np.hstack(bitmaps))

    def _substitute_punctuation(self, character: Character, segment: Segment, row_height: float) -> Character:
        height, width = segment.ink.shape
        punctuation = "-" if width > 1.5 * height else "."
        if height < MAX_PUNCTUATION_HEIGHT * row_height and punctuation not in self._labels:
            return character._replace(text=punctuation, confidence=1.0, alternatives=())
        return character


def _create_word(group: list[tuple[Character, Segment]]) -> Word:
    box = merge_boxes(segment.box for _, segment in group)
    return Word(tuple(character for character, _ in group), create_polygon(box))


def _is_multipart_glyph(rows: list[list[Segment]], lines: tuple[Line, ...], glyph_confidence: float) -> bool:
    """Whether the segments are the parts of one character, such as Ы or =, given its confidence as a whole."""
    segments = [segment for row in rows for segment in row]
    left, top, right, bottom = merge_boxes(segment.box for segment in segments)
    if len(segments) > MAX_GLYPH_PARTS or right - left >= 1.6 * (bottom - top):
        return False
    segment_confidence = min((word.confidence for line in lines for word in line.words), default=0)
    has_full_height_segments = all(len(segment.ink) > 0.6 * (bottom - top) for segment in segments)
    return glyph_confidence > segment_confidence + (0.05 if has_full_height_segments else -0.3)
