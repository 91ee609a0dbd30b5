"""The preprocessing of line images, shared by training and reading."""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.filters import compute_cumulative_histogram
from glyphtron.core.settings import Fraction, Settings

MAX_WIDTH = 32_000


class LinePreprocessing(Settings, frozen=True, tag_field="method", tag="ink-line"):
    """The input is extracted ink, scaled by the band of rows between two quantiles of its vertical distribution."""

    size: Annotated[int, Meta(ge=2, le=256)] = 32  # the output height in pixels
    band_quantiles: tuple[Fraction, Fraction] = (0.1, 0.9)
    # The ratio of the output height to the band height, large enough for accents and descenders.
    band_scale: Annotated[float, Meta(ge=1, le=10)] = 2.6
    ink_threshold: Fraction = 0.4  # a fraction of the range from the background level to the peak ink level
    margin: Annotated[int, Meta(ge=2, le=256)] = 8  # the number of blank pixel columns on each side

    @property
    def input_shape(self) -> tuple[int, None, int]:
        return self.size, None, 1


class LineImage(NamedTuple):
    """The network input. Its column x corresponds to the source column `left + x * step`."""

    pixels: Array  # (height, width) uint8 with ink at 255; the width is a multiple of 4
    left: float
    step: float


def normalize_line(ink: Array, preprocessing: LinePreprocessing) -> LineImage:
    """Crop and scale the (rows, columns) ink map of a line, and stretch its contrast.

    The scale comes from `band_quantiles`, because one descender or noise component would change a bounding box.
    """
    height, margin = preprocessing.size, preprocessing.margin
    background, peak = _estimate_levels(ink)
    mask = ink > int(background + preprocessing.ink_threshold * (peak - background))
    columns = np.flatnonzero(mask.any(axis=0))
    if not len(columns):
        return LineImage(np.zeros((height, 2 * margin), np.uint8), 0.0, 1.0)
    left, right = max(int(columns[0]) - 1, 0), min(int(columns[-1]) + 2, ink.shape[1])
    profile = mask.view(np.uint8).sum(axis=1, dtype=np.uint32).astype(np.float64)
    if right - left > 4 * np.count_nonzero(profile):
        profile = _remove_adjacent_lines(profile)
    cumulative = np.concatenate([[0], np.cumsum(profile + 1e-9)])
    quantiles = np.multiply(preprocessing.band_quantiles, cumulative[-1])
    band_top, band_bottom = np.interp(quantiles, cumulative, np.arange(len(cumulative)))
    row_step = max(band_bottom - band_top, 2.5) * preprocessing.band_scale / height
    top = (band_top + band_bottom - row_step * height) / 2
    width = min(max(round((right - left) / row_step), 1), MAX_WIDTH)

    first_row = max(int(np.ceil(-top / row_step)), 0)
    end_row = max(min(int((len(ink) - top) / row_step), height), first_row + 1)
    first_row, end_row = max(first_row - 1, 0), min(end_row + 1, height)
    padding = 2 * (int(np.ceil(row_step)) + 1)  # preserves the edge rows of a tight crop
    padded = np.full((len(ink) + 2 * padding, right - left), background, np.uint8)
    padded[padding:-padding] = ink[:, left:right]
    box = (0, top + first_row * row_step + padding, right - left, top + end_row * row_step + padding)
    kernel = Image.Resampling.BICUBIC if row_step < 1 else Image.Resampling.BILINEAR
    scaled = np.asarray(Image.fromarray(padded).resize((width, end_row - first_row), kernel, box))

    lookup_table = ((np.arange(256) - background) * (255 / (peak - background))).clip(0, 255).astype(np.uint8)
    pixels = np.zeros((height, (width + 2 * margin + 3) // 4 * 4), np.uint8)
    pixels[first_row:end_row, margin : margin + width] = lookup_table.take(scaled)
    step = (right - left) / width
    return LineImage(pixels, left - margin * step, step)


def _estimate_levels(ink: Array) -> tuple[int, int]:
    """Return the gray levels of the background and of solid ink."""
    cumulative = compute_cumulative_histogram(ink)
    low, high = np.searchsorted(cumulative, [0.02 * cumulative[-1], cumulative[-1]])
    background_count = cumulative[(low + high) // 2]
    ink_count = cumulative[-1] - background_count
    background, peak = np.searchsorted(cumulative, [0.45 * background_count, background_count + 0.8 * ink_count])
    return int(background), max(int(peak), int(background) + 6)


def _remove_adjacent_lines(profile: Array) -> Array:
    """Zero the rows of a projection profile that belong to the lines above and below in a loose crop."""
    weighted_mean = (profile**2).sum() / profile.sum()
    is_dense = np.concatenate([[False], profile > 0.25 * weighted_mean, [False]])
    bands = np.flatnonzero(np.diff(is_dense)).reshape(-1, 2)
    if len(bands) == 1:
        return profile
    band_sums = np.array([profile[start:end].sum() for start, end in bands])
    main_bands = bands[band_sums > 0.55 * band_sums.max()]
    top, bottom = main_bands[0, 0], main_bands[-1, 1]
    filtered = profile.copy()
    # A band belongs to this line (such as the tops of its capitals) if it is near and no deep local minimum separates
    # it.
    for start, end in bands:
        separation_level = 0.4 * profile[start:end].max()
        if end <= top and profile[end:top].min() < separation_level and top - start > 0.4 * (bottom - top):
            filtered[: end + profile[end:top].argmin()] = 0
        elif start >= bottom and profile[bottom:start].min() < separation_level:
            filtered[bottom + profile[bottom:start].argmin() :] = 0
    return filtered
