"""A character 5-gram language model of single words, with backoff."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.serialization import read_arrays
from glyphtron.core.text.languages import get_language

ORDER = 5
BITS_PER_LETTER = 6
BOUNDARY_CODE, UNKNOWN_CODE = 1, 2  # the letter codes of a word boundary and of a letter outside the alphabet
SUFFIX_MASKS = np.array([[(1 << length * BITS_PER_LETTER) - 1] for length in range(ORDER, 0, -1)], np.uint32)
COST_UNIT = 1 / 16
BACKOFF_COST = 1.2  # added for each context letter that backoff removes
UNSEEN_COST = 6.2
MAX_FILE_BYTES = 1 << 24


class CharacterLanguageModel(NamedTuple):
    """Costs are negative log probabilities. A key packs up to ORDER letter codes, the last in the lowest bits."""

    alphabet: str
    keys: Array  # sorted uint32
    costs: Array  # uint8, in COST_UNIT
    common: Array  # the most frequent words in descending order of frequency, as UTF-8 bytes

    def compute_costs(self, words: Sequence[str]) -> Array:
        """Return the cost of each word, ignoring case."""
        ngrams, word_indices = encode_ngrams(words, self.alphabet)
        keys = ngrams & SUFFIX_MASKS
        indices = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        is_known = self.keys[indices] == keys
        costs = np.where(is_known, self.costs[indices] * COST_UNIT, UNSEEN_COST)
        costs = costs + BACKOFF_COST * np.arange(ORDER)[:, None]
        backoffs = np.where(is_known.any(axis=0), is_known.argmax(axis=0), ORDER - 1)
        return np.bincount(word_indices, costs[backoffs, np.arange(len(ngrams))], len(words))

    def sample_words(self) -> list[str]:
        """Return a fixed Zipf sample of the common words, some capitalized or followed by punctuation."""
        vocabulary, rng = np.array(self.common.tobytes().decode().split()), np.random.default_rng(0)
        frequencies = 1 / np.arange(20, 20 + len(vocabulary))
        words = rng.choice(vocabulary, 20_000, p=frequencies / frequencies.sum())
        words = np.where(rng.random(len(words)) < 0.12, np.char.capitalize(words), words)
        return list(np.char.add(words, rng.choice(["", ",", "."], len(words), p=[0.86, 0.08, 0.06])).tolist())


@cache
def load_language_model(code: str) -> CharacterLanguageModel:
    arrays = read_arrays(assets.LANGUAGE_MODELS / f"{code}.npz", MAX_FILE_BYTES)
    return CharacterLanguageModel(get_language(code).alphabet, **arrays)


def encode_ngrams(words: Sequence[str], alphabet: str) -> tuple[Array, Array]:
    """Return the key of the n-gram that ends at each letter and at each word end, and the index of its word."""
    padding = " " * (ORDER - 1)
    text = (padding + padding.join(words) + " ").lower()
    encoded = text.translate({ord(letter): _encode_letter(letter, alphabet) for letter in set(text)})
    codes = np.frombuffer(encoded.encode(), np.uint8)
    ngrams = np.convolve(codes, 1 << BITS_PER_LETTER * np.arange(ORDER), "valid").astype(np.uint32)
    is_letter = codes[len(padding) :] != BOUNDARY_CODE
    follows_letter = codes[len(padding) - 1 : -1] != BOUNDARY_CODE
    is_in_word = is_letter | follows_letter
    return ngrams[is_in_word], (np.cumsum(is_letter & ~follows_letter) - 1)[is_in_word]


@cache
def _encode_letter(letter: str, alphabet: str) -> int:
    """Return the code of `letter`. A diacritic that `alphabet` lacks, as in a loanword, is stripped."""
    if letter == " ":
        return BOUNDARY_CODE
    index = alphabet.find(letter if letter in alphabet else unicodedata.normalize("NFD", letter)[0])
    return UNKNOWN_CODE + 1 + index  # `index` is -1 for an unknown letter
