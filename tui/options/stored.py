"""Validation of the option values in the per-screen tables of settings.json."""

from glyphtron.tui.options.option import OptionError
lazy from glyphtron.tui.options.art import ART_OPTIONS
lazy from glyphtron.tui.options.read import READ_OPTIONS
lazy from glyphtron.tui.options.train import TRAIN_OPTIONS


def is_valid_stored_option(table_name: str, key: str, value: object) -> bool:
    options = {"art": ART_OPTIONS, "read": READ_OPTIONS, "train": TRAIN_OPTIONS}[table_name]
    option = next((option for option in options if option.key == key), None)
    if option is None:
        return False
    try:
        option.convert_value(value)
    except OptionError:
        return False
    return True
