import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from glyphtron import assets
from glyphtron.core.art import ArtSettings, make_art
from glyphtron.core.art.adjustments import adjust_image
from glyphtron.core.art.canvas import DEFAULT_COLOR
from glyphtron.core.art.charsets import CHARSETS, render_masks
from glyphtron.core.art.encoding.encoder import Encoder
from glyphtron.core.art.export import save_art
from glyphtron.core.art.palettes import SCHEME_KEYS, load_palette
from glyphtron.core.art.rasterization import rasterize_canvas
from glyphtron.core.art.scoring import compute_error
from glyphtron.core.errors import InputError
from glyphtron.core.training import train
from support import MONO, PHOTO

CAT = Image.open(PHOTO).convert("RGB")


def encode_art(image=CAT, **settings):
    return make_art(image, ArtSettings(**{"columns": 40} | settings))


def measure_error(**settings):
    return compute_error(CAT, encode_art(**settings), ArtSettings(**settings))


def get_distinct_cells(canvas, region=np.s_[:]):
    return set(zip(*(grid[region].ravel().tolist() for grid in canvas[:3]), strict=True))


def test_representable_image_is_encoded_exactly():
    pixels = load_palette("vintage").rgb[np.random.default_rng(0).integers(0, 16, (10, 12))]
    canvas = encode_art(Image.fromarray(pixels), columns=12, palette="vintage")
    np.testing.assert_array_equal(np.asarray(rasterize_canvas(canvas))[4::8, 4::8], pixels)


def test_shades_mix_colors_in_linear_light():
    (cell,) = get_distinct_cells(
        encode_art(Image.new("RGB", (9, 9), (188, 188, 188)), glyphs="▒", color="none", palette="vintage")
    )
    assert cell[0] == ord("▒")


@pytest.mark.parametrize(("shades", "color"), [("flat", (64, 64, 0)), ("dots", (92, 92, 0))])
def test_shade_is_selected_by_its_apparent_color(shades, color):
    """`color` is half of 808000 and half of black, mixed as sRGB values or as light."""
    image = CAT.copy()
    image.paste(color, (0, 0, CAT.width // 2, CAT.height))
    cells = get_distinct_cells(encode_art(image, glyphs=" ▒", palette="vintage", shades=shades), np.s_[:, :15])
    assert cells in ({(ord("▒"), 0, 3)}, {(ord("▒"), 1, 2)})


@pytest.mark.parametrize("viewer", ["flat", "dots", "font"])
def test_unknown_terminal_gets_a_compromise_between_the_shade_modes(viewer):
    errors = {
        shades: compute_error(CAT, encode_art(shades=shades), ArtSettings(shades=viewer))
        for shades in ("auto", "flat", "dots", "font")
    }
    assert min(errors, key=errors.get) == viewer
    assert max(errors, key=errors.get) != "auto"


@pytest.mark.parametrize("shades", ["flat", "dots", "font"])
def test_png_and_html_show_the_scored_colors(shades):
    canvas = encode_art(shades=shades)
    for name in ("a.png", "a.html"):
        save_art(canvas, name, shades=shades)
    image = Image.open("a.png")
    assert compute_error(image, canvas, ArtSettings(shades=shades)) < 0.5
    row, column = np.argwhere(canvas.characters == ord("▒"))[0]
    assert f"background:#{bytes(image.getpixel((8 * column, 16 * row))).hex()}" in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("character", "ink"), [("▂", np.s_[12:]), ("▉", np.s_[:, :7]), ("⠁", np.s_[1:3, 1:3]), ("⢀", np.s_[13:15, 5:7])]
)
def test_eighths_and_braille_have_their_unicode_shapes(character, ink):
    expected = np.zeros((16, 8))
    expected[ink] = 1
    np.testing.assert_array_equal(render_masks(character, "vga")[0], expected)


@pytest.mark.parametrize("word", ["sextants", "Braile", "half-blocks", "cp850", "BOX"])
def test_unknown_set_name_is_not_used_as_characters(word):
    with pytest.raises(InputError, match="not one of the glyph sets"):
        encode_art(glyphs=word)
    assert set("".join(encode_art(glyphs=f"{word} ").to_lines())) <= {*word, " "}


@pytest.mark.parametrize("glyphs", ["01", "xo", "MWNXKOkxdolc", "abcdefghijklmnopqrstuvwxyz"])
def test_alphanumeric_ramp_is_used_as_characters(glyphs):
    assert set("".join(encode_art(glyphs=glyphs).to_lines())) <= set(glyphs)


def test_refinement_reduces_the_error():
    assert measure_error(passes=3) < measure_error() < measure_error(dither=0) < measure_error(dither=0, glyphs=" █")


@pytest.mark.parametrize("glyphs", [*CHARSETS, " .oO", "#"])
@pytest.mark.parametrize("color", ["full", "foreground", "none"])
def test_output_uses_only_selected_glyphs_and_colors(glyphs, color):
    canvas = encode_art(columns=12, glyphs=glyphs, color=color)
    assert set("".join(canvas.to_lines())) <= set(CHARSETS.get(glyphs, glyphs))
    assert (canvas.background == DEFAULT_COLOR).all() == (color != "full")
    assert (canvas.foreground == DEFAULT_COLOR).all() == (color == "none")


def test_disabling_ice_restricts_backgrounds_to_dark_colors():
    canvas = encode_art(Image.new("RGB", (4, 4), "yellow"), palette="vintage", ice=False)
    assert get_distinct_cells(canvas) == {(ord("█"), 11, 0)}
    assert encode_art(ice=False).background.max() < 8


def test_paper_setting_selects_monochrome_polarity():
    white = Image.new("L", (9, 9), 255)
    assert set(encode_art(white, color="none").to_lines()[0]) == {"█"}
    assert set(encode_art(white, color="none", paper="light").to_lines()[0]) == {" "}


@pytest.mark.parametrize("font", ["modern", "vga"])
def test_network_error_is_within_five_percent_of_search(font):
    network, search = (measure_error(glyphs="ascii", font=font, matcher=name) for name in ("network", "search"))
    assert search != network < 1.05 * search
    assert measure_error(glyphs="ascii", font=font) == network


def test_custom_glyphs_need_a_trained_model_for_the_network_matcher():
    custom_settings = {"glyphs": " .:oO#/|", "font": str(MONO)}
    with pytest.raises(InputError, match="no tiles model"):
        encode_art(matcher="network", **custom_settings)
    train(
        None,
        "tiles",
        {"data.alphabet": custom_settings["glyphs"], "stop.epochs": 1, "data.samples": 30000},
        fonts=[MONO],
    ).save("t.npz")
    assert measure_error(model="t.npz", **custom_settings) < 1.05 * measure_error(**custom_settings)
    with pytest.raises(InputError, match="another glyph set"):
        encode_art(model="t.npz")


@pytest.mark.parametrize("width", [1, 5])
def test_outlines_are_continuous(width):
    image = Image.new("L", (640, 320), 255)
    for line in ((130, 0, 10, 320), (203, 0, 203, 320), (260, 0, 400, 320), (440, 160, 640, 160)):
        ImageDraw.Draw(image).line(line, 0, width)
    rows = encode_art(image, columns=80, glyphs="ascii", color="none").to_lines()
    assert all("".join(dict.fromkeys(row[:54].replace(" ", ""))) == "/|\\" for row in rows[1:-1])
    assert [row[56:] for row in rows if row[56:].strip()] == ["_" * 24]


@pytest.mark.parametrize("glyphs", ["blocks", "ascii"])
@pytest.mark.parametrize("image_format", ["PNG", "JPEG"])
def test_flat_regions_are_not_dithered(image_format, glyphs):
    logo, file = Image.new("RGB", (400, 400), "#e8862a"), io.BytesIO()
    ImageDraw.Draw(logo).ellipse((100, 100, 300, 300), "#34707f")
    logo.save(file, image_format)
    canvas = encode_art(Image.open(file), glyphs=glyphs)
    assert len(get_distinct_cells(canvas, np.s_[:4])) == len(get_distinct_cells(canvas, np.s_[8:12, 15:25])) == 1


def test_transparent_cells_use_the_default_or_specified_background():
    logo = assets.SAMPLES / "art" / "logo.png"
    assert get_distinct_cells(encode_art(logo), np.s_[:, -1]) == {(32, DEFAULT_COLOR, DEFAULT_COLOR)}
    assert encode_art(logo).background[5, 3] == 4
    assert set(encode_art(logo, background="f2f2f2").background[:, -1]) == {15}


@pytest.mark.parametrize("color", ["auto", "white"])
def test_background_removal_keeps_enclosed_regions(color):
    ring = Image.new("RGB", (400, 400), "#fafafa")
    ImageDraw.Draw(ring).ellipse((50, 50, 350, 350), "#fafafa", "red", 40)
    canvas = encode_art(ring, remove_background=color)
    assert (canvas.background[0, 0], canvas.background[10, 20]) == (DEFAULT_COLOR, 15)
    assert encode_art(ring, remove_background="white", tolerance=0).background[0, 0] == 15


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"gray": True}, (124, 124, 124)),
        ({"saturation": 0.5}, (162, 112, 87)),
        ({"invert": True}, (55, 155, 205)),
        ({"brightness": 0.5}, (100, 50, 25)),
        ({"contrast": 2}, (255, 72, 0)),
        ({"gamma": 2}, (226, 160, 113)),
        ({"crop": (50, 0, 0, 0)}, (0, 0, 0)),
    ],
    ids=str,
)
def test_adjustment_produces_expected_color(settings, expected):
    image = Image.new("RGB", (8, 8))
    image.paste((200, 100, 50), (0, 0, 4, 8))
    assert adjust_image(image, ArtSettings(**settings), (8, 8)).getpixel((0, 0)) == pytest.approx(expected, abs=1)


def test_sharpening_and_edge_detection_respond_to_a_step():
    step = Image.fromarray(np.repeat([[80, 160]], 20, axis=1).repeat(20, axis=0).astype(np.uint8))
    assert np.ptp(adjust_image(step, ArtSettings(sharpen=1), step.size)) > 110
    assert set(np.nonzero(adjust_image(step, ArtSettings(edges=True), step.size))[1]) <= {19, 20}


@pytest.mark.parametrize(
    ("size", "settings", "expected"),
    [
        ((400, 300), {}, (40, 15)),
        ((400, 300), {"rows": 6}, (16, 6)),
        ((400, 300), {"rows": 6, "stretch": True}, (40, 6)),
        ((400, 300), {"cell_ratio": 1}, (40, 30)),
        ((400, 300), {"crop": (0, 0, 50, 0)}, (40, 30)),
        ((1, 1), {}, (40, 20)),
        ((20000, 3), {}, (40, 1)),
        ((3, 20000), {"rows": 24}, (1, 24)),
    ],
)
def test_canvas_size_follows_aspect_ratio_and_settings(size, settings, expected):
    assert encode_art(Image.new("L", size), **settings).size == expected


def test_static_regions_of_an_animation_do_not_change():
    encoder, frames = Encoder(ArtSettings(), (40, 14), is_animation=True), []
    for step in range(3):
        noise = np.random.default_rng(step).integers(-3, 4, (*CAT.size[::-1], 3))
        frame = Image.fromarray((np.asarray(CAT) + noise).clip(0, 255).astype(np.uint8))
        frame.paste("blue", (40 * step, 0, 40 * step + 40, 60))
        frames.append(np.stack(encoder.encode_image(frame)[:3]))
    changed = (frames[0] != frames[2]).any(axis=0)
    assert changed[:2, :3].all()
    assert not changed[4:].any()


def test_windows_terminal_schemes_are_parsed():
    scheme = {"name": "Mine // a", **{key: f"#{number:02x}0000" for number, key in enumerate(SCHEME_KEYS)}}
    Path("one.json").write_text("\ufeff" + json.dumps(scheme), encoding="utf-8")
    Path("all.json").write_text(
        f'// settings\n{{"schemes": [{json.dumps(scheme)}, {{"name": "Other"}}, /* more */ ],}}'
    )
    assert load_palette("one.json").rgb[:, 0].tolist() == list(range(16))
    assert load_palette("all.json#mine // a") == load_palette("one.json")
    for name, cause in {
        "all.json": "select one scheme",
        "all.json#Other": 'has no "black"',
        "solar": "not one of",
    }.items():
        with pytest.raises(InputError, match=cause):
            load_palette(name)


@pytest.mark.parametrize(
    ("glyphs", "cause"), [("a漢", "U\\+6F22"), ("a\x1b", "U\\+001B"), ("block", "glyph sets"), ("aᚠ", "font has no")]
)
def test_invalid_glyph_error_names_the_character(glyphs, cause):
    with pytest.raises(InputError, match=cause):
        encode_art(glyphs=glyphs)


def test_thin_lines_stay_visible_in_blocks():
    drawing = Image.new("L", (800, 400), 255)
    ImageDraw.Draw(drawing).line((0, 150, 800, 150), 0, 2)
    assert np.asarray(rasterize_canvas(encode_art(drawing)).convert("L")).min(axis=0).max() < 210
