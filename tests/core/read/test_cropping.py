import numpy as np
import pytest

from glyphtron.core.read.cropping import crop_sample
from glyphtron.core.read.document import create_polygon


def trim_margin(ink):
    return ink[ink.any(axis=1)][:, ink.any(axis=0)]


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_crop_is_upright_and_at_source_resolution(quarter_turns):
    ink = np.zeros((60, 60), np.uint8)
    ink[20:40, 20:24] = ink[36:40, 20:40] = 255
    corners = create_polygon((20, 20, 40, 40))
    sample = crop_sample(np.rot90(ink, -quarter_turns), corners[quarter_turns:] + corners[:quarter_turns])
    assert np.array_equal(trim_margin(sample), trim_margin(ink))


def test_a_neighbor_that_overlaps_the_polygon_is_erased():
    ink = np.zeros((60, 60), np.uint8)
    ink[20:40, 20:24] = ink[36:40, 20:40] = 255
    expected = trim_margin(ink)
    ink[20:24, 36:56] = 255
    assert np.array_equal(trim_margin(crop_sample(ink, create_polygon((20, 20, 40, 40)))), expected)


def test_a_character_that_touches_a_rule_is_preserved():
    ink = np.zeros((60, 60), np.uint8)
    ink[20:40, 28:32] = ink[40:46] = 255
    assert len(trim_margin(crop_sample(ink, create_polygon((28, 20, 32, 40))))) >= 20
