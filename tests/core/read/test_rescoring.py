import pytest

from glyphtron.core.read.recognition.homoglyphs import HomoglyphResolver
from glyphtron.core.read.recognition.rescoring import rescore_words
from glyphtron.core.text.languages import get_language
from glyphtron.core.text.scripts import DEFAULT_TOKENIZER
from glyphtron.core.text.tokenizer import Tokenizer

RESOLVER = HomoglyphResolver(DEFAULT_TOKENIZER)


def rescore_character(prefix, predictions, suffix, language="en"):
    before, after = ([((letter, 0.999),) for letter in text] for text in (prefix, suffix))
    return "".join(rescore_words([*before, tuple(predictions.items()), *after], [get_language(language)], RESOLVER))


@pytest.mark.parametrize(
    ("prefix", "predictions", "suffix", "language", "expected"),
    [
        ("th", {"c": 0.7, "e": 0.3}, "", "en", "the"),
        ("wor", {"1": 0.7, "l": 0.3}, "d", "en", "world"),
        ("hous", {"": 0.6, "e": 0.4}, "hold", "en", "household"),
        ("p", {"f": 0.7, "ř": 0.3}, "ed", "cs", "před"),
        ("чт", {"з": 0.7, "o": 0.3}, "бы", "ru", "чтoбы"),
        ("-", {"-": 0.8, "": 0.2}, "force", "en", "--force"),
        ("well-", {"-": 0.7, "": 0.3}, "known", "en", "well-known"),
        ("20", {"l": 0.7, "1": 0.3}, "9", "en", "2019"),
    ],
)
def test_language_model_corrects_a_low_confidence_character(prefix, predictions, suffix, language, expected):
    assert rescore_character(prefix, predictions, suffix, language) == expected


def test_high_confidence_character_is_not_changed():
    assert rescore_character("th", {"c": 0.975, "e": 0.025}, "") == "thc"


@pytest.mark.parametrize(("prefix", "suffix"), [("7th", ""), ("xTh", "Q"), ("my_th", ""), ("qxzjvth", "kq")])
def test_identifier_is_not_rescored(prefix, suffix):
    assert rescore_character(prefix, {"c": 0.6, "e": 0.4}, suffix) == f"{prefix}c{suffix}"


def test_script_is_resolved_for_each_word():
    resolved = RESOLVER.resolve_text("мы c тoбoй and a cop, фopмaт A4, XX вeк", [get_language("en")])
    assert resolved == "мы с тобой and a cop, формат A4, XX век"


def test_only_the_homoglyphs_of_the_tokenizer_are_resolved():
    resolver = HomoglyphResolver(Tokenizer(frozendict({"\u043e": "o"})))
    assert resolver.resolve_text("фopм", [get_language("ru")]) == "ф\u043epм"
