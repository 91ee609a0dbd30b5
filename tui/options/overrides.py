"""Application of option values to settings."""

import argparse
from collections.abc import Iterable, Mapping

from glyphtron.core.errors import InputError
from glyphtron.core.settings import Settings
from glyphtron.tui.options.option import Option


def apply_options[S: Settings](settings: S, overrides: Mapping[str, object], options: Iterable[Option]) -> S:
    """Return `settings` with `overrides` applied. An invalid value is reported by the flag of its option."""
    converted = dict(overrides)
    for option in options:
        if option.key in overrides:
            converted[option.key] = option.convert_value(overrides[option.key])
    return settings.apply_overrides(converted)


def apply_arguments[S: Settings](settings: S, overrides: Mapping[str, object], options: Iterable[Option]) -> S:
    """Like `apply_options`, but an invalid value is a usage error."""
    try:
        return apply_options(settings, overrides, options)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def filter_valid_overrides(
    settings: Settings, overrides: Mapping[str, object], options: Iterable[Option]
) -> dict[str, object]:
    """Return `overrides` without the entries that `settings` rejects."""
    options = tuple(options)
    valid: dict[str, object] = {}
    # The second pass accepts values that depend on a later entry; for example, step activation depends on `hidden`.
    for key, value in [*overrides.items(), *overrides.items()]:
        try:
            apply_options(settings, valid | {key: value}, options)
        except InputError:
            continue
        valid[key] = value
    return valid


def restore_settings[S: Settings](defaults: S, overrides: Mapping[str, object], options: Iterable[Option]) -> S:
    """Apply stored `overrides`, skipping those that are unknown or invalid."""
    options = tuple(options)
    return apply_options(defaults, filter_valid_overrides(defaults, overrides, options), options)
