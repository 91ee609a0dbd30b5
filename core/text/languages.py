"""The supported languages and scripts, loaded from assets/language_models/languages.json.

To add a language, add its entry there and build its `CODE.npz` with `training.build_language_models`.
"""

import re
from collections.abc import Sequence

import msgspec

from glyphtron import assets


class Script(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A non-default script. The default language's script covers all characters outside these scripts."""

    name: str
    first: str  # the inclusive bounds of its Unicode range
    last: str
    homoglyphs: str = ""  # its letters that are identical in shape to letters of the default script
    canonical: str = ""  # those letters of the default script, in the same order


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    script: str
    alphabet: str  # lowercase; the order defines the letter codes in its language model
    detection_pattern: str = ""  # a regular expression for its distinctive non-ASCII letters
    detection_threshold: float = 0.0  # the language is detected if the matches exceed this fraction of a text's length
    sampling_weight: float = 1.0  # the language's weight in synthetic training text, if the recipe has no corpora


class _Catalog(msgspec.Struct, frozen=True):
    scripts: tuple[Script, ...]
    languages: tuple[Language, ...]  # the first is the default


_CATALOG = msgspec.json.decode((assets.LANGUAGE_MODELS / "languages.json").read_bytes(), type=_Catalog)
SCRIPTS = _CATALOG.scripts
DEFAULT_LANGUAGE = _CATALOG.languages[0]


def list_languages() -> tuple[Language, ...]:
    return _CATALOG.languages


def get_language(code: str) -> Language:
    return {language.code: language for language in list_languages()}[code]


def detect_languages(text: str, hints: Sequence[str]) -> list[Language]:
    """Return the languages whose code is in `hints` or whose letters occur in `text`; if none, the default."""
    languages = [get_language(code) for code in hints]
    if not text.isascii():
        languages += [language for language in list_languages() if _matches_language(text, language)]
    return list(dict.fromkeys(languages)) or [DEFAULT_LANGUAGE]


def _matches_language(text: str, language: Language) -> bool:
    if not language.detection_pattern:
        return False
    return len(re.findall(language.detection_pattern, text)) > language.detection_threshold * len(text)
