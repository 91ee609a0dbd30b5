import copy
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from glyphtron.core.errors import InputError
from glyphtron.tui.options.stored import is_valid_stored_option
from glyphtron.tui.preferences import Preferences, get_preferences_path, load_preferences, save_preferences
from support import ROOT


@pytest.fixture
def path():
    get_preferences_path().parent.mkdir()
    return get_preferences_path()


@pytest.mark.parametrize("name", ["settings.json", "full-settings.json"])
def test_format_1_settings_load_completely_and_survive_a_save(name, path):
    shutil.copy(ROOT / "tests/fixtures/format-1" / name, path)
    stored = json.loads(path.read_bytes())
    preferences = load_preferences()
    assert preferences.to_dict() | {"format": 1} == stored
    for table_name in ("art", "read", "train"):
        assert all(is_valid_stored_option(table_name, key, value) for key, value in stored[table_name].items())
    save_preferences(copy.replace(preferences, preset="best"), preferences)
    assert json.loads(path.read_bytes()) == stored | {"preset": "best"}


def test_two_apps_merge_their_changes():
    shared = Preferences(art={"ice": False, "font": "vga"}, read={"languages": ["cs"]})
    save_preferences(shared)
    save_preferences(Preferences(classic=True, art={"font": "vga", "palette": "vga"}, read={"languages": []}), shared)
    save_preferences(Preferences(art=shared.art | {"glyphs": "ascii"}, read={"languages": ("cs",)}), shared)
    expected_art = {"font": "vga", "palette": "vga", "glyphs": "ascii"}
    assert load_preferences() == Preferences(classic=True, art=expected_art, read={"languages": []})


def test_concurrent_saves_lose_no_key():
    keys = [f"key{index}" for index in range(8)]
    with ThreadPoolExecutor(len(keys)) as executor:
        list(executor.map(save_preferences, [Preferences(art={key: 1}) for key in keys]))
    assert sorted(load_preferences().art) == keys


def test_invalid_top_level_keys_are_skipped(path):
    path.write_text('{"future": 1, "classic": [], "art": 5, "preset": "best"}')
    assert load_preferences() == Preferences(preset="best")


@pytest.mark.parametrize("content", ["{", "[]", '{"format": 2}', '{"format": "x"}'])
def test_unreadable_file_is_never_overwritten(content, path):
    path.write_text(content)
    with pytest.raises(InputError):
        save_preferences(Preferences(classic=True))
    assert path.read_text() == content


def test_undecodable_directory_name_round_trips():
    preferences = Preferences(directory=os.fsdecode(b"/\xff"))
    save_preferences(preferences)
    assert load_preferences() == preferences
