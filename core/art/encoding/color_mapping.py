"""Reduction of a logo or pixel art to its dominant colors, and their mapping to palette colors of the same hue."""

import itertools

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.canvas import DEFAULT_COLOR
from glyphtron.core.art.palettes import Palette
from glyphtron.core.imaging.color import to_lab, to_linear

MAX_COLORS, MAX_EXAMINED_BINS = 24, 96
MIN_COLOR_SHARE = 0.0005  # of the opaque pixels
MIN_RGB_DISTANCE = 28  # between two dominant colors
MAX_BLEND_RESIDUAL = 40  # an RGB distance, which the chroma subsampling of JPEG approaches
MIN_DISTINCT_DISTANCE = 20  # CIELAB distance above which two colors should get different palette colors
COLLISION_COST = 45**2
HUE_COST_PER_DEGREE, GRAY_COST = 1.5, 60
MAX_HUE_DIFFERENCE = 30  # degrees
CHROMA_RANGE = (0.1, 0.25)  # max - min of sRGB from 0 to 1: gray below, and colored above


def map_colors(pixels: Array, palette: Palette, paper_color: int) -> Array:
    """Return the (height, width) palette color of each RGBA pixel, or DEFAULT_COLOR where it is transparent."""
    is_opaque = pixels[..., 3] >= 128
    if not is_opaque.any():
        return np.full(is_opaque.shape, DEFAULT_COLOR, np.uint8)
    dominant_colors, labels = _label_pixels(pixels, is_opaque)
    lab = to_lab(to_linear(dominant_colors))
    hue_differences, chroma_differences = _compare_hues(dominant_colors, palette)
    costs = np.square(lab[:, :1] - palette.lab[:, 0])
    costs += np.square(HUE_COST_PER_DEGREE * hue_differences) + np.square(GRAY_COST * chroma_differences)
    is_exact = (dominant_colors[:, None] == palette.rgb).all(axis=2)
    costs[is_exact] = -np.inf
    # A shape that borders mostly on transparency would be invisible in the terminal's background color.
    costs[_compute_exposure(labels, len(dominant_colors)) > 0.8, paper_color] = np.inf
    mapped_colors = []
    for index, color_lab in enumerate(lab):
        mapped_colors.append(costs[index].argmin())
        is_distinct = np.linalg.norm(lab - color_lab, axis=1) > MIN_DISTINCT_DISTANCE
        costs[is_distinct, mapped_colors[-1]] += COLLISION_COST
    return np.asarray(np.array([*mapped_colors, DEFAULT_COLOR], np.uint8)[labels])


def find_nearest_of_same_hue(rgb: Array, palette: Palette) -> Array:
    """For (n, 3) uint8 colors, return the nearest palette colors in CIELAB that are gray or of a similar hue."""
    distances = np.square(to_lab(to_linear(rgb))[:, None] - palette.lab).sum(axis=2)
    hue_differences, _ = _compare_hues(rgb, palette)
    return np.asarray((distances + np.square(5 * (hue_differences - MAX_HUE_DIFFERENCE).clip(0))).argmin(axis=1))


def _label_pixels(pixels: Array, is_opaque: Array) -> tuple[Array, Array]:
    """Return the (colors, 3) dominant colors by frequency, and each pixel's index in them. Transparency is last."""
    red, green, blue = (pixels[..., channel].astype(np.intp) >> 4 for channel in range(3))
    bins = np.where(is_opaque, red << 8 | green << 4 | blue, 4096)
    is_interior = (bins[1:, 1:] == bins[:-1, 1:]) & (bins[1:, 1:] == bins[1:, :-1]) & (bins[1:, 1:] == bins[:-1, :-1])
    counts, interior_counts = (np.bincount(b, minlength=4097) for b in (bins.ravel(), bins[1:, 1:][is_interior]))
    used_bins = np.argsort(-counts[:-1], kind="stable")[: np.count_nonzero(counts[:-1])]
    sums = [np.bincount(bins.ravel(), pixels[..., channel].ravel())[used_bins] for channel in range(3)]
    bin_colors = np.column_stack(sums) / counts[used_bins, None]

    dominant_colors = bin_colors[:1]
    for used_bin, color in zip(used_bins[:MAX_EXAMINED_BINS], bin_colors, strict=False):
        if counts[used_bin] < MIN_COLOR_SHARE * counts[:-1].sum() or len(dominant_colors) == MAX_COLORS:
            break
        if np.linalg.norm(dominant_colors - color, axis=1).min() < MIN_RGB_DISTANCE:
            continue
        # A blend of two dominant colors is antialiasing, unless it fills an area.
        fills_area = interior_counts[used_bin] > 0.3 * counts[used_bin]
        if fills_area or _unmix_colors(color[None], dominant_colors)[1][0] > MAX_BLEND_RESIDUAL:
            dominant_colors = np.vstack([dominant_colors, color])
    labels_by_bin = np.full(4097, len(dominant_colors), np.uint8)
    labels_by_bin[used_bins] = _unmix_colors(bin_colors, dominant_colors)[0]
    return np.rint(dominant_colors).astype(np.uint8), labels_by_bin[bins]


def _unmix_colors(colors: Array, dominant_colors: Array) -> tuple[Array, Array]:
    """Fit each of `colors` as a blend of two dominant colors. Return the larger component's index, and the residual."""
    first, second = np.array(list(itertools.combinations_with_replacement(range(len(dominant_colors)), 2))).T
    directions, offsets = dominant_colors[second] - dominant_colors[first], colors[:, None] - dominant_colors[first]
    fractions = ((offsets * directions).sum(axis=2) / np.maximum(np.square(directions).sum(axis=1), 1)).clip(0, 1)
    residuals = np.linalg.norm(offsets - fractions[..., None] * directions, axis=2)
    best = (residuals - MIN_RGB_DISTANCE / 2 * (first == second)).argmin(axis=1)  # an unblended color is preferred
    rows = np.arange(len(colors))
    return np.where(fractions[rows, best] > 0.5, second[best], first[best]), residuals[rows, best]


def _compare_hues(rgb: Array, palette: Palette) -> tuple[Array, Array]:
    """Return the (colors, 16) differences in hue, in degrees and 0 for a gray entry, and in colorfulness, up to 1.

    The hue is that of HSV, because CIELAB puts navy next to purple.
    """
    colors = np.vstack([palette.rgb, rgb])
    hues = np.asarray(Image.fromarray(colors[None]).convert("HSV"))[0, :, 0] * (360 / 255)
    hues = np.interp(hues, (0, 60, 90, 150, 180, 360), (0, 60, 105, 135, 180, 360))  # HSV gives green too wide a range
    chromas = np.interp(np.ptp(colors, axis=1) / 255, CHROMA_RANGE, (0, 1))
    hue_differences = np.abs((hues[16:, None] - hues[:16] + 180) % 360 - 180)
    return hue_differences * chromas[:16], chromas[16:, None] - chromas[:16]


def _compute_exposure(labels: Array, color_count: int) -> Array:
    """Return the share of each color's boundary that touches transparency, whose label is `color_count`."""
    label_count = color_count + 1
    contacts = np.zeros((label_count, label_count))
    for grid in (labels, labels.T):
        pairs = grid[1:].astype(np.intp) * label_count + grid[:-1]
        contacts += np.bincount(pairs.ravel(), minlength=contacts.size).reshape(contacts.shape)
    contacts = (contacts + contacts.T) * (1 - np.eye(label_count))
    return np.asarray(contacts[:-1, -1] / np.maximum(contacts[:-1].sum(axis=1), 1))
