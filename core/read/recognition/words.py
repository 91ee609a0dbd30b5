"""Conversion of line hypotheses to words: rescoring, homoglyph resolution and word segmentation."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.ink import INK_THRESHOLD
from glyphtron.core.read.document import Character, Predictions, Word
from glyphtron.core.read.recognition.homoglyphs import HomoglyphResolver
from glyphtron.core.read.recognition.hypothesis import CharacterPosition, LineHypothesis
from glyphtron.core.read.recognition.rescoring import rescore_words
from glyphtron.core.read.regions import RecognizedRegion
from glyphtron.core.read.settings import ReadSettings
from glyphtron.core.text.languages import Language, detect_languages, get_language
from glyphtron.core.text.tokenizer import Tokenizer

MAX_THIN_SPACE = 0.88  # a fraction of the line's median word gap
MAX_SIDE_BEARING = 0.62


class WordSpan(NamedTuple):
    characters: tuple[Character, ...]
    left: int  # `left` and `right` are x coordinates in the region's ink map
    right: int


class WordDecoder:
    def __init__(self, tokenizer: Tokenizer, settings: ReadSettings) -> None:
        self._homoglyphs, self._settings = tokenizer.homoglyphs, settings
        self._resolver = HomoglyphResolver(tokenizer, settings.allowed)

    def decode_regions(self, hypotheses: Sequence[LineHypothesis]) -> list[RecognizedRegion]:
        """Decode the regions of one page, whose languages are detected jointly. Regions without words are omitted."""
        languages = detect_languages(" ".join([line.text for line in hypotheses]), self._settings.languages)
        return [
            RecognizedRegion(line.region, words, line.model_input)
            for line in hypotheses
            if (words := self._decode_words(line, languages))
        ]

    def decode_guesses(self, guesses: Predictions) -> Predictions:
        """Resolve the homoglyphs among the labels predicted for a single character."""
        languages = [get_language(code) for code in self._settings.languages]
        return tuple((self._resolver.resolve_text(label, languages), probability) for label, probability in guesses)

    def _decode_words(self, line: LineHypothesis, languages: Sequence[Language]) -> tuple[Word, ...]:
        if self._settings.words:
            labels = rescore_words([position.predictions for position in line.positions], languages, self._resolver)
        else:
            labels = [position.predictions[0][0] for position in line.positions]
        positions = [position for position, label in zip(line.positions, labels, strict=True) if label]
        groups: list[list[tuple[str, CharacterPosition]]] = [[]]
        for text, position in zip(self._resolver.resolve_text("".join(labels), languages), positions, strict=True):
            if text != " ":
                groups[-1].append((text, position))
            elif self._settings.allows_text(" "):
                groups.append([])
        groups = [group for group in groups if group]
        if not groups:
            return ()
        extents = _find_word_extents(line.region.ink, [(group[0][1].x, group[-1][1].x) for group in groups])
        spans = [
            WordSpan(tuple([self._create_character(text, position.predictions) for text, position in group]), *extent)
            for group, extent in zip(groups, extents, strict=True)
        ]
        return tuple(
            Word(span.characters, line.region.slice_polygon(span.left, span.right))
            for span in _remove_false_spaces(spans)
        )

    def _create_character(self, text: str, predictions: Predictions) -> Character:
        if len(predictions) == 1:
            return Character(text, predictions[0][1])
        label = self._homoglyphs.get(text, text)
        alternatives = tuple(prediction for prediction in predictions if prediction[0] != label)
        return Character(text, dict(predictions).get(label, predictions[0][1]), alternatives)


def _remove_false_spaces(spans: list[WordSpan]) -> list[WordSpan]:
    """Join words across a thin space, as before ; : ! ?, or the side bearing of narrow monospaced punctuation."""
    if len(spans) < 2:
        return spans
    gaps = [following.left - preceding.right for preceding, following in pairwise(spans)]
    median_gap = sorted(gaps)[len(gaps) // 2]
    joined = spans[:1]
    for span, gap, next_gap in zip(spans[1:], gaps, [*gaps[1:], 0], strict=True):
        previous = joined[-1]
        last, first = previous.characters[-1].text, span.characters[0].text
        takes_thin_space = first in ";:!?,”’)—" or last in "(—" or (len(previous.characters) == 1 and last in "“‘")
        is_narrow = (first in "([.@" or last in "[.@") and last != "f"  # an f overhangs the space after it
        is_thin_space = takes_thin_space and gap < MAX_THIN_SPACE * max(median_gap, next_gap)
        if is_thin_space or (is_narrow and gap < MAX_SIDE_BEARING * median_gap):
            joined[-1] = WordSpan(previous.characters + span.characters, previous.left, span.right)
        else:
            joined.append(span)
    return joined


def _find_word_extents(ink: Array, estimates: list[tuple[float, float]]) -> list[tuple[int, int]]:
    """Return each word's range of ink columns, given CTC's estimates for its first and last character."""
    height, width = ink.shape
    columns = np.flatnonzero(ink.max(axis=0) > INK_THRESHOLD)
    # Ink more than one line height beyond the first or last character is noise.
    columns = columns[(columns > estimates[0][0] - height) & (columns < estimates[-1][1] + height)]
    if len(columns) < 2:
        return [(0, width)] * len(estimates)
    gaps = columns[1:] - columns[:-1]
    splits = []  # the index of the widest gap between each pair of consecutive words
    for (_, last), (first, _) in pairwise(columns.searchsorted(estimates).tolist()):
        start = min(max(last, 1), len(gaps)) - 1
        splits.append(start + int(gaps[start : max(first, start + 1)].argmax()))
    lefts, rights = columns[[0, *(split + 1 for split in splits)]].tolist(), columns[[*splits, -1]].tolist()
    return [(left, max(left, right) + 1) for left, right in zip(lefts, rights, strict=True)]
