import pytest

from glyphtron.core.errors import SettingError
from glyphtron.core.read import ReadSettings
from glyphtron.core.text.language_model import load_language_model
from glyphtron.core.text.languages import detect_languages, list_languages
from glyphtron.core.text.scripts import get_script
from glyphtron.core.training.build_language_models import build_language_model


@pytest.mark.parametrize("language", list_languages(), ids=lambda language: language.code)
def test_each_language_has_a_language_model_and_an_alphabet_in_its_script(language):
    assert set(map(get_script, language.alphabet)) == {language.script}
    assert set(load_language_model(language.code).common.tobytes().decode()) <= {" ", *language.alphabet}
    assert ReadSettings.parse({"languages": [language.code]}, "test").languages == (language.code,)


def test_unknown_language_is_a_setting_error():
    with pytest.raises(SettingError) as error:
        ReadSettings().apply_overrides({"languages": ["xx"]})
    assert error.value.key == "languages"


@pytest.mark.parametrize(
    ("text", "hints", "expected"),
    [
        ("plain text", [], ["en"]),
        ("déjà vu", [], ["en"]),
        ("plain text", ["cs"], ["cs"]),
        ("Včera večer", [], ["cs"]),
        ("файл report", ["en"], ["en", "ru"]),
    ],
)
def test_languages_are_detected_from_hints_and_letters(text, hints, expected):
    assert [language.code for language in detect_languages(text, hints)] == expected


def test_language_model_of_a_new_alphabet_prefers_its_corpus():
    model = build_language_model("αβγδ", "αβγ βγδ αβδ " * 10)
    known_cost, unknown_cost = model.compute_costs(["αβγ", "γβα"])
    assert known_cost < unknown_cost
