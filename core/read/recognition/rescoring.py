"""Language model rescoring, which changes only low-confidence characters."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glyphtron.core.read.document import Predictions
from glyphtron.core.read.recognition.homoglyphs import DIGIT, LETTERS, HomoglyphResolver
from glyphtron.core.text.language_model import load_language_model
from glyphtron.core.text.languages import DEFAULT_LANGUAGE, Language, list_languages
from glyphtron.core.text.scripts import DEFAULT_SCRIPT, get_script

FIXED_CONFIDENCE = 0.97  # a character with at least this probability is never changed
BEAM_WIDTH = 16
BEAM_THRESHOLD = 7.0  # paths whose cost exceeds the minimum by this margin are pruned
LANGUAGE_MODEL_WEIGHT = 0.6  # the weight of the language model cost relative to the network cost
TYPICAL_LETTER_COST = 1.7  # subtracted for each letter, so that short candidates are not favored
MAX_LETTER_COST = 3.2  # a candidate with a higher mean cost is not a word, and rescoring is skipped
ANOMALY_PENALTY = 3.0  # the cost of a digit, symbol or capital among letters, or of an unexpected script or language
CAPITAL_PENALTY = 1.2  # the cost of a capital in a mostly lowercase line, where c and C may differ only in size
DOUBLE_QUOTES = frozendict({"‘": "“", "’": "”", "'": '"'})
SENTENCE_ENDS = (".", "!", "?", ":")
UNCERTAIN = "\0"  # the placeholder for a low-confidence character
ROMAN_NUMERAL = re.compile(r"[IVXL]{2,}\W*")
ANOMALY = re.compile(
    r"""\d[^\W\d_] | [^\W\d_]\d                    # a digit adjacent to a letter
    | [^\W\d_] [^\w\s'’/@–—-]+ (?=\w)              # punctuation inside a word
    | [^\w\s.,;:!?'"‘’“”„«»()@–—-]                # a symbol
    | ["“”](?=['"‘’“”]) | ['‘’](?=["“”]) | [–—](?=[–—-]) | -(?=[–—]) | (?<=\S)-(?=-)  # a duplicated quote or dash
    | (?<=\w)\s[,.-] | (?<=\w)["“]\w""",
    re.VERBOSE,
)


class Candidate(NamedTuple):
    """One transcription of a word."""

    cost: float  # the negative log probability according to the network
    labels: tuple[str, ...]  # one label per character position
    text: str


class LanguageScore(NamedTuple):
    cost: float
    letter_count: int


def rescore_words(
    positions: Sequence[Predictions], languages: Sequence[Language], resolver: HomoglyphResolver
) -> list[str]:
    """Return the label of each position, which may be empty. Homoglyphs remain canonical."""
    labels = [predictions[0][0] for predictions in positions]
    is_fixed = [predictions[0][1] >= FIXED_CONFIDENCE for predictions in positions]
    if all(is_fixed):
        return labels
    spaces = [-1, *(index for index, label in enumerate(labels) if label == " " and is_fixed[index]), len(labels)]
    spans = [slice(space + 1, end) for space, end in pairwise(spaces) if not all(is_fixed[space + 1 : end])]
    beams = [_generate_candidates(positions[span], languages) for span in spans]
    texts = [candidate.text for beam in beams if len(beam) > 1 for candidate in beam]
    scores = _compute_language_scores(texts, languages, resolver)
    line = "".join(labels)
    is_lowercase = sum(map(str.islower, line)) > 2 * sum(map(str.isupper, line))
    for span, beam in zip(spans, beams, strict=True):
        starts_sentence = span.start < 2 or labels[span.start - 2] in SENTENCE_ENDS
        best = _select_candidate(beam, scores, is_lowercase, starts_sentence) if len(beam) > 1 else beam[0]
        labels[span] = best.labels
    return _merge_single_quotes(labels, is_fixed)


def _generate_candidates(positions: Sequence[Predictions], languages: Sequence[Language]) -> list[Candidate]:
    """Return the beam search results, most probable first. An identifier or a number has only one candidate."""
    fixed_text = "".join([label if p >= FIXED_CONFIDENCE else UNCERTAIN for (label, p), *_ in positions])
    expected_scripts = {DEFAULT_SCRIPT, *(language.script for language in languages), *map(get_script, fixed_text)}
    beam: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for predictions in positions:
        best_label, best_probability = predictions[0]
        if best_probability >= FIXED_CONFIDENCE:
            beam = [(cost, (*path, best_label)) for cost, path in beam]
            continue
        steps = [
            ((0 if get_script(label) in expected_scripts else ANOMALY_PENALTY) - math.log(probability), label)
            for label, probability in predictions
        ]
        beam = sorted([(cost + step_cost, (*path, label)) for cost, path in beam for step_cost, label in steps])
        max_cost = beam[0][0] + BEAM_THRESHOLD
        beam = [(cost, path) for cost, path in beam[:BEAM_WIDTH] if cost < max_cost]
    candidates = [Candidate(cost, path, "".join(path)) for cost, path in beam]
    if _is_identifier(fixed_text) or ROMAN_NUMERAL.fullmatch(candidates[0].text):
        return candidates[:1]
    if DIGIT.search(fixed_text):  # in a number, uncertain characters may become digits but not letters
        return [min(candidates, key=lambda option: option.cost + ANOMALY_PENALTY * len(ANOMALY.findall(option.text)))]
    return candidates


def _select_candidate(
    candidates: list[Candidate], scores: dict[str, LanguageScore], is_lowercase: bool, starts_sentence: bool
) -> Candidate:
    """Return the best candidate. If `is_lowercase`, capitals are penalized, except at the start of a sentence."""

    def compute_total_cost(candidate: Candidate) -> float:
        text = candidate.text
        language_cost, letter_count = scores[text]
        cost = candidate.cost + LANGUAGE_MODEL_WEIGHT * (language_cost - TYPICAL_LETTER_COST * letter_count)
        cost += ANOMALY_PENALTY * (len(ANOMALY.findall(text)) + _count_mixed_case_words(text))
        if is_lowercase:
            cost += CAPITAL_PENALTY * sum(map(str.isupper, text[1:] if starts_sentence else text))
        return cost

    best = min(candidates, key=compute_total_cost)
    score = scores[best.text]
    return best if score.cost <= MAX_LETTER_COST * (score.letter_count + 1) else candidates[0]


def _merge_single_quotes(labels: list[str], is_fixed: list[bool]) -> list[str]:
    """Replace two consecutive single quotes by a double quote in place, unless both have a high confidence."""
    for first, second in pairwise([index for index, label in enumerate(labels) if label]):
        are_quotes = labels[first] in DOUBLE_QUOTES and labels[second] in DOUBLE_QUOTES
        if are_quotes and not (is_fixed[first] and is_fixed[second]):
            labels[first], labels[second] = "", DOUBLE_QUOTES[labels[second]]
    return labels


def _is_identifier(fixed_text: str) -> bool:
    """Whether the high-confidence characters in `fixed_text` cannot be part of a natural-language word."""
    is_alphanumeric = DIGIT.search(fixed_text) and LETTERS.search(fixed_text)
    return bool(is_alphanumeric or "_" in fixed_text or _count_mixed_case_words(fixed_text.replace(UNCERTAIN, "")))


def _count_mixed_case_words(text: str) -> int:
    return sum(not (word.islower() or word.isupper() or word.istitle()) for word in LETTERS.findall(text))


def _compute_language_scores(
    texts: list[str], languages: Sequence[Language], resolver: HomoglyphResolver
) -> dict[str, LanguageScore]:
    """Score each text, using for each of its words the language with the lowest cost."""
    words_by_text = {text: LETTERS.findall(text) for text in texts}
    vocabulary = list(dict.fromkeys(word for words in words_by_text.values() for word in words))
    word_costs: dict[str, float] = {}
    if vocabulary:
        other_scripts = set(map(get_script, set("".join(vocabulary)))) - {DEFAULT_SCRIPT}
        other_languages = [language for language in list_languages() if language.script in other_scripts]
        costs_by_language = []
        for language in dict.fromkeys([*languages, DEFAULT_LANGUAGE, *other_languages]):
            spellings = [resolver.convert_to_script(word, language.script) for word in vocabulary]
            costs = load_language_model(language.code).compute_costs(spellings)
            costs_by_language.append(costs if language in languages else costs + ANOMALY_PENALTY)
        word_costs = dict(zip(vocabulary, np.min(costs_by_language, axis=0).tolist(), strict=True))
    return {
        text: LanguageScore(sum([word_costs[word] for word in words]), sum(map(len, words)))
        for text, words in words_by_text.items()
    }
