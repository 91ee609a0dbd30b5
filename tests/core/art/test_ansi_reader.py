import struct
from pathlib import Path

import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphtron.core.art.ansi_reader import load_art, parse_art_file
from glyphtron.core.art.palettes import BUILT_IN_PALETTES, load_palette
from glyphtron.core.art.sauce import Sauce, append_sauce
from glyphtron.core.art.screen_buffer import NO_WRAP
from glyphtron.core.art.xterm import XTERM_COLORS, quantize_color
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.color import find_nearest_color, to_lab, to_linear


def parse_canvas(content, is_bbs=True, **options):
    return parse_art_file(content, is_bbs, "vga", **options).cells.to_canvas()


def parse_lines(content, is_bbs=True, **options):
    return [line.rstrip() for line in parse_canvas(content, is_bbs, **options).to_lines()]


def encode_xbin(columns, rows, flags, body):
    return b"XBIN\x1a" + struct.pack("<HHBB", columns, rows, 16, flags) + body


CSI_COMMANDS = ["K", "1K", "2K", "J", "1J", "2X", "E", "2E", "F", "A", "2C", "D", "3G", "2d", "2;3H"]
SEQUENCES = ["ab", "c", "\r\n", "\r", "\b", *(f"\x1b[{command}" for command in CSI_COMMANDS)]


@given(st.lists(st.sampled_from(SEQUENCES), max_size=20))
def test_cursor_and_erase_sequences_match_a_terminal(sequences):
    text = "".join(sequences) + "z"
    screen = pyte.Screen(60, 60)
    pyte.Stream(screen).feed(text)
    expected = "\n".join(line.rstrip() for line in screen.display)
    assert "\n".join(parse_lines(text.encode(), is_bbs=False)).rstrip() == expected.rstrip()


def test_erase_in_line_fills_with_the_background():
    canvas = parse_canvas(b"abcdef\x1b[3D\x1b[44m\x1b[K\x1b[0m\r\nx")
    assert canvas.to_lines()[0].rstrip() == "abc"
    assert canvas.background.tolist() == [[0] * 3 + [4] * 77, [0] * 80]


@pytest.mark.parametrize(
    ("sequence", "expected_colors"),
    [
        ("38:2::170:0:0;48:5:4m", (1, 4)),
        ("38:2:0:170:0:0m", (1, 0)),
        ("38:2:0:170:0;44m", (2, 4)),
        ("31;4:0m", (1, 0)),
        ("32;58;2;0;1;31m", (2, 0)),
        ("1;38;2;170;0;0m", (1, 0)),
        ("1;0;200;0t\x1b[0;0;0;255t", (2, 4)),
        ("?33h\x1b[5;41m", (7, 9)),
    ],
)
def test_extended_colors(sequence, expected_colors):
    canvas = parse_canvas(f"\x1b[{sequence}x".encode())
    assert (canvas.foreground[0, 0], canvas.background[0, 0]) == expected_colors


@pytest.mark.parametrize("name", BUILT_IN_PALETTES)
def test_scalar_quantization_matches_the_vectorized_one(name):
    palette = load_palette(name)
    expected = find_nearest_color(to_lab(to_linear(np.array(XTERM_COLORS))), palette.lab)
    assert [quantize_color(rgb, palette) for rgb in XTERM_COLORS] == expected.tolist()


@pytest.mark.parametrize(("width", "wrapped_row_count"), [(80, 5), (132, 6)])
def test_full_rows_that_end_in_newlines_are_not_wrapped(width, wrapped_row_count):
    content = (b"\x1b[31m" + b"x" * width + b"\r\n") * 3
    assert parse_lines(content) == parse_lines(append_sauce(content, Sauce(width, 3, False))) == ["x" * width] * 3
    assert len(parse_lines(content, wrap_width=80)) == wrapped_row_count


def test_art_that_relies_on_wrapping_is_wrapped():
    content = b"x" * 170 + b"\r\nab\r\ncd\r\n"
    assert list(map(len, parse_lines(content))) == [80, 80, 10, 2, 2]
    assert list(map(len, parse_lines(content, wrap_width=NO_WRAP))) == [170, 2, 2]


@pytest.mark.parametrize(
    ("font", "encoding", "text"),
    [("IBM VGA 866", "cp866", "║Привет"), ("IBM VGA50 852", "cp852", "žluť"), ("Amiga Topaz 2+", "latin-1", "¦café")],
)
def test_sauce_font_selects_the_code_page(font, encoding, text):
    assert parse_lines(append_sauce(text.encode(encoding), Sauce(80, 1, False, font=font))) == [text]


def test_cp437_that_is_also_valid_utf8_stays_cp437():
    assert parse_lines("█▓─┐".encode("cp437")) == ["█▓─┐"]


def test_truncated_utf8_stays_utf8():
    assert parse_lines("█▓▒".encode()[:-1]) == ["█▓\ufffd"]


def test_wide_characters_keep_the_alignment():
    assert parse_lines("漢e\u0301|".encode(), is_bbs=False) == ["??é|"]


@pytest.mark.parametrize(
    "content",
    [
        encode_xbin(4, 2, 0, b"a\x1eb\x1e\xdb\x1e\xdb\x1ec\x1ed\x1e\x1a\x1e\x1a\x1e"),
        encode_xbin(4, 2, 4, b"\x01a\x1eb\x1e" + b"\xc1\xdb\x1e" + b"\x81\x1ecd" + b"\x41\x1a\x1e\x1e"),
        append_sauce(
            b"a\x1eb\x1e\xdb\x1e\xdb\x1ec\x1ed\x1e\x1a\x1e\x1a\x1e", Sauce(0, 0, False, data_type=5, file_type=2)
        ),
    ],
    ids=["xbin", "compressed", "binary-text"],
)
def test_binary_formats(content):
    canvas = parse_canvas(content)
    assert (canvas.to_lines(), {*canvas.foreground.flat}, {*canvas.background.flat}) == (["ab██", "cd→→"], {11}, {4})


def test_xbin_palette_is_in_attribute_order():
    content = encode_xbin(1, 1, 1, bytes([0, 0, 0, 63, 0, 21]).ljust(48, b"\0") + b"x\x01")
    canvas = parse_art_file(content, True).cells.to_canvas()
    assert canvas.palette.format_hex(canvas.foreground[0, 0]) == "#ff0055"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xb", encode_xbin(1, 1, 2, bytes(4098)), "XBin art with its own font"),
        ("a.xb", encode_xbin(9, 9, 4, b"\xc1"), "XBin data is truncated"),
        ("a.tnd", b"\x18TUNDRA24", "TundraDraw"),
        ("a.ans", append_sauce(b"x", Sauce(80, 1, False, font="IBM VGA KAM")), "IBM VGA KAM"),
    ],
    ids=["font", "truncated", "tundra", "code-page"],
)
def test_unsupported_art_is_refused_by_name(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_art(name)
