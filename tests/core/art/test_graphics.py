"""Logos and pixel art."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from glyphtron.core.art import ArtSettings, make_art
from glyphtron.core.art.canvas import DEFAULT_COLOR
from glyphtron.core.art.encoding.encoder import Encoder
from glyphtron.core.art.palettes import load_palette
from support import MONO, PHOTO

BLACK, RED, GREEN, YELLOW, BLUE, GRAY, WHITE = 0, 1, 2, 3, 4, 8, 15


def draw_logo(text_color, background=(0, 0, 0, 0)):
    """An antialiased orange disk beside a word."""
    logo = Image.new("RGBA", (1800, 600), background)
    ImageDraw.Draw(logo).ellipse((40, 60, 520, 540), "#ff8000")
    ImageDraw.Draw(logo).text((580, 40), "Word", text_color, ImageFont.truetype(MONO, 460), stroke_width=14)
    return logo.resize((600, 200), Image.Resampling.LANCZOS)


def get_colors(canvas):
    assert set("".join(canvas.to_lines())).isdisjoint("░▒▓")
    return {*canvas.foreground.ravel().tolist(), *canvas.background.ravel().tolist()}


@pytest.mark.parametrize("columns", [17, 60, 200])
@pytest.mark.parametrize("glyphs", ["blocks", "fine"])
def test_logo_uses_solid_colors_of_the_same_hue(columns, glyphs):
    canvas = make_art(draw_logo("#14286e"), ArtSettings(columns, glyphs=glyphs))
    assert get_colors(canvas) == {YELLOW, BLUE, DEFAULT_COLOR}
    assert (canvas.characters[canvas.foreground == DEFAULT_COLOR] == ord(" ")).all()


@pytest.mark.parametrize(("color", "hue"), [("#96c850", GREEN), ("#800020", RED), ("#5b2a86", 5), ("#00897b", 6)])
def test_brand_color_keeps_its_hue(color, hue):
    (mapped_color,) = get_colors(make_art(Image.new("RGB", (9, 9), color)))
    assert mapped_color % 8 == hue


def test_jpeg_artifacts_add_no_colors():
    draw_logo("#14286e", "white").convert("RGB").save(file := io.BytesIO(), "JPEG", quality=85)
    assert get_colors(make_art(Image.open(file), ArtSettings(60))) == {YELLOW, BLUE, WHITE}


@pytest.mark.parametrize(("paper", "expected"), [("dark", GRAY), ("light", BLACK)])
def test_black_wordmark_is_visible_on_the_terminal_background(paper, expected):
    assert get_colors(make_art(draw_logo("black"), ArtSettings(60, paper=paper))) == {YELLOW, expected, DEFAULT_COLOR}


@pytest.mark.parametrize("columns", [7, 16, 27, 40])
def test_pixel_art_keeps_its_colors_at_any_scale(columns):
    colors = [BLACK, RED, GREEN, BLUE, WHITE]
    pixels = load_palette("campbell").rgb[np.random.default_rng(0).choice(colors, (12, 16))]
    assert get_colors(make_art(Image.fromarray(pixels), ArtSettings(columns))) == set(colors)


@pytest.mark.parametrize(
    ("settings", "backgrounds"), [({"ice": False}, range(8)), ({"color": "foreground"}, [DEFAULT_COLOR])]
)
def test_logo_respects_the_permitted_backgrounds(settings, backgrounds):
    canvas = make_art(draw_logo("#3b78ff", "white"), ArtSettings(60, **settings))
    assert np.isin(canvas.background, backgrounds).all()
    assert get_colors(canvas) >= {YELLOW, 12, WHITE}


def test_video_that_starts_with_a_blank_frame_is_shaded():
    encoder, photo = Encoder(ArtSettings(), (40, 14), is_animation=True), Image.open(PHOTO)
    assert get_colors(encoder.encode_image(Image.new("RGB", photo.size))) == {BLACK}
    assert "▒" in "".join(encoder.encode_image(photo).to_lines())
