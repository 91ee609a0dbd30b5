"""Synthetic lines and pages, from the bundled fonts only."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from glyphtron import assets
from glyphtron.core.data.synthesis.business_text import TEMPLATE_WEIGHTS, BusinessTextGenerator
from glyphtron.core.data.synthesis.canvas import Canvas
from glyphtron.core.data.synthesis.crops import CropGenerator
from glyphtron.core.data.synthesis.media import MEDIA
from glyphtron.core.data.synthesis.pages import PageGenerator
from glyphtron.core.data.synthesis.painting import paint_graphic_text
from glyphtron.core.data.synthesis.sources import SynthesisSources, load_sources
from glyphtron.core.data.synthesis.text_blocks import TextBlock
from glyphtron.core.data.synthesis.text_renderer import TextRenderer, Typography
from glyphtron.core.data.synthesis.typesetting import Style, typeset_line
from glyphtron.core.data.synthesis.warping import warp_page
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.line_crops import CropPreprocessing, LinePath, crop_line
from glyphtron.core.text.fonts import FontFace

SANS = FontFace(assets.FONTS / "LiberationSans-Regular.ttf")
PLAIN = Typography(MEDIA["laser"]._replace(underline_probability=0), SANS, Style(SANS.size), 1, 0)


def build_sources(**overrides):
    settings = {
        "alphabet": load_sources("european").alphabet,
        "fonts": {str(assets.FONTS): {"*.ttf": 1}},
        "texts": [{"language": "en", "files": [str(assets.FONTS.parent / "CREDITS.md")]}],
        "photos": [str(assets.SAMPLES / "art" / "cat.jpg")],
        "unreadable": [{"first": "ა", "last": "ჰ", "fonts": [str(assets.FONTS / "DejaVuSansMono.ttf")]}],
    }
    return SynthesisSources.parse(settings | overrides, "test sources")


@pytest.fixture(scope="module")
def sources():
    return build_sources()


@pytest.fixture(scope="module")
def renderer(sources):
    return TextRenderer(sources)


def draw_paths(paths, size, height_scale, margin=0.0):
    image = Image.new("1", size)
    for path in paths:
        top, bottom = path.extend_ends(margin).compute_edges(height_scale)
        ImageDraw.Draw(image).polygon(np.concatenate([top, bottom[::-1]]).ravel().tolist(), 1)
    return np.asarray(image)


def test_lines_have_normalized_labels_from_the_alphabet(sources):
    generator, lengths = CropGenerator(sources), Counter()
    for seed in range(300):
        image, path, text = generator.generate_line(Random(seed))
        assert set(text) <= {*sources.alphabet, " ", "\ufffd"}
        assert text == " ".join(text.split())
        assert crop_line(image, path, CropPreprocessing()).shape[0] == 32
        lengths[min(len(text), 2)] += 1
    assert lengths[2] > lengths[1] > lengths[0] > 0


def test_a_small_alphabet_restricts_every_medium():
    generator = CropGenerator(build_sources(alphabet="abc0123456789", unreadable=[]))
    characters = {character for seed in range(300) for character in generator.generate_line(Random(seed)).text}
    assert characters == set("abc0123456789 ")


@pytest.mark.parametrize(
    ("generator_type", "generate_sample"),
    [
        (CropGenerator, CropGenerator.generate_line),
        (PageGenerator, lambda pages, random: pages.generate_page(96, random)),
    ],
)
def test_a_sample_depends_on_its_seed_only(sources, generator_type, generate_sample):
    first, second = generator_type(sources), generator_type(sources)
    expected = [generate_sample(first, Random(seed)).image.tobytes() for seed in range(40)]
    actual = [generate_sample(second, Random(seed)).image.tobytes() for seed in reversed(range(40))]
    assert actual[::-1] == expected


def test_pages_have_the_requested_size_and_some_have_no_text(sources):
    generator = PageGenerator(sources)
    pages = [generator.generate_page(128, Random(seed)) for seed in range(50)]
    assert {(page.image.mode, page.image.size) for page in pages} == {("RGB", (128, 128))}
    assert 0 < sum(not page.paths for page in pages) < 25


@pytest.mark.parametrize("draw_block", [TextBlock.draw_paragraph, TextBlock.draw_label])
@pytest.mark.parametrize("seed", range(12))
def test_paths_lie_on_the_ink_after_warping(renderer, draw_block, seed):
    random, canvas = Random(seed), Canvas(Image.new("L", (300, 300)), False, 12)
    draw_block(TextBlock(canvas, renderer, PLAIN, 12, False, random), (70, 70, 230, 230))
    image, paths = warp_page(canvas.ink, canvas.paths, Image.new("L", (300, 300)), random)
    ink = np.asarray(image, float)
    assert ink[draw_paths(paths, image.size, 1.9, margin=0.3)].sum() > 0.6 * ink.sum()
    assert ink[draw_paths(paths, image.size, 0.6)].mean() > 15


def test_no_path_extends_from_the_page_onto_the_backdrop():
    paths = [LinePath(np.array([[-80.0, y], [180, y]]), 6) for y in (-20, 30, 70, 120)]
    for seed in range(20):
        image, warped = warp_page(Image.new("L", (100, 100), 255), paths, Image.new("L", (300, 300)), Random(seed))
        assert len(warped) == 2
        assert np.asarray(image)[draw_paths(warped, image.size, 0.6)].mean() > 240


def test_a_wide_gap_splits_the_path_and_leaves_one_space_in_the_label(renderer):
    masks = [renderer.render_text("left right", PLAIN, Random(seed)) for seed in range(300)]
    split = [mask for mask in masks if mask.gaps and "\ufffd" not in mask.text]
    assert {mask.text for mask in split} == {"left right"}
    for mask in split:
        first, second = mask.split_path()
        assert second.points[0, 0] - first.points[1, 0] > 1.5 * mask.cap_height


@pytest.mark.parametrize(("text", "expected"), [("☑ ok", "☑ ok"), ("ΌΛΟΙ Όλοι", "ΟΛΟΙ Όλοι"), ("a\u4e00b", "ab")])
def test_the_label_is_what_was_drawn(renderer, text, expected):
    assert not SANS.has_glyphs("☑")  # it comes from a fallback face
    assert renderer.render_text(text, PLAIN, Random(0)).text == expected


def test_a_scaled_superscript_is_above_the_baseline_and_a_subscript_reaches_below():
    style = Style(40, script_scale=0.6)
    rows = {text: typeset_line(text, SANS, style, Random(0), {}).any(axis=1).nonzero()[0] for text in "2²₂"}
    assert rows["²"][-1] < rows["2"][-1] - 10 < rows["2"][-1] < rows["₂"][-1]


def test_every_template_expands():
    generator = BusinessTextGenerator([["word"]], [1])
    for template in (template for templates in TEMPLATE_WEIGHTS for template in templates):
        assert "^" not in generator.fill_template(template, Random(0))


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_graphic_text_is_visible_on_a_background_of_every_gray_level(mode):
    coverage = np.zeros((40, 200), np.uint8)
    coverage[12:28, 4::8] = coverage[12:28, 5::8] = coverage[12:28, 6::8] = 255
    for seed in range(60):
        image = Image.linear_gradient("L").rotate(90).resize((200, 40)).convert(mode)
        paint_graphic_text(image, coverage, (0, 0), 16, Random(seed))
        row = np.asarray(image, int)[20].reshape(200, -1)
        contrast = np.maximum(*(np.abs(row[5::8] - row[offset::8]).max(axis=1) for offset in (1, 3)))
        assert contrast.min() > 20, seed


def test_missing_photographs_are_reported(tmp_path):
    with pytest.raises(InputError, match="matches no image"):
        PageGenerator(build_sources(photos=[str(tmp_path / "*.jpg")]))
