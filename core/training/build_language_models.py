"""Rebuilds the bundled language models from the corpora of the `print` recipe.

python -m glyphtron.core.training.build_language_models OUTPUT_DIRECTORY
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from glyphtron.core.serialization import write_arrays
from glyphtron.core.text.corpus import read_corpora
from glyphtron.core.text.language_model import BITS_PER_LETTER, COST_UNIT, ORDER, CharacterLanguageModel, encode_ngrams
from glyphtron.core.text.languages import list_languages
from glyphtron.core.training.recipe import load_recipe

COMMON_WORD_COUNT = 1200
CONTEXT_SMOOTHING = 1.5  # added to each context's count, which discounts rare contexts
FREQUENCY_EXPONENT = 0.75  # keeps frequent words from dominating the n-gram counts


def build_language_model(alphabet: str, text: str) -> CharacterLanguageModel:
    word_counts = Counter(re.findall(rf"\b[{alphabet}]+\b", text.lower()))
    ngrams, word_indices = encode_ngrams(list(word_counts), alphabet)
    weights = np.array(list(word_counts.values()))[word_indices] ** FREQUENCY_EXPONENT
    keys, costs = [], []
    for length in range(1, ORDER + 1):
        unique_keys, key_indices = np.unique(ngrams & (1 << length * BITS_PER_LETTER) - 1, return_inverse=True)
        counts = np.bincount(key_indices, weights)
        _, contexts = np.unique(unique_keys >> BITS_PER_LETTER, return_inverse=True)
        key_costs = -np.log(counts / (np.bincount(contexts, counts)[contexts] + CONTEXT_SMOOTHING)) / COST_UNIT
        keys.append(unique_keys[counts > 1])
        costs.append(key_costs[counts > 1].round().clip(0, 255).astype(np.uint8))
    common = " ".join(word for word, _ in word_counts.most_common(COMMON_WORD_COUNT)).encode()
    return CharacterLanguageModel(
        alphabet, np.concatenate(keys), np.concatenate(costs), np.frombuffer(common, np.uint8)
    )


def write_language_models(output_directory: Path) -> None:
    sources = load_recipe("print").data.texts
    corpora = list(zip(sources, read_corpora(sources), strict=True))
    for language in list_languages():
        text = " ".join(word for source, words in corpora if source.language == language.code for word in words)
        model = build_language_model(language.alphabet, text)
        arrays = {"keys": model.keys, "costs": model.costs, "common": model.common}
        write_arrays(output_directory / f"{language.code}.npz", arrays)


if __name__ == "__main__":
    write_language_models(Path(sys.argv[1]))
