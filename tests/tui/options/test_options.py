from argparse import ArgumentParser

import pytest

from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.read.settings import ReadSettings
from glyphtron.core.training.recipe import Recipe
from glyphtron.tui.options import OptionError, add_options, apply_options, format_flags, get_overrides, restore_settings
from glyphtron.tui.options.art import ART_OPTIONS
from glyphtron.tui.options.read import READ_OPTIONS
from glyphtron.tui.options.train import TRAIN_OPTIONS

OPTIONS = {ArtSettings: ART_OPTIONS, ReadSettings: READ_OPTIONS, Recipe: TRAIN_OPTIONS}


def parse_flags(settings_type, flags):
    parser, options = ArgumentParser(), OPTIONS[settings_type]
    add_options(parser, "options", options)
    return apply_options(settings_type(), get_overrides(parser.parse_args(flags), options), options)


@pytest.mark.parametrize(
    ("settings_type", "flag", "key", "expected"),
    [
        (ArtSettings, "--dither=.5", "dither", 0.5),
        (ArtSettings, "--dither=0,5", "dither", 0.5),
        (ArtSettings, "--passes=+2.0", "passes", 2),
        (ArtSettings, "--crop=1, 2,.5,4", "crop", (1, 2, 0.5, 4)),
        (ArtSettings, "--no-ice", "ice", False),
        (ArtSettings, "--glyphs=-01", "glyphs", "-01"),
        (ReadSettings, "--lang=cs,en", "languages", ("cs", "en")),
        (ReadSettings, "--lang=auto", "languages", ()),
        (ReadSettings, "--threshold=auto", "threshold", None),
        (ReadSettings, "--allow=0123", "allowed", "0123"),
        (Recipe, "--rate=1.2345678e-3", "learning.rate", 0.0012345678),
        (Recipe, "--hidden=None", "network.hidden", ()),
        (Recipe, "--initial=-.1,.1", "network.initial", (-0.1, 0.1)),
        (Recipe, "--initial=auto", "network.initial", None),
    ],
)
def test_flag_parses_and_round_trips(settings_type, flag, key, expected):
    settings = parse_flags(settings_type, [flag])
    assert settings.get_value(key) == expected
    assert parse_flags(settings_type, format_flags(settings, settings_type(), OPTIONS[settings_type])) == settings


@pytest.mark.parametrize(
    ("settings_type", "flag", "message"),
    [
        (ReadSettings, "--lang=de", "invalid --lang value 'de': expected en, cs or ru"),
        (ReadSettings, "--shifts=1.5", "invalid --shifts value '1.5': expected an integer >= 0 and <= 5"),
        (ArtSettings, "--dither=auto", "invalid --dither value 'auto': expected a number >= 0 and <= 1"),
        (Recipe, "--optimizer=x", "invalid --optimizer value 'x': expected sgd, adamw or muon"),
    ],
)
def test_error_names_the_flag_value_and_type(settings_type, flag, message):
    with pytest.raises(OptionError) as raised:
        parse_flags(settings_type, [flag])
    assert str(raised.value) == message


def test_every_choice_is_valid():
    for option in (*ART_OPTIONS, *READ_OPTIONS, *TRAIN_OPTIONS):
        for choice in option.choices:
            assert option.format_value(option.convert_value(option.parse_value(choice))) == choice


def test_restore_accepts_a_value_that_depends_on_a_later_one():
    defaults = Recipe().apply_overrides({"network.hidden": [30]})
    stored = {"network.activation": "step", "network.hidden": [], "unknown.key": 1, "seed": "x"}
    assert restore_settings(defaults, stored, TRAIN_OPTIONS) == Recipe().apply_overrides({"network.activation": "step"})
