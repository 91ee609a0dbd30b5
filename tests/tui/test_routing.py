from pathlib import Path

import pytest

from glyphtron.tui.routing import choose_screen


@pytest.mark.parametrize(
    ("name", "expected_screens"),
    [
        ("a.png", "art read art"),
        ("a.ANS", "art art art"),
        ("a.json", "art art art"),
        ("a.ttf", "train train art"),
        ("a.csv", "train train train"),
        ("a.toml", "train train train"),
        (".", "train read art"),
        ("digits", "read read read"),
    ],
)
def test_screen_depends_on_the_file_type_and_the_current_screen(name, expected_screens):
    if Path(name).suffix:
        Path(name).touch()
    assert [choose_screen(Path(name), current) for current in ("train", "read", "art")] == expected_screens.split()


@pytest.mark.parametrize(
    ("names", "expected_screen"),
    [
        ("a.jpg b.ans notes.txt", "art"),
        ("a.jpg b.jpg old/c.jpg", "art"),
        ("a.png a.gt.txt b.png b.gt.txt", "train"),
        ("0/a.png 1/a.png preview.png", "train"),
        ("a.ttf b.ttf specimen.png", "train"),
    ],
)
def test_directory_opens_as_a_gallery_unless_it_is_a_dataset(names, expected_screen):
    for path in (Path("files", name) for name in names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert choose_screen(Path("files")) == expected_screen
