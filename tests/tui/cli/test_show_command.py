"""`show` as a previewer, and banners on the command line."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from glyphtron.core.text.width import count_cells
from support import PHOTO, Terminal, run_command


def get_lines(result):
    return re.sub(r"\x1b\[[\d;]*m", "", result.stdout).splitlines()


def save_photos(count):
    Path("photos").mkdir()
    for number in range(1, count + 1):
        Image.new("RGB", (40, 30), "navy").save(f"photos/{number}.png")


def test_art_file_is_shown_without_heavy_imports():
    Path("a.ans").write_bytes(b"\x1b[38;2;255;0;0m\xdb\r\n")
    script = "import sys; from glyphtron.tui.cli import main; main(['show', 'a.ans']); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    assert "█" in output
    assert not {"numpy", "PIL", "msgspec"} & set(output.split())


def test_image_is_shown_as_by_the_art_command():
    expected = run_command("art", PHOTO, "--size", "30x9").stdout
    assert run_command("show", PHOTO, "--size", "30x9").stdout == expected
    assert run_command("show", shutil.copy(PHOTO, "unnamed"), "--size", "30x9").stdout == expected
    assert run_command("show", "-", "--size", "30x9", input=PHOTO.read_bytes(), text=False).stdout.decode() == expected
    assert run_command("show", "-", input=expected.encode(), text=False).stdout.decode() == expected


@pytest.mark.parametrize("name", [PHOTO, "blocks.ans", "text.ans", "photos"], ids=lambda name: Path(name).stem)
def test_output_fits_the_fzf_pane(name, monkeypatch):
    save_photos(20)
    Path("blocks.ans").write_bytes(b"\x1b[31m" + b"\xdb" * 80 * 90)
    Path("text.ans").write_bytes(b"0123456789" * 8 * 90)
    monkeypatch.setenv("FZF_PREVIEW_COLUMNS", "38")
    monkeypatch.setenv("FZF_PREVIEW_LINES", "20")
    lines = get_lines(run_command("show", name))
    assert 30 < max(map(len, lines)) <= 38
    assert 10 < len(lines) <= 20


def test_wide_block_art_is_reduced_and_wide_text_is_cropped():
    Path("blocks.ans").write_bytes((b"\x1b[31m" + b"\xdb" * 40 + b"\x1b[32m" + b"\xdb" * 40) * 8)
    Path("text.ans").write_bytes(b"0123456789" * 8)
    reduced = run_command("show", "blocks.ans", "--size", 20)
    assert len(get_lines(reduced)) == 2
    assert re.search(r"[34]1.*[34]2", reduced.stdout)
    assert get_lines(run_command("show", "text.ans", "--size", 12)) == ["012345678901"]


def test_directory_is_a_grid_with_names_that_survives_a_corrupt_file():
    save_photos(5)
    Path("photos/6.png").write_text("corrupt")
    shutil.copy(PHOTO, "photos/写真" + "の" * 20 + "\x1b[2J.jpg")
    result = run_command("show", "photos")
    captions = [line.split() for line in get_lines(result) if ".png" in line]
    assert captions == [["1.png", "2.png", "3.png", "4.png"], ["5.png", "6.png", "写真のの…1b[2J.jpg"]]
    assert max(map(count_cells, get_lines(result))) <= 80
    assert (result.returncode, result.stderr.count("\n"), "6.png" in result.stderr) == (1, 1, True)


def test_grid_counts_the_files_that_do_not_fit():
    save_photos(20)
    assert get_lines(run_command("show", "photos", "--size", "80x19"))[-1] == "and 12 more"
    assert run_command("show", "photos", "-o", "a.ansi").returncode == 2


def test_exact_colors_writes_rgb_to_a_pipe_and_a_file():
    Path("a.ans").write_bytes(b"\x1b[31mx")
    run_command("show", "a.ans", "--exact-colors", "-o", "a.ansi")
    assert "38;2;170;0;0" in run_command("show", "a.ans", "--exact-colors").stdout == Path("a.ansi").read_text()


def test_tall_animation_is_fitted_to_the_window():
    frames = [Image.new("RGB", (40, 80), color) for color in ("black", "navy")]
    for frame in frames:
        frame.paste("#C50F1F", (0, 70, 40, 80))
    frames[0].save("tall.gif", append_images=frames[1:], duration=20)
    with Terminal("art", "tall.gif", "--size", 40, "--indices") as terminal:
        assert terminal.wait_for_exit() == 0
    last_row = terminal.screen.buffer[22]
    assert ("red" in (last_row[22].fg, last_row[22].bg), last_row[23].bg) == (True, "default")


def test_banner_is_printed_or_saved():
    printed = run_command("art", "--text", "db-07", "--size", "80x3")
    assert re.fullmatch(r"([ ▀▄█]+\n){3}", printed.stdout)
    run_command("art", "--text", "db-07", "--text-rows", 3, "-o", "a.ansi")
    assert Path("a.ansi").read_text("utf-8") == printed.stdout


@pytest.mark.parametrize("arguments", [[], [PHOTO, "--text-color", "red"], ["--text", "a", "--text-rows", "2"]])
def test_invalid_banner_arguments_are_usage_errors(arguments):
    result = run_command("art", *arguments)
    assert (result.returncode, "--text" in result.stderr) == (2, True)
