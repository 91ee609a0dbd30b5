"""Selection of the connected components that may be text."""

from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import Components
from glyphtron.core.imaging.geometry import estimate_glyph_height, find_horizontal_neighbors, get_heights, get_widths
from glyphtron.core.imaging.ink import INK_THRESHOLD
from glyphtron.core.read.detection.leaders import find_leaders
from glyphtron.core.read.detection.noise import find_noise_clusters, find_speckle
from glyphtron.core.read.detection.ruling_lines import find_broken_vertical_lines, remove_ruling_lines

MAX_GLYPH_COMPONENTS = 4  # the maximum number of connected components in one glyph
MAX_COMPONENTS = 60_000
MAX_FRAME_CANDIDATES = 500
MIN_RULING_LENGTH = 22  # in glyph heights; the network recognizes text with a shorter underline, such as a link


class TextComponents(NamedTuple):
    boxes: Array  # the bounding boxes of the candidate glyphs and punctuation
    ink: Array  # the ink map without frames, ruling lines and figures


def find_text_components(ink: Array) -> TextComponents:
    components = Components(ink > INK_THRESHOLD)
    if components.count <= MAX_GLYPH_COMPONENTS:
        return TextComponents(components.boxes[components.areas >= 0.004 * components.areas.max(initial=0)], ink)
    leaders, is_leader_dot = find_leaders(components.boxes, components.areas)
    glyph_height = estimate_glyph_height(get_heights(components.boxes[~is_leader_dot]))
    if components.count >= 12 and np.mean(get_heights(components.boxes) > 0.5 * glyph_height) > 0.2:
        ink, remaining = remove_ruling_lines(ink, components, glyph_height, MIN_RULING_LENGTH)
        if remaining is not components:
            components = remaining
            leaders, is_leader_dot = find_leaders(components.boxes, components.areas)
    boxes, areas = components.boxes, components.areas
    is_non_text = (
        _find_line_art(components, glyph_height)
        | _find_frames(boxes, areas, glyph_height)
        | _find_figures(boxes, glyph_height)
        | find_broken_vertical_lines(boxes, glyph_height)
        | (find_speckle(boxes, areas, glyph_height) & ~is_leader_dot)
    )
    if is_non_text.any():
        ink = ink * ~components.get_mask(is_non_text)
    is_large_enough = np.maximum(get_heights(boxes), get_widths(boxes)) >= 0.11 * glyph_height
    indices = np.flatnonzero(~is_non_text & ~is_leader_dot & is_large_enough)
    boxes = boxes[indices[np.argsort(-areas[indices], kind="stable")[:MAX_COMPONENTS]]]
    return TextComponents(np.concatenate([boxes[~find_noise_clusters(boxes, glyph_height)], leaders]), ink)


def _find_line_art(components: Components, glyph_height: float) -> Array:
    """Return which components are long, thin strokes that do not have the height of a row."""
    heights, widths = get_heights(components.boxes), get_widths(components.boxes)
    mean_run_lengths = components.areas / np.bincount(components.labels)
    is_horizontal = (widths > 10 * glyph_height) & (components.areas < 0.3 * glyph_height * widths)
    is_vertical = (heights > 4 * glyph_height) & (mean_run_lengths < heights / 30)
    return np.asarray((is_horizontal | is_vertical) & ((heights < 0.6 * glyph_height) | (heights > 3 * glyph_height)))


def _find_frames(boxes: Array, areas: Array, glyph_height: float) -> Array:
    """Return which components are thin outlines that are large or enclose glyphs, like the border of a button."""
    heights, widths = get_heights(boxes), get_widths(boxes)
    is_frame = (np.minimum(heights, widths) > 4 * glyph_height) & (areas < 0.08 * heights * widths)
    glyphs = boxes[heights > 0.5 * glyph_height]
    is_candidate = (heights > 1.5 * glyph_height) & (widths > 2.5 * glyph_height) & (areas < 0.2 * heights * widths)
    for index in np.flatnonzero(is_candidate)[:MAX_FRAME_CANDIDATES]:
        is_enclosed = ((glyphs[:, :2] > boxes[index, :2]) & (glyphs[:, 2:] < boxes[index, 2:])).all(axis=1)
        is_frame[index] |= is_enclosed.sum() >= 2
    return np.asarray(is_frame)


def _find_figures(boxes: Array, glyph_height: float) -> Array:
    """Return which components are very tall, except those that form a row, like the letters of a poster."""
    is_figure = get_heights(boxes) > 12 * glyph_height
    if is_figure.sum() > 1:
        pairs = find_horizontal_neighbors(boxes[is_figure], max_gap=0.5, max_height_ratio=1.5)
        is_figure[np.flatnonzero(is_figure)[np.concatenate(pairs)]] = False
    return is_figure
