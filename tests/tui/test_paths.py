from pathlib import Path

import pytest

from glyphtron.tui.paths import get_adjacent_path, parse_pasted_path


@pytest.mark.parametrize(
    "text",
    ["{}/it's b.png\n", '"{}/it\'s b.png"', "'{}/it'\\''s b.png' ", "{}/it\\'s\\ b.png", "file://{}/it's%20b.png"],
)
def test_pasted_path_is_unquoted(text, tmp_path):
    (tmp_path / "it's b.png").touch()
    assert parse_pasted_path(text.format(tmp_path)) == tmp_path / "it's b.png"


@pytest.mark.parametrize(("name", "step", "expected"), [("a", 1, "b"), ("a", -1, "c"), ("c", 1, "a"), ("x", 1, "a")])
def test_adjacent_path_wraps_around(name, step, expected):
    assert get_adjacent_path(Path(name), [Path("a"), Path("b"), Path("c")], step) == Path(expected)
