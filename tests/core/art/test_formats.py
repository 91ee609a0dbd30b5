import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pyte
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

from glyphtron.core.art.ansi import encode_cell_buffer, encode_frame_update, to_ansi
from glyphtron.core.art.ansi_reader import load_art, parse_art_file
from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.export import EXPORT_FORMATS, get_output_kind, rasterize_canvas, save_art, to_bbs
from glyphtron.core.art.palettes import BUILT_IN_PALETTES, load_palette
from glyphtron.core.art.sauce import Sauce, append_sauce, split_sauce
from glyphtron.core.art.xterm import map_to_xterm_256
from glyphtron.core.errors import InputError
from glyphtron.core.outputs import OutputConflictError, check_output

VGA = load_palette("vga")


def create_random_canvas(columns, seed=0, characters=" ░▒▓█▌<&'", colors=16):
    rng = np.random.default_rng(seed)
    code_points = rng.choice([ord(character) for character in characters], (3, columns)).astype(np.uint32)
    return Canvas(code_points, *rng.integers(0, colors, (2, 3, columns), np.uint8), VGA)


def parse_art(content, is_bbs):
    return parse_art_file(content, is_bbs, "vga").cells.to_canvas()


def is_same_canvas(first, second):
    return all(map(np.array_equal, first[:3], second[:3], strict=False))


@given(st.integers(1, 130), st.integers(0, 99))
def test_ans_round_trip(columns, seed):
    canvas = create_random_canvas(columns, seed)
    assert is_same_canvas(parse_art(to_bbs(canvas), is_bbs=True).crop_cells(slice(columns)), canvas)


@given(st.integers(1, 30), st.integers(0, 99), st.sampled_from(["16", "256", "truecolor"]))
def test_ansi_round_trip(columns, seed, depth):
    canvas = create_random_canvas(columns, seed, colors=17)
    assert is_same_canvas(parse_art(to_ansi(canvas, depth).encode(), is_bbs=False), canvas)
    assert encode_cell_buffer(CellBuffer.from_canvas(canvas), depth) == to_ansi(canvas, depth)


@pytest.mark.parametrize("name", ["logo.ans", "logo.ansi"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_redirected_output_is_read_as_unicode(name, encoding):
    canvas = create_random_canvas(80, characters=" ░█─╚")  # U+255A contains the end-of-file byte in UTF-16
    Path(name).write_text(to_ansi(canvas), encoding)
    assert is_same_canvas(load_art(name), canvas)


@given(st.binary(max_size=200).filter(lambda b: b"\x1a" not in b), st.integers(0, 65535), st.booleans())
def test_sauce_round_trip(content, columns, ice):
    sauce = Sauce(columns, 3, ice, "Café", "author", "group", "19960131")
    assert split_sauce(append_sauce(content, sauce)) == (content, sauce)


FRAGMENTS = [
    "\x1b",
    "\x1b[",
    "\x1b]52;c;",
    "\x1bP",
    "\x9b",
    "\x07",
    "\n",
    "\r",
    "\t",
    ";",
    "2",
    "38",
    "5",
    "99999",
    *"mHJAuCx?漢\u202e",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25), st.booleans())
def test_output_has_no_control_codes_other_than_sgr(fragments, is_bbs):
    content = "".join(fragments).encode()
    try:
        canvas = parse_art(content, is_bbs)
    except ValueError as error:
        assume(not re.search("no text|limit", str(error)))
        raise
    assert re.sub(r"\x1b\[[0-9;]*m|\n", "", to_ansi(canvas)).isprintable()


def test_cursor_and_attribute_sequences_are_interpreted():
    canvas = parse_art(
        b"junk\x1b[2Ja\x1b[3Cb\x1b[s\r\n\x1b[1;5;31;44mc\x1b[0;7m\x1b[ud\x1b[3;2He\x1b]0;title\x07\x1amore", True
    )
    assert [line.rstrip() for line in canvas.to_lines()] == ["a   bd", "c", " e"]
    assert (canvas.foreground[1, 0], canvas.background[1, 0], canvas.background[0, 5]) == (9, 4, 7)


def test_art_above_the_size_limit_is_rejected():
    Path("a.ans").write_bytes(b"\x1b[999999Bx")
    with pytest.raises(InputError, match="limit"):
        load_art("a.ans")


def test_frame_update_contains_only_changed_cells():
    before, after = create_random_canvas(20), create_random_canvas(20)
    after.characters[1, 4:6], after.background[2, 19] = ord("x"), 16
    screens = pyte.Screen(20, 5), pyte.Screen(20, 5)
    update = encode_frame_update(before, after, "16")
    for screen, text in zip(screens, (to_ansi(before) + update, to_ansi(after)), strict=True):
        pyte.Stream(screen).feed(text.replace("\n", "\r\n"))
    assert screens[0].buffer == screens[1].buffer
    assert (screens[0].cursor.y, len(update) < 70, encode_frame_update(after, after, "16")) == (3, True, "")


@pytest.mark.parametrize("name", BUILT_IN_PALETTES)
def test_xterm_256_mapping_keeps_colors_distinct(name):
    assert len(set(map_to_xterm_256(load_palette(name))) - set(range(16))) == 16


@pytest.mark.parametrize("suffix", EXPORT_FORMATS)
def test_each_format_replaces_its_own_output_but_not_a_foreign_image(suffix):
    path = Path(f"a{suffix}")
    save_art(create_random_canvas(5), path)
    check_output(path, get_output_kind(path))
    Image.new("L", (9, 9)).save(path, "PNG")
    with pytest.raises(OutputConflictError):
        check_output(path, get_output_kind(path))


def test_cp437_encoding_error_names_the_character():
    with pytest.raises(InputError, match="▚ \\(U\\+259A\\)"):
        save_art(create_random_canvas(5, characters="▚"), "a.ans")
    assert not Path("a.ans").exists()


def test_html_escapes_markup_characters():
    canvas, texts = create_random_canvas(40, characters="<b>&;"), []
    save_art(canvas, "a.HTML")
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.feed(Path("a.HTML").read_text().partition("<pre>")[2])
    assert "".join(texts).split() == canvas.to_lines()


def test_powershell_script_uses_console_colors_and_quotes_text():
    colors = np.array([[[1, 1, 1, 12]], [[16, 16, 16, 3]]], np.uint8)
    save_art(Canvas(np.array([list(map(ord, "'$’x"))], np.uint32), *colors, VGA), "a.ps1")
    assert Path("a.ps1").read_bytes().decode().splitlines()[-1] == "Paint 4 16 '''$’’'; Paint 9 6 'x'; Write-Host"
    assert Path("a.ps1").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.skipif(not shutil.which("ansilove"), reason="ansilove is not installed")
@pytest.mark.parametrize("columns", [79, 80, 100])
def test_rasterization_matches_ansilove(columns):
    save_art(canvas := create_random_canvas(columns, characters=" ░▒▓█▌"), "a.ans")
    subprocess.run(["ansilove", "-q", "-S", "-o", "a.png", "a.ans"], check=True)
    np.testing.assert_array_equal(
        np.asarray(Image.open("a.png").convert("RGB"))[:, : 8 * columns], rasterize_canvas(canvas, "vga")
    )
