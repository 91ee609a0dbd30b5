import numpy as np
import pytest
from PIL import Image, features

from glyphtron.core.art.banner.layout import make_banner
from glyphtron.core.art.banner.pixel_font import render_pixel_text
from glyphtron.core.art.banner.settings import BANNER_FONTS, BannerSettings
from glyphtron.core.art.canvas import DEFAULT_COLOR, SPACE
from glyphtron.core.art.charsets import ASCII
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.errors import InputError
from glyphtron.core.read import read


def create_banner(text, size=(200, 0), logo=None, glyphs="blocks", **fields):
    return make_banner(BannerSettings(text, **fields), ArtSettings(*size, glyphs=glyphs), logo)


def decode_pixels(canvas):
    bits = np.array([[" ▀▄█".index(character) for character in line] for line in canvas.to_lines()])
    return np.stack([bits & 1, bits >> 1], axis=1).reshape(-1, canvas.size[0]).astype(bool)


@pytest.mark.parametrize("font", ["auto", *BANNER_FONTS])
@pytest.mark.parametrize("rows", [3, 5, 8])
def test_banner_has_the_requested_height_and_separate_letters(font, rows):
    canvas = create_banner("db-07", text_rows=rows, text_font=font)
    has_ink = decode_pixels(canvas).any(axis=0)
    assert (canvas.size[1], np.count_nonzero(has_ink[1:] & ~has_ink[:-1]) + 1) == (rows, 5)
    assert {*canvas.foreground.flat, *canvas.background.flat} == {DEFAULT_COLOR}


def test_banner_is_legible_to_ocr():
    pixels = np.pad(decode_pixels(create_banner("Staging 42", text_rows=8)), 10)
    assert read(Image.fromarray(~pixels).convert("L")).text.strip() == "Staging 42"


@pytest.mark.parametrize("text", ["jumpy Q", "Příliš žlutý", "Ёж ущё", "Ελλάδα"])
def test_accents_and_descenders_fit_three_rows(text):
    expected = render_pixel_text(text, raises_descenders=False).sum()
    assert decode_pixels(create_banner(text, (200, 3))).sum() == expected


def test_pixel_glyphs_are_distinct():
    glyphs = [render_pixel_text(character, raises_descenders=False) for character in ASCII]
    assert len({(glyph.shape, glyph.tobytes()) for glyph in glyphs}) == len(ASCII)


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow has no text shaping")
def test_arabic_letters_are_joined():
    assert decode_pixels(create_banner("سلم")).any(axis=0).all()


def test_text_shrinks_and_then_wraps_to_fit_the_width():
    assert [create_banner("web server", (columns, 0)).size[1] for columns in (200, 45, 30)] == [5, 3, 7]
    with pytest.raises(InputError, match="does not fit 10 columns"):
        create_banner("web server", (10, 0))


def test_gradient_runs_through_the_palette_colors_between_its_stops():
    horizontal = create_banner("db-07", text_color="red,blue")
    vertical = create_banner("db-07", text_color="#ff0000,bright-yellow", gradient="vertical")
    assert list(dict.fromkeys(horizontal.foreground[0].tolist())) == [1, 9, 13, 5, 4]
    assert (vertical.foreground[0, 0], vertical.foreground[-1, 0]) == (1, 11)


def test_ascii_glyph_set_gives_ascii():
    assert set("".join(create_banner("db-07", glyphs="ascii").to_lines())) == set(' "m#')


@pytest.mark.parametrize(
    ("logo_size", "position", "axis"), [((40, 40), "auto", 1), ((200, 40), "auto", 0), ((40, 40), "below", 0)]
)
@pytest.mark.parametrize("size", [(80, 0), (70, 12)])
def test_text_is_beside_or_below_the_logo(logo_size, position, axis, size):
    logo = Image.new("RGB", logo_size, "#0037DA")
    canvas = create_banner("db-07", size, logo, text_position=position, text_color="red")
    logo_cells = np.argwhere(canvas.background != DEFAULT_COLOR)
    text_cells = np.argwhere((canvas.characters != SPACE) & (canvas.background == DEFAULT_COLOR))
    assert logo_cells[:, axis].max() + 1 < text_cells[:, axis].min()
    assert canvas.size[0] <= size[0]
    assert canvas.size[1] <= (size[1] or 18)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "漢"}, r"has no 漢 \(U\+6F22\).*--text-font"),
        ({"text": "a\x1b"}, r"has no \(U\+001B\)"),
        ({"text": " "}, "is empty"),
        ({"text": "a", "text_color": "red,bleu"}, "'bleu'"),
        ({"text": "a", "text_font": "missing"}, "not one of the fonts"),
    ],
)
def test_invalid_banner_is_reported(fields, cause):
    with pytest.raises(InputError, match=cause):
        create_banner(**fields)
