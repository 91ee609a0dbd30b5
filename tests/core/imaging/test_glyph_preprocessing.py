"""The conversion of glyph images to network bitmaps."""

from pathlib import Path

import numpy as np
import pytest

from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, preprocess_glyphs
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import ReadSettings, read
from support import render_text


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(
    "variant",
    [
        {"ink": "white", "paper": "black"},
        {"ink": "#777", "paper": "#aaa"},
        {"ink": "#f00", "paper": "#008200"},
        {"size": 300, "margin": 200},
        {"margin": 0},
        {"mode": "RGBA", "ink": "white", "paper": (0, 0, 0, 0)},
    ],
    ids=str,
)
def test_the_bitmap_is_invariant_to_color_scale_and_margin(variant, from_file):
    image = render_text("R", **{"size": 60} | variant)
    image.save("a.png")
    images = [np.asarray(render_text("R", 60)), Path("a.png") if from_file else np.asarray(image)]
    reference, bitmap = preprocess_glyphs(images, GlyphPreprocessing()).reshape(2, -1)
    assert np.corrcoef(reference, bitmap)[0, 1] > 0.88
    assert bitmap.max() > 200


@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_tight_crop_takes_the_majority_polarity_of_its_stack(is_inverted):
    images = np.zeros((8, 16, 16), np.uint8)
    images[:, :, 7:9] = images[0, 3:13] = images[0, :, 3:13] = 255
    bitmaps = preprocess_glyphs(255 - images if is_inverted else images, GlyphPreprocessing(16, align=False))
    np.testing.assert_array_equal(bitmaps, images)


def test_the_reader_and_the_data_set_path_produce_the_same_bitmap():
    image = render_text("5", 120, ink="navy", paper="tan", margin=50)
    image.paste("black", (5, 5, 7, 7))  # a noise component
    image.save("a.png")
    model = load_model("digits")
    (expected,) = preprocess_glyphs([Path("a.png")], model.header.preprocessing)
    np.testing.assert_array_equal(read("a.png", model, ReadSettings(layout="glyph")).glyph.model_input, expected)
