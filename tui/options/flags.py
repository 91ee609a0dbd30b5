"""Conversion between options and command-line flags."""

import argparse
from collections.abc import Iterable
from typing import Any

from glyphtron.core.settings import Settings
from glyphtron.tui.arguments import parse_name_or_path
from glyphtron.tui.options.option import Option


def add_options(parser: argparse.ArgumentParser, title: str, options: Iterable[Option], multiple: bool = False) -> None:
    """Add `options` as an argument group. With `multiple`, each flag takes one or more values."""
    group = parser.add_argument_group(title)
    for option in options:
        keywords: dict[str, Any]
        if option.is_switch:
            keywords = {"action": "store_const", "const": not option.is_negated}
        else:
            parse = parse_name_or_path if option.accepts_path else option.parse_value
            keywords = {"metavar": option.metavar, "type": parse, "nargs": "+" if multiple else None}
        help_text = f"disable {option.help}" if option.is_negated else option.help
        group.add_argument(option.flag, dest=option.key, default=argparse.SUPPRESS, help=help_text, **keywords)


def get_overrides(arguments: argparse.Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """Return the values of the flags that were given, by dotted key."""
    return {option.key: getattr(arguments, option.key) for option in options if option.key in arguments}


def format_flags(settings: Settings, defaults: Settings, options: Iterable[Option]) -> list[str]:
    """Return the command-line arguments for the values in `settings` that differ from `defaults`."""
    arguments = []
    for option in options:
        value = settings.get_value(option.key)
        if value == defaults.get_value(option.key):
            continue
        text = option.format_value(value)
        if option.is_switch:
            arguments.append(option.flag)
        elif text.startswith("-"):
            arguments.append(f"{option.flag}={text}")
        else:
            arguments += [option.flag, text]
    return arguments
