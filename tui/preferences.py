"""The app's persistent preferences, in settings.json. Several apps may share the file."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
lazy from filelock import FileLock

from glyphtron.core.errors import InputError, SettingError, wrap_errors
from glyphtron.core.files import get_data_directory, read_text, write_bytes
from glyphtron.core.serialization import migrate_format
from glyphtron.core.settings import Settings

type Fields = dict[str, Any]

MIGRATIONS: tuple[Callable[[Fields], Fields], ...] = ()
FORMAT = len(MIGRATIONS) + 1
LOCK_TIMEOUT_SECONDS = 10


class Preferences(Settings, frozen=True):
    """Each screen has a table of the settings that differ from its defaults, by dotted key."""

    classic: bool = False
    directory: str = msgspec.field(default="", name="folder")  # the file dialog's last directory
    preset: str = ""
    data: str = ""
    train: dict[str, Any] = msgspec.field(default_factory=dict)
    model: str = "print"
    read: dict[str, Any] = msgspec.field(default_factory=dict)
    art: dict[str, Any] = msgspec.field(default_factory=dict)


def get_preferences_path() -> Path:
    return get_data_directory() / "settings.json"


def load_preferences() -> Preferences:
    """Load the preferences, skipping unknown and invalid top-level keys. Each screen validates its own table."""
    path = get_preferences_path()
    valid_fields = {}
    for key, value in _read_fields(path).items():
        with suppress(SettingError):
            Preferences.parse({key: value}, path)
            valid_fields[key] = value
    return Preferences.parse(valid_fields, path)


def save_preferences(
    preferences: Preferences,
    previous: Preferences | None = None,
    is_removable: Callable[[str, str, object], bool] = lambda *_: True,
) -> None:
    """Merge the keys that differ from `previous` into the file, preserving all others.

    A key that a table no longer has is deleted only if `is_removable(table_name, key, value)`.
    """
    old_fields, new_fields = _to_json_fields(previous or Preferences()), _to_json_fields(preferences)
    if new_fields == old_fields:
        return
    path = get_preferences_path()
    with wrap_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), timeout=LOCK_TIMEOUT_SECONDS):
            stored = _read_fields(path)
            for name, value in _select_changes(old_fields, new_fields).items():
                if isinstance(value, dict):
                    old_table = old_fields[name]
                    removed = {key for key in old_table.keys() - value if is_removable(name, key, old_table[key])}
                    stored[name] = _merge_table(stored.get(name), _select_changes(old_table, value), removed)
                else:
                    stored[name] = value
            # Unlike msgspec, json can escape the surrogates of undecodable file names.
            write_bytes(path, json.dumps(stored | {"format": FORMAT}, indent=2).encode())


def _read_fields(path: Path) -> Fields:
    if not path.exists():
        return {}
    with wrap_errors(path, "invalid JSON", ValueError, RecursionError):
        fields = json.loads(read_text(path).strip() or "{}")
    if not isinstance(fields, dict):
        raise InputError(path, "expected a JSON object")
    return migrate_format(fields, fields.get("format", 1), MIGRATIONS, path, "settings")


def _to_json_fields(preferences: Preferences) -> Fields:
    """Convert `preferences` by a JSON round trip, so that tuples become lists and compare equal to loaded values."""
    fields: Fields = json.loads(json.dumps(preferences.to_dict()))
    return fields


def _select_changes(old: Fields, new: Fields) -> Fields:
    return {key: value for key, value in new.items() if key not in old or old[key] != value}


def _merge_table(stored_table: object, changes: Fields, removed_keys: set[str]) -> Fields:
    table = stored_table if isinstance(stored_table, dict) else {}
    return {key: value for key, value in table.items() if key not in removed_keys} | changes
