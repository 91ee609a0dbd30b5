"""Cropping of a recognized line or character from its page, for use as a training sample."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.components import Components
from glyphtron.core.imaging.filters import dilate
from glyphtron.core.imaging.ink import INK_THRESHOLD
from glyphtron.core.read.document import Polygon

EDGE_PIXELS = 2  # antialiasing extends beyond the polygon
MIN_MARGIN_PIXELS = 4
MAX_NEIGHBOR_FRACTION = 0.25  # a fraction of the polygon's ink; a larger component is text connected to a rule or frame


def crop_sample(ink: Array, polygon: Polygon) -> Array:
    """Return the content of `polygon` upright, at source resolution, with a blank margin and without its neighbors.

    `ink` is `extract_ink` of the source image. It and the result are (height, width) uint8 with bright ink.
    """
    top_left, top_right, _, bottom_left = np.array(polygon, float)
    x_axis, y_axis = top_right - top_left, bottom_left - top_left
    width, height = max(round(np.hypot(*x_axis)), 1), max(round(np.hypot(*y_axis)), 1)
    x_step, y_step = x_axis / width, y_axis / height
    # A margin in pixels for classifying the components that cross the polygon's edge.
    context = height // 2 + EDGE_PIXELS
    origin = top_left - context * (x_step + y_step)
    region = Image.fromarray(ink).transform(
        (width + 2 * context, height + 2 * context),
        Image.Transform.AFFINE,
        np.column_stack([x_step, y_step, origin]).ravel().tolist(),
        Image.Resampling.BILINEAR,
    )
    border = context - EDGE_PIXELS
    window = np.s_[border : region.height - border, border : region.width - border]
    return np.pad(_erase_neighbors(np.asarray(region), window)[window], max(height // 4, MIN_MARGIN_PIXELS))


def _erase_neighbors(region: Array, window: tuple[slice, slice]) -> Array:
    """Erase the connected components that lie mostly outside `window`."""
    foreground = region > INK_THRESHOLD
    components = Components(foreground)
    is_inside = np.zeros_like(foreground)
    is_inside[window] = True
    max_neighbor_area = MAX_NEIGHBOR_FRACTION * np.count_nonzero(foreground[window])
    is_neighbor = np.zeros_like(foreground)
    for index, (left, top, right, bottom) in enumerate(components.boxes.tolist()):
        mask = components.crop_component(index)
        inside_area = np.count_nonzero(mask & is_inside[top:bottom, left:right])
        if inside_area < min(components.areas[index] / 2, max_neighbor_area):
            is_neighbor[top:bottom, left:right] |= mask
    is_erased = dilate(is_neighbor, 1) & ~(foreground & ~is_neighbor)
    return np.where(is_erased, np.uint8(0), region)
