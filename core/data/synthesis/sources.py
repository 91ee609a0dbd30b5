"""The fonts, texts and photographs that synthetic images are made from, as listed in a TOML file."""

import glob
import re
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
lazy import wordfreq

from glyphtron import assets
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import read_text, resolve_asset
from glyphtron.core.settings import Positive, Settings
from glyphtron.core.text.corpus import TextSource, read_corpora
from glyphtron.core.text.fonts import FontFace, find_faces
from glyphtron.core.text.tokenizer import Tokenizer

VOCABULARY_SIZE = 40_000
CORPUS_WORD_COUNT = 100_000
FREQUENCY_EXPONENT = 0.75  # below 1, so that rare words and their rare letters are drawn more often


class Vocabulary(Settings, frozen=True):
    language: str  # a language code of wordfreq
    weight: Positive = 1.0
    replacements: frozendict[str, str] = frozendict()  # regular expression to replacement, applied to each word
    transliteration: tuple[str, str] = ("", "")  # then each character of the first string becomes that of the second


class UnreadableScript(Settings, frozen=True):
    first: str  # the range of code points, inclusive
    last: str
    fonts: tuple[str, ...]


class SynthesisSources(Settings, frozen=True):
    alphabet: str
    fonts: frozendict[str, frozendict[str, Positive]]  # root directory to glob pattern to the weight of that family
    texts: tuple[TextSource, ...]  # the first supplies the words of paths and program code
    vocabularies: tuple[Vocabulary, ...] = ()
    homoglyphs: tuple[str, str] = ("", "")
    excluded_fonts: str = "^$"  # a regular expression for file names
    photos: tuple[str, ...] = ()  # glob patterns
    unreadable: tuple[UnreadableScript, ...] = ()

    def build_tokenizer(self) -> Tokenizer:
        return Tokenizer(frozendict(zip(*self.homoglyphs, strict=True)))

    def load_families(self) -> list[tuple[list[FontFace], float]]:
        return [
            ([face for face in find_faces(str(Path(root, pattern))) if not self._is_excluded(face)], weight)
            for root, families in self.fonts.items()
            for pattern, weight in families.items()
        ]

    def load_corpora(self) -> tuple[list[list[str]], list[float]]:
        """Return the running words of each text and vocabulary, and their weights."""
        corpora = [*read_corpora(self.texts), *map(_sample_corpus, self.vocabularies)]
        return corpora, [text.weight for text in self.texts] + [vocabulary.weight for vocabulary in self.vocabularies]

    def list_photos(self) -> list[Path]:
        photos: list[Path] = []
        for pattern in self.photos:
            if not (matches := sorted(glob.glob(pattern))):  # noqa: PTH207 - Path.glob rejects absolute patterns
                raise InputError(pattern, "matches no image; install the packages that the sources file lists")
            photos += map(Path, matches)
        return photos

    def _is_excluded(self, face: FontFace) -> bool:
        return bool(re.search(self.excluded_fonts, face.path.name))


def load_sources(name: str) -> SynthesisSources:
    path = resolve_asset(name, assets.SOURCES, ".toml", "bundled source lists")
    with wrap_errors(name, "not valid TOML", tomllib.TOMLDecodeError):
        return SynthesisSources.parse(tomllib.loads(read_text(path)), name)


def _sample_corpus(vocabulary: Vocabulary) -> list[str]:
    """Draw words by frequency, and add the capitals and punctuation of running text."""
    if not find_spec("wordfreq"):
        raise InputError("vocabularies", "require the wordfreq package; install glyphtron with its `train` extra")
    with wrap_errors("vocabularies", f"invalid language {vocabulary.language!r}", LookupError):
        frequencies = wordfreq.get_frequency_dict(vocabulary.language, "small")
    words = [word for word in frequencies if "0" not in word][:VOCABULARY_SIZE]  # it folds all digits to 0
    weights = np.array([frequencies[word] for word in words]) ** FREQUENCY_EXPONENT
    wordfreq.get_frequency_dict.cache_clear()  # it would keep every language in memory
    wordfreq.get_frequency_list.cache_clear()
    word_list = "\n".join(words)
    for pattern, replacement in vocabulary.replacements.items():
        word_list = re.sub(pattern, replacement, word_list, flags=re.MULTILINE)
    words = word_list.translate(str.maketrans(*vocabulary.transliteration)).split("\n")
    rng = np.random.default_rng(0)
    indices = rng.choice(len(words), CORPUS_WORD_COUNT, p=weights / weights.sum()).tolist()
    suffixes = rng.choice(["", ",", "."], CORPUS_WORD_COUNT, p=[0.86, 0.08, 0.06]).tolist()
    capitals = (np.roll(suffixes, 1) == ".") | (rng.random(CORPUS_WORD_COUNT) < 0.08)
    return [
        sys.intern((words[index].capitalize() if is_capitalized else words[index]) + suffix)  # repeats share memory
        for index, suffix, is_capitalized in zip(indices, suffixes, capitals.tolist(), strict=True)
    ]
