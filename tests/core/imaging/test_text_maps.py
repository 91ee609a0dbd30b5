import numpy as np
import pytest
from PIL import Image

from glyphtron.core.imaging.line_crops import LinePath
from glyphtron.core.imaging.text_maps import MapPreprocessing, decode_text_maps, encode_text_maps, to_detector_input

PREPROCESSING = MapPreprocessing()


def build_arc(degrees, bend, cap_height=10, length=160):
    """Return a path through the center of a 256-pixel square whose direction turns by `bend` radians."""
    steps = np.exp(1j * (np.radians(degrees) + np.linspace(-bend / 2, bend / 2, 16))) * length / 16
    points = np.concatenate([[0], steps.cumsum()])
    points += 128 + 128j - points.mean()
    return LinePath(np.column_stack([points.real, points.imag]), cap_height)


def round_trip_paths(paths):
    maps = encode_text_maps(paths, (256, 256), PREPROCESSING)
    maps[..., 0] = 20 * maps[..., 0] - 10
    return [path for path, _ in decode_text_maps(maps, PREPROCESSING)]


@pytest.mark.parametrize("bend", [0, 0.4, -1])
@pytest.mark.parametrize("degrees", [0, 3, 45, 90, 160, 180, 270])
def test_a_path_round_trips_at_any_angle_and_curvature(degrees, bend):
    expected = build_arc(degrees, bend)
    (actual,) = round_trip_paths([expected])
    assert actual.cap_height == pytest.approx(10, rel=0.01)
    assert np.abs(actual.points[[0, -1]] - expected.points[[0, -1]]).max() < 4
    dense = np.linspace(expected.points[:-1], expected.points[1:], 30).reshape(-1, 1, 2)
    assert np.linalg.norm(dense - actual.points[1:-1], axis=2).min(axis=0).max(initial=0) < 2.5


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_lone_character_keeps_its_direction(degrees):
    expected = build_arc(degrees, 0, cap_height=20, length=12)
    (actual,) = round_trip_paths([expected])
    assert actual.compute_tangents()[0] == pytest.approx(expected.compute_tangents()[0], abs=0.05)


def test_tightly_spaced_small_lines_stay_separate():
    paths = [LinePath(np.array([[10, y], [200, y]]), 5) for y in np.arange(20, 200, 7.3)]
    assert len(round_trip_paths(paths)) == len(paths)


def test_an_empty_map_has_no_paths():
    assert round_trip_paths([]) == []


def test_a_gray_image_has_no_chroma():
    pixels = to_detector_input(Image.new("L", (3, 2), 192))
    assert pixels.shape == (2, 3, 3)
    assert pixels[0, 0].tolist() == [0.5, 0, 0]
