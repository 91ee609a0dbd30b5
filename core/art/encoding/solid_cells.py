"""Matching of cells by shape alone, for an image whose pixels already are palette colors."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.canvas import COLOR_COUNT, DEFAULT_COLOR

TIE_BREAK_COST = 0.01  # favors a space over a full block, which some fonts draw with gaps
THIN_FEATURE_WEIGHT = 1.3  # of all colors but the most frequent, so that strokes of almost half a cell remain


def match_solid_cells(colors: Array, size: tuple[int, int], coverage: Array, backgrounds: Array) -> Array:
    """Return the (3, rows, columns) glyph, foreground and background that draw each cell's two main colors.

    `colors` has a palette color or DEFAULT_COLOR per pixel, and `coverage` is (glyphs, pixels of a cell).
    `backgrounds` lists the permitted background colors; the first is behind a cell that has none of them.
    """
    columns, rows = size
    cells = colors.reshape(rows, len(colors) // rows, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
    weights = np.full(COLOR_COUNT, THIN_FEATURE_WEIGHT, np.float32)
    weights[np.bincount(colors.ravel()).argmax()] = 1
    # Most cells of a graphic are duplicates.
    patterns, pattern_indices = np.unique(np.ascontiguousarray(cells).view(f"V{cells.shape[1]}"), return_inverse=True)
    matches = _match_patterns(patterns.view(np.uint8).reshape(len(patterns), -1), weights, coverage, backgrounds)
    return matches[:, pattern_indices.reshape(rows, columns)]


def _match_patterns(cells: Array, weights: Array, coverage: Array, backgrounds: Array) -> Array:
    keys = cells + COLOR_COUNT * np.arange(len(cells))[:, None]
    counts = np.bincount(keys.ravel(), minlength=len(cells) * COLOR_COUNT).reshape(-1, COLOR_COUNT)
    weighted_counts = counts * weights
    major = weighted_counts.argmax(axis=1)
    weighted_counts[np.arange(len(cells)), major] = 0
    minor = np.where(weighted_counts.any(axis=1), weighted_counts.argmax(axis=1), major)

    fallback = np.full_like(major, backgrounds[0])
    pairs = np.array([(minor, major), (major, minor), (major, fallback)])  # (3, foreground or background, cells)
    pixel_weights = weights[cells]
    # A pixel's cost is the squared difference between the glyph's coverage and its color's: 1, 0, or neither.
    costs: list[Array] = []
    for foreground, background in pairs:
        is_foreground, is_background = cells == foreground[:, None], cells == background[:, None]
        ink, paper = pixel_weights * (is_foreground & ~is_background), pixel_weights * is_background
        cost = ink @ np.square(1 - coverage).T + paper @ np.square(coverage).T
        cost += (pixel_weights * ~(is_foreground | is_background)).sum(axis=1, keepdims=True)
        cost[~np.isin(background, backgrounds)] = np.inf
        cost[np.ix_(foreground == DEFAULT_COLOR, coverage.any(axis=1))] += 1e4  # transparency cannot be a foreground
        costs.append(cost + TIE_BREAK_COST * len(costs))
    pair_indices, glyphs = np.divmod(np.hstack(costs).argmin(axis=1), len(coverage))
    foreground, background = pairs[pair_indices, :, np.arange(len(cells))].T
    foreground = np.where(coverage.any(axis=1)[glyphs], foreground, background)  # a space shows no foreground
    return np.stack([glyphs, foreground, background])
