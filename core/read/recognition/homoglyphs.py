"""Homoglyph resolution. A line model has one label for letters of identical shape, so context selects the script."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

from glyphtron.core.text.language_model import load_language_model
from glyphtron.core.text.languages import DEFAULT_LANGUAGE, Language, list_languages
from glyphtron.core.text.scripts import DEFAULT_SCRIPT, get_script
from glyphtron.core.text.tokenizer import Tokenizer

LETTERS = re.compile(r"[^\W\d_]+")
DIGIT = re.compile(r"\d")
CLAUSE_END = re.compile(r"[,.;:!?()]")
ROMAN_NUMERAL = re.compile(r"[XCM]*X[XCM]*")
DEFAULT_SCRIPT_PENALTY = 1.0  # added to the default script's language model cost in a line with other scripts


class HomoglyphResolver:
    def __init__(self, tokenizer: Tokenizer, allowed: str = "") -> None:
        """If only some homoglyphs of a label are in `allowed`, the result uses one of those."""
        self._canonical = frozenset(tokenizer.homoglyphs.values())
        self._script_tables: dict[str, dict[int, str]] = {}
        for homoglyph, canonical in tokenizer.homoglyphs.items():
            self._script_tables.setdefault(get_script(homoglyph), {})[ord(canonical)] = homoglyph
        allowed_by_label = dict(zip(tokenizer.normalize_text(allowed), allowed, strict=True))
        self._allowed_table = {
            ord(character): allowed_by_label[label]
            for character in (*tokenizer.homoglyphs, *self._canonical)
            if character not in allowed and (label := tokenizer.normalize_text(character)) in allowed_by_label
        }

    def convert_to_script(self, text: str, script: str) -> str:
        """Replace each canonical character by its homoglyph in `script`, if it has one."""
        return text.translate(self._script_tables[script]) if script in self._script_tables else text

    def resolve_text(self, text: str, languages: Sequence[Language]) -> str:
        """Select each word's script by its unambiguous letters, else by its neighbors, else by the language models."""
        other_scripts = [language.script for language in languages if language.script != DEFAULT_SCRIPT]
        if other_scripts or not text.isascii():
            text = self._resolve_words(text, other_scripts[0] if other_scripts else DEFAULT_SCRIPT)
        return text.translate(self._allowed_table) if self._allowed_table else text

    def _resolve_words(self, text: str, fallback_script: str) -> str:
        words = list(LETTERS.finditer(text))
        scripts = [
            _find_majority(get_script(letter) for letter in word[0] if letter not in self._canonical) for word in words
        ]
        unambiguous = [index for index, script in enumerate(scripts) if script]
        clause_ends = [match.start() for match in CLAUSE_END.finditer(text)]
        clauses = [bisect_left(clause_ends, word.start()) for word in words]

        def infer_script(index: int) -> str:
            if not unambiguous:
                return fallback_script
            position = bisect_left(unambiguous, index)
            neighbors = unambiguous[max(position - 1, 0) : position + 1]
            same_clause = [neighbor for neighbor in neighbors if clauses[neighbor] == clauses[index]]
            # Words in the same clause have double weight.
            votes = (scripts[neighbor] for neighbor in neighbors + same_clause)
            return _find_majority(votes) or self._select_script_by_cost(words[index][0])

        characters = list(text)
        for index, (word, script) in enumerate(zip(words, scripts, strict=True)):
            if script or not _is_code_or_numeral(word):
                characters[word.start() : word.end()] = self.convert_to_script(word[0], script or infer_script(index))
        return "".join(characters)

    def _select_script_by_cost(self, word: str) -> str:
        def compute_cost(language: Language) -> float:
            spelling = self.convert_to_script(word, language.script)
            cost = float(load_language_model(language.code).compute_costs([spelling])[0])
            return cost + DEFAULT_SCRIPT_PENALTY if language == DEFAULT_LANGUAGE else cost

        candidates = [language for language in list_languages() if language.script in self._script_tables]
        return min([DEFAULT_LANGUAGE, *candidates], key=compute_cost).script


def _find_majority(scripts: Iterable[str]) -> str:
    """Return the most frequent script, or an empty string if there is none or a tie."""
    ranking = Counter(scripts).most_common(2)
    if not ranking or (len(ranking) == 2 and ranking[0][1] == ranking[1][1]):
        return ""
    return ranking[0][0]


def _is_code_or_numeral(word: re.Match[str]) -> bool:
    """Whether `word` is adjacent to a digit or is a Roman numeral. Both stay in the default script."""
    return bool(DIGIT.search(word.string, max(word.start() - 1, 0), word.end() + 1) or ROMAN_NUMERAL.fullmatch(word[0]))
