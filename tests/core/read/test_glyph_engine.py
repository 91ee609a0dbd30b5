import numpy as np

from glyphtron.core.imaging.components import Components
from glyphtron.core.read import ReadSettings, read
from glyphtron.core.read.detection.glyph_segmentation import segment_glyphs
from glyphtron.core.read.document import UNRECOGNIZED
from support import ROOT, render_text


def test_row_without_an_allowed_character_is_not_recognized():
    page = read(ROOT / "tests" / "fixtures" / "no-digits.png", "digits", ReadSettings(allowed="0123456789"))
    assert (page.text, page.blocks, page.glyph.text) == ("", (), UNRECOGNIZED)


def test_characters_keep_their_geometry_and_bitmaps_when_one_is_disallowed():
    image = render_text("3-52", 50)
    (word,) = read(image, "digits").lines[0].words
    (restricted,) = read(image, "digits", ReadSettings(allowed="0123456789")).lines[0].words
    assert (word.text, restricted.text) == ("3-52", "352")
    assert len({character.polygon for character in word.characters}) == 4
    for actual, expected in zip(restricted.characters, word.characters[:1] + word.characters[2:], strict=True):
        assert actual.polygon == expected.polygon
        np.testing.assert_array_equal(actual.model_input, expected.model_input)


def test_rejected_character_has_a_polygon_and_a_bitmap():
    image = render_text("3", 50)
    accepted, rejected = (read(image, "digits", ReadSettings(threshold=threshold)) for threshold in (0.0, 1.0))
    assert (accepted.text, rejected.text, rejected.glyph.text) == ("3", "", UNRECOGNIZED)
    assert rejected.glyph.polygon == accepted.lines[0].polygon
    np.testing.assert_array_equal(rejected.glyph.model_input, accepted.lines[0].model_input)


def test_segmentation_visits_each_run_at_most_once(monkeypatch):
    ink = (np.random.default_rng(0).random((120, 120)) < 0.1).astype(np.uint8) * 255
    components, run_counts = Components(ink > 0), []
    rasterize_runs = components._rasterize_runs

    def count_runs(runs, *box):
        run_counts.append(len(runs))
        return rasterize_runs(runs, *box)

    monkeypatch.setattr(components, "_rasterize_runs", count_runs)
    assert segment_glyphs(ink, components, speck_fraction=0.03)
    assert sum(run_counts) <= len(components.rows)
