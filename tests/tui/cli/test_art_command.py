"""The art and show commands."""

import re
from pathlib import Path

import pytest
from PIL import Image

from support import PHOTO, Terminal, run_command

INDEXED_SGR_PATTERN = r"\x1b\[(?:(?:0|[349][0-7]|10[0-7]);?)+m"


def save_animation(name, loop=0):
    frames = [Image.new("RGB", (60, 30), "navy") for _ in range(3)]
    for step, frame in enumerate(frames):
        frame.paste("yellow", (20 * step, 0, 20 * step + 20, 10))
    frames[0].save(name, save_all=True, append_images=frames[1:], duration=60, loop=loop)
    return name


def test_piped_art_has_only_indexed_colors_and_takes_standard_input():
    result = run_command("art", "-", "--size", "30x7", "--stretch", "--score", input=PHOTO.read_bytes(), text=False)
    assert re.fullmatch(r"([ ░▒▓█▀▄▌▐]{30}\n){7}", re.sub(INDEXED_SGR_PATTERN, "", result.stdout.decode()))
    assert re.fullmatch(rb"error \d+\.\d\d\n", result.stderr)


@pytest.mark.parametrize(
    ("environment", "flags", "code"),
    [
        ({"COLORTERM": "truecolor"}, [], r"48;2;12;12;12"),
        ({}, [], r"48;5;\d+"),
        ({"TERM": "xterm"}, [], INDEXED_SGR_PATTERN),
        ({"COLORTERM": "truecolor"}, ["--indices"], INDEXED_SGR_PATTERN),
    ],
)
def test_art_fits_the_window_at_the_highest_color_depth(environment, flags, code):
    with Terminal("art", PHOTO, *flags, size=(50, 12), **environment) as terminal:
        assert terminal.wait_for_exit() == 0
    assert re.search(code, terminal.raw)
    assert (terminal.raw.count("\n"), terminal.screen.cursor.attrs.bg) == (11, "default")


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "dumb"}], ids=str)
@pytest.mark.parametrize("arguments", [("art", PHOTO), ("show", "a.ansi")], ids=["art", "show"])
def test_terminal_without_color_gets_art_without_escape_codes(arguments, environment):
    Path("a.ansi").write_text("\x1b[31;44m" + "▓▒░█\n" * 10, "utf-8")
    with Terminal(*arguments, **environment) as terminal:
        assert terminal.wait_for_exit() == 0
    assert re.fullmatch(r"([ ░▒▓█▀▄▌▐]+\r\n){10,}", terminal.raw)
    assert terminal.raw.strip()


def test_dumb_terminal_gets_one_frame_of_an_animation_even_with_color_flag():
    with Terminal("art", save_animation("a.gif"), "--size", 30, "--color", "full", TERM="dumb") as terminal:
        assert terminal.wait_for_exit() == 0
    assert re.fullmatch(r"([ ░▒▓█▀▄▌▐]{30}\r\n){8}", terminal.raw)


@pytest.mark.parametrize("arguments", [("art", PHOTO), ("show", "a.ansi")], ids=["art", "show"])
def test_output_replaces_a_foreign_file_only_with_force(arguments):
    Path("a.ansi").write_text("\x1b[31mtext\n")
    Image.new("L", (9, 9)).save("scan.png")
    content = Path("scan.png").read_bytes()
    result = run_command(*arguments, "-o", "scan.png")
    assert (result.returncode, "--force" in result.stderr, Path("scan.png").read_bytes()) == (1, True, content)
    assert run_command(*arguments, "-o", "scan.png", "--force").returncode == 0
    assert Path("scan.png").read_bytes() != content
    assert run_command(*arguments, "-o", "-").stdout == run_command(*arguments).stdout != ""


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_interrupted_animation_restores_the_terminal(name):
    with Terminal("art", save_animation(name), "--size", 30) as terminal:
        terminal.wait_until(lambda: terminal.raw.count("\x1b[8A") > 4)
        terminal.child.sendintr()
        assert terminal.wait_for_exit() == 130
    assert (terminal.screen.cursor.hidden, terminal.screen.cursor.attrs.bg) == (False, "default")
    assert "\x1b[8A" not in run_command("art", name, "--size", 30).stdout


def test_show_reproduces_saved_art():
    flags = ["--palette", "vga", "--font", "vga"]
    expected = run_command("art", PHOTO, *flags).stdout
    for name in ("a.ans", "a.ansi"):
        assert run_command("art", PHOTO, *flags, "-o", name).returncode == 0
        assert run_command("show", name).stdout == expected
