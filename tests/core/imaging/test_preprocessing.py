import numpy as np
import pytest

from glyphtron.core.imaging.color import to_lab, to_linear
from glyphtron.core.imaging.filters import blur_image, dilate, pool_blocks


def test_filters_have_the_expected_impulse_response():
    impulse = np.zeros((21, 21), np.float32)
    impulse[10, 10] = 1
    assert np.argwhere(dilate(impulse, 5)).tolist() == [[y, x] for y in range(5, 16) for x in range(5, 16)]
    assert pool_blocks(impulse, 8).tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert blur_image(impulse, 2)[10, 12] == pytest.approx(np.exp(-0.5) / (8 * np.pi), rel=0.01)


def test_cielab_matches_reference_values():
    colors = np.array([[255, 255, 255], [0, 0, 0], [255, 0, 0], [0, 0, 255]], np.uint8)
    expected = [[100, 0, 0], [0, 0, 0], [53.24, 80.09, 67.2], [32.3, 79.19, -107.86]]
    np.testing.assert_allclose(to_lab(to_linear(colors)), expected, atol=0.1)
