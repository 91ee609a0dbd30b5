import numpy as np

from glyphtron.core.read.layout import gutters


def create_word_grid(row_count, column_count):
    """Create word boxes of 20x10 pixels with 15-pixel horizontal gaps, as in a table."""
    corners = np.array([(35 * x, 14 * y) for y in range(row_count) for x in range(column_count)], float)
    return np.hstack([corners, corners + np.array([20, 10])])


def test_gaps_in_a_large_table_are_not_gutters(monkeypatch):
    monkeypatch.setattr(gutters, "MAX_TEXTURE_COST", 0)
    words = create_word_grid(10, 2)
    assert not gutters.GutterFinder(words, 10).find_gutters(words[::2], words[1::2]).any()


def test_large_texture_is_split_at_every_wide_gap():
    words = create_word_grid(60, 60) / 5
    assert len(words[::2]) * len(words) > gutters.MAX_TEXTURE_COST
    assert gutters.GutterFinder(words, 2).find_gutters(words[::2], words[1::2]).all()
