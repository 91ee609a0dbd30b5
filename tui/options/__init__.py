"""Option definitions: each setting's command-line flag, its row in the settings form, and its formatting."""

from glyphtron.tui.options.flags import add_options, format_flags, get_overrides
from glyphtron.tui.options.option import Option, OptionError, create_option
from glyphtron.tui.options.overrides import apply_arguments, apply_options, filter_valid_overrides, restore_settings

__all__ = [
    "Option",
    "OptionError",
    "add_options",
    "apply_arguments",
    "apply_options",
    "create_option",
    "filter_valid_overrides",
    "format_flags",
    "get_overrides",
    "restore_settings",
]
