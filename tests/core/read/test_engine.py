import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

from glyphtron import assets
from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import ReadSettings, create_engine, read
from glyphtron.core.read.exporters.text import format_text
from support import MONO, PHOTO, PROSE, SANS, SERIF, render_text

PRINT_MODEL = load_model("print")


def read_text(image, **settings):
    return read(image, PRINT_MODEL, ReadSettings(**settings)).text


def compose_page(size, *parts, background="white"):
    page = Image.new("RGB", size, background)
    for image, position in parts:
        page.paste(image, position)
    return page


@pytest.mark.parametrize("margin", [0, 90])
@pytest.mark.parametrize(
    "text", ["R", "B", "m", "i", "7", "it", "harbor", "Total: 1,204.50 (paid)", PROSE], ids=lambda text: text[:8]
)
def test_auto_layout_reads_a_character_a_word_a_line_and_a_page(text, margin):
    assert read_text(render_text(text, 32, SERIF, margin=margin)) == text


@pytest.mark.parametrize(
    "style",
    [
        {"ink": "#ddd", "paper": "#223"},
        {"ink": "#c00", "paper": "#080"},
        {"ink": "#f00", "paper": "#008200"},  # equal luminance
        {"ink": "#ff8533", "paper": "#f60"},
        {"mode": "RGBA", "paper": (0, 0, 0, 0)},
        {"mode": "RGBA", "ink": "white", "paper": (255, 255, 255, 0)},
        {"size": 12},
        {"size": 150},
        {"font": MONO},
    ],
    ids=lambda style: str(style)[:40],
)
def test_text_is_recognized_in_any_color_size_and_font(style):
    assert read_text(render_text(PROSE, **style)) == PROSE


@pytest.mark.parametrize("angle", [0.8, -4, 15, -15, 90, 180, 270, 95])
def test_rotated_page_has_word_boxes_in_source_coordinates(angle):
    page = render_text(PROSE, 30, SERIF, margin=40).rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    result = read(page, PRINT_MODEL)
    assert result.text == PROSE
    for line in result.lines:
        for word in line.words:
            page.paste("white", word.box)
    assert np.count_nonzero(np.asarray(page.convert("L")) < 100) < 150


@pytest.mark.parametrize("angle", [7, 180])
@pytest.mark.parametrize("layout", ["auto", "line"])
def test_rotated_line_is_recognized(angle, layout):
    line = render_text("the evening ferry was late again", 30).rotate(
        angle, Image.BICUBIC, expand=True, fillcolor="white"
    )
    assert read_text(line, layout=layout) == "the evening ferry was late again"


def test_shadow_noise_and_dark_border_do_not_affect_the_text():
    rng = np.random.default_rng(0)
    page = np.asarray(render_text(PROSE, 34, SERIF, margin=120, mode="L"), float)
    page = page * np.linspace(1, 0.45, page.shape[1]) + rng.normal(0, 5, page.shape)
    page[rng.random(page.shape) < 0.001] = 0
    page[:30], page[:, :45], page[-20:] = 15, 15, 15
    assert read_text(Image.fromarray(page.clip(0, 255).astype(np.uint8))) == PROSE


def test_screenshot_with_both_polarities_is_recognized():
    bar = compose_page(
        (700, 44), (render_text("Project settings", 18, ink="white", paper="#234"), (0, 0)), background="#234"
    )
    button = render_text("Save changes", 16, ink="white", paper="#07c", margin=8)
    gray = render_text("Cancel order", 16, paper="#bbb", margin=8)
    page = compose_page(
        (700, 330), (bar, (0, 0)), (render_text(PROSE, 18), (10, 60)), (button, (20, 220)), (gray, (20, 280))
    )
    assert read_text(page).split() == f"Project settings {PROSE} Save changes Cancel order".split()


def test_columns_are_ordered_and_figures_and_ruling_lines_are_ignored():
    left, right = f"{PROSE}\n\n{PROSE.replace('harbor', 'village')}", PROSE.replace("boat", "train")
    parts = (
        (render_text("Notes from the coast and the islands", 46), (220, 10)),
        (render_text(left), (20, 120)),
        (render_text(right), (680, 120)),
    )
    page = compose_page((1320, 640), *parts, (Image.open(PHOTO), (700, 300)))
    ImageDraw.Draw(page).line([(20, 100), (1300, 100)], "black", 3)
    ImageDraw.Draw(page).line([(660, 120), (660, 600)], "black", 2)
    assert read_text(page) == f"Notes from the coast and the islands\n\n{left}\n\n{right}"


def test_photo_in_a_column_does_not_change_the_reading_order():
    rng = np.random.default_rng(0)
    noise = Image.fromarray(rng.random((50, 180)) > 0.15).resize((540, 150), Image.NEAREST)
    left, right = f"{PROSE}\n{PROSE.replace('harbor', 'village')}", PROSE.replace("boat", "train")
    page = compose_page((1200, 400), (render_text(left), (0, 20)), (noise, (605, 30)), (render_text(right), (593, 190)))
    words = read_text(page).replace(" -", "").split()  # a noise component may be recognized as a dash
    assert words == f"{left} {right}".split()


def test_speckle_does_not_merge_columns():
    left, right = (f"{PROSE}\n{PROSE.replace('harbor', index)}" for index in ("village", "station"))
    page = np.array(compose_page((1750, 700), (render_text(left, 34), (40, 140)), (render_text(right, 34), (905, 140))))
    page[(np.random.default_rng(0).random((350, 875)) < 0.004).repeat(2, axis=0).repeat(2, axis=1)] = 0
    assert Levenshtein.distance(read_text(page).split(), f"{left} {right}".split()) <= 4


def test_broken_column_separator_produces_no_text():
    left, right = (f"{PROSE}\n{PROSE.replace('harbor', index)}" for index in ("village", "station"))
    page = compose_page((1220, 300), (render_text(left), (0, 10)), (render_text(right), (600, 10)))
    for top, bottom in (20, 38), (48, 90), (100, 118), (130, 150), (160, 205), (215, 232), (240, 262):
        ImageDraw.Draw(page).line([(595, top), (595, bottom)], "black", 2)
    assert read_text(page).split() == f"{left} {right}".split()


def test_degraded_page_retains_all_lines():
    page = render_text(f"{PROSE}\n{PROSE}", 30, SERIF, mode="L").filter(ImageFilter.GaussianBlur(2.3))
    result = read(np.asarray(page) > 165, PRINT_MODEL)
    assert result.confidence < 0.9, "the page is not degraded enough"
    assert len(result.lines) == 8


def test_running_head_is_first_and_heading_starts_a_section():
    texts = [PROSE.replace("harbor", noun) for noun in ("harbor", "village", "station", "market")]
    parts = {
        "214": (20, 0),
        "NOTES FROM THE COAST": (880, 0),
        texts[0]: (20, 70),
        texts[1]: (620, 70),
        "The second day": (20, 230),
        texts[2]: (20, 310),
        texts[3]: (620, 310),
        "Page foot": (260, 490),
    }
    page = compose_page(
        (1240, 560), *((render_text(text, 34 if "day" in text else 24), position) for text, position in parts.items())
    )
    assert read_text(page).split() == " ".join(parts).split()


def test_form_labels_are_followed_by_their_values():
    rows = {
        "Name": "Harbor Books and Maps",
        "Registered office": "220 Quayside Avenue",
        "Account number": "4417 2280 9913",
        "Opening hours": "Monday to Friday",
    }
    parts = [
        (render_text(text, 18), (260 * x, 38 * y)) for y, row in enumerate(rows.items()) for x, text in enumerate(row)
    ]
    assert read_text(compose_page((520, 170), *parts)).split() == " ".join(map(" ".join, rows.items())).split()


@pytest.mark.parametrize(("font", "size"), [(SERIF, 30), (SANS, 16), (MONO, 16)])
def test_dot_leaders_join_each_title_to_its_page_number(font, size):
    contents = {"Preface": "3", "The harbor": "7", "A long winter": "15", "Nets and boats": "48", "Index": "102"}
    page, face = Image.new("L", (30 * size, 8 * size), 255), ImageFont.truetype(font, size)
    for row, (title, number) in enumerate(contents.items()):
        dots = "." * int((28 * size - face.getlength(f"{title}  {number}")) / face.getlength("."))
        ImageDraw.Draw(page).text((size, size + 1.2 * size * row), f"{title} {dots} {number}", 0, face)
    actual_rows = [" ".join(line.replace(".", " ").split()) for line in read_text(page).splitlines()]
    assert actual_rows == list(map(" ".join, contents.items()))


def test_table_is_read_in_row_order():
    rows = [("Apples", "12", "3.50"), ("Pears", "7", "14.25"), ("Plums", "30", "8.75"), ("Figs", "45", "26.40")]
    page = Image.new("L", (600, 220), 255)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            ImageDraw.Draw(page).rectangle((10 + 190 * x, 10 + 48 * y, 200 + 190 * x, 58 + 48 * y), outline=0)
            ImageDraw.Draw(page).text((20 + 190 * x, 20 + 48 * y), cell, 0, ImageFont.truetype(SANS, 24))
    assert [tuple(line.text.split()) for line in read(page, PRINT_MODEL).lines] == rows


@pytest.mark.parametrize(
    "image",
    [
        Image.new("L", (1, 1)),
        Image.new("L", (20000, 3), 200),
        Image.new("RGB", (300, 200), "white"),
        Image.effect_noise((400, 300), 60),
        *(Image.open(assets.SAMPLES / "art" / name) for name in ("cat.jpg", "coffee.jpg", "rocket.jpg", "house.png")),
    ],
    ids=range(8),
)
def test_image_without_text_produces_an_empty_result(image):
    assert read_text(image) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Včera večer přišel domů později",
        "Он сохранил файл report и уехал с сестрой",
        "Grüße aus München, déjà vu, mañana",
    ],
)
def test_languages_are_detected_without_a_hint(text):
    assert read_text(render_text(text, 28, SERIF)) == text


def test_output_is_restricted_to_allowed_characters():
    assert read_text(render_text("2O4 1O7"), allowed="0123456789") == "204107"
    assert read_text(render_text("2O4 1O7"), allowed="0123456789 ", layout="line") == "204 107"
    assert read_text(render_text("PACT"), allowed="РАСТ") == "РАСТ"
    assert set(read_text(render_text(PROSE), allowed="aeo")) <= set("aeo\n")
    with pytest.raises(InputError, match="has no label for 漢"):
        read_text(render_text("a"), allowed="漢")


def test_keep_spacing_preserves_indentation():
    code = "def area(width, height):\n    if width:\n        return width    # done\n    return height"
    assert format_text(read(render_text(code, 18, MONO), PRINT_MODEL), keep_spacing=True) == code


def test_glyph_model_reads_rows_and_single_digits():
    assert read(assets.SAMPLES / "read" / "handwritten-number.png", "digits").text == "205 8347"
    assert read(assets.SAMPLES / "read" / "handwritten-three.png", "digits").text == "3"
    assert read(render_text("555-0142\n386", 50, ink="white", paper="navy"), "digits").text == "555-0142\n386"


def test_saturated_colors_are_recognized_between_bright_lines():
    rows = {
        "plain gray text": "#ccc",
        "blue symlink name": "#00e",
        "red error message": "#c00",
        "more gray text": "#ccc",
    }
    parts = [
        (render_text(text, 15, MONO, ink, "black", 2), (4, 4 + 19 * n)) for n, (text, ink) in enumerate(rows.items())
    ]
    assert read_text(compose_page((300, 90), *parts, background="black")).splitlines() == list(rows)


@pytest.mark.parametrize("background", ["white", "#222"])
def test_outlined_and_rounded_buttons_are_recognized(background):
    page = Image.new("RGB", (420, 70), background)
    draw, font = ImageDraw.Draw(page), ImageFont.truetype(SANS, 16)
    for left, text, style in (
        (10, "Cancel", {"outline": "gray"}),
        (150, "Delete", {"fill": "#d33"}),
        (290, "Help", None),
    ):
        if style:
            draw.rounded_rectangle((left, 16, left + 110, 52), 18, **style)
        draw.text((left + 55, 34), text, "black" if background == "white" and text != "Delete" else "white", font, "mm")
    assert read_text(page) == "Cancel Delete Help"


def test_punctuation_only_lines_of_code_are_in_order():
    code = 'items = [\n  {\n    "name": "first",\n  },\n  {\n    "name": "second",\n  },\n]'
    assert read_text(render_text(code, 18, MONO)).split() == code.split()


@pytest.mark.parametrize("font", [SANS, MONO])
@pytest.mark.parametrize("row", ["size_t", "MAX_VALUE", "_name", "user_id = 5", 'a, "so"', "now.", "ÚČET ŘÁD", "Žena"])
def test_diacritics_and_punctuation_are_assigned_to_the_correct_row(row, font):
    assert read_text(render_text(row, 24, font)) == row
    rows = ["The first line of the page", row, "and the last line of it"]
    page = Image.new("L", (420, 130), 255)
    for number, text in enumerate(rows):
        ImageDraw.Draw(page).text((20, 20 + 28 * number), text, 0, ImageFont.truetype(font, 24))
    assert read_text(page).splitlines() == rows


def test_isolated_dash_in_a_table_is_retained():
    table = "Alice     12     10.50\nBrian      -      3.20\nCarol      7      4.00"
    assert read_text(render_text(table, 18, MONO)).split() == table.split()


def test_allowed_characters_extract_the_prices_of_a_receipt():
    receipt = render_text("Whole milk       1.29\nBrown bread      2.50\nGrape juice     12.00", 20, MONO)
    assert read_text(receipt, allowed="0123456789. ").split() == ["1.29", "2.50", "12.00"]


def test_glyph_model_reads_digits_in_form_boxes():
    form = Image.new("L", (420, 90), 255)
    for index, digit in enumerate("602847"):
        ImageDraw.Draw(form).rectangle((10 + 64 * index, 10, 74 + 64 * index, 80), outline=0, width=2)
        ImageDraw.Draw(form).text((42 + 64 * index, 45), digit, 0, ImageFont.truetype(SANS, 54), "mm")
    assert read(form, "digits").text == "602847"


@pytest.mark.parametrize("font", [SANS, MONO])
@pytest.mark.parametrize(
    "text", ["git rebase --keep-base main", "// see https://example.org/a/b", "mail john@example.com today"]
)
def test_command_options_urls_and_email_addresses_are_recognized(text, font):
    assert read_text(render_text(text, 14, font)) == text


@pytest.mark.parametrize("allowed", ["", "0123456789"])
@pytest.mark.parametrize(("layout", "texts"), [("glyph", [*"RW4m7jQ2" * 12, " "]), ("line", [*PROSE.split() * 3, " "])])
def test_batching_does_not_change_a_result(layout, texts, allowed):
    engine = create_engine(PRINT_MODEL, ReadSettings(layout=layout, allowed=allowed))
    images = [render_text(text, 11 + index % 20) for index, text in enumerate(texts)]
    for image, batched in zip(images, engine.read_images(images), strict=True):
        (expected,) = engine.read_images([image])
        assert batched.text == expected.text
        assert [line.box for line in batched.lines] == [line.box for line in expected.lines]
        assert batched.confidence == pytest.approx(expected.confidence, abs=1e-3)


@pytest.mark.parametrize("angle", [0, 10, 90, 180, 270])
def test_polygons_and_baselines_follow_the_text_direction(angle):
    image = render_text(PROSE, 30, SERIF, margin=40).rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    to_upright = np.array([[cos, sin], [-sin, cos]])
    lines = read(image, PRINT_MODEL).lines
    assert len(lines) == len(PROSE.splitlines())
    for line in lines:
        for polygon in (line.polygon, *(word.polygon for word in line.words)):
            corners = np.array(polygon) @ to_upright
            assert np.sign(corners - corners.mean(axis=0)).tolist() == [[-1, -1], [1, -1], [1, 1], [-1, 1]]
        (left, top), _, (right, bottom), _ = np.array(line.polygon) @ to_upright
        start, end = np.array(line.baseline) @ to_upright
        assert (start[0], end[0]) == pytest.approx((left, right), abs=1)
        assert (top + bottom) / 2 < start[1] < bottom + 1


@pytest.mark.parametrize("text", ["paying the jury", "paying the jury\nthe evening ferry"])
def test_baseline_is_above_the_descenders(text):
    image = render_text(text, 40)
    line = read(image, PRINT_MODEL).lines[0]
    ink_rows = (np.asarray(image.convert("L").crop(line.words[1].box)) < 128).any(axis=1)
    expected = line.words[1].box[1] + np.flatnonzero(ink_rows)[-1] + 1  # "the" has no descender
    assert line.baseline[0][1] == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("model", ["print", "digits"])
@pytest.mark.parametrize(("dpi", "expected"), [((204, 196), (204, 196)), ((1, 1), None), ((0, 0), None)])
def test_resolution_comes_from_the_image_metadata(model, dpi, expected):
    image = render_text("42")
    image.info["dpi"] = dpi
    assert create_engine(model, ReadSettings()).read_images([image])[0].resolution == expected
