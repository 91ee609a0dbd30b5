import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from glyphtron import assets
from glyphtron.core.imaging.line_crops import CropPreprocessing, LinePath, crop_line

PREPROCESSING = CropPreprocessing()
PATH = LinePath(np.array([[30.0, 120], [210, 120]]), 20)


def render_line(ink="black", paper="white"):
    image = Image.new("RGB", (240, 240), paper)
    font = ImageFont.truetype(assets.FONTS / "LiberationSans-Regular.ttf", 29)
    ImageDraw.Draw(image).text((30, 130), "Total 1,204.50", ink, font, anchor="ls")
    return image


def compute_difference(image, path):
    expected = crop_line(render_line(), PATH, PREPROCESSING)
    return np.abs(crop_line(image, path, PREPROCESSING).astype(int) - expected).mean()


def test_strokes_are_bright_and_the_width_is_a_multiple_of_4():
    crop = crop_line(render_line(), PATH, PREPROCESSING)
    assert (crop.shape, crop.dtype) == ((32, 172), np.uint8)
    assert np.median(crop) < 80 < 160 < crop.max()


@pytest.mark.parametrize(
    ("ink", "paper"), [("white", "black"), ("#606060", "#b0b0b0"), ("#ff0000", "#008200"), ("#008200", "#ff0000")]
)
def test_the_crop_is_independent_of_polarity_contrast_and_hue(ink, paper):
    assert compute_difference(render_line(ink, paper), PATH) < 1


@pytest.mark.parametrize("degrees", [20, 90, 180, 250])
def test_a_rotated_line_is_straightened(degrees):
    image = render_line().rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    offset = 90 * np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])
    assert compute_difference(image, LinePath(np.array([120 - offset, 120 + offset]), 20)) < 4


def test_the_background_continues_beyond_the_image():
    image = render_line().crop((28, 106, 240, 137))
    assert compute_difference(image, PATH._replace(points=PATH.points - [28, 106])) < 1
