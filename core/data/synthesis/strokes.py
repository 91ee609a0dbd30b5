"""Training data for line art: terminal cells with random strokes, each labeled with the matching character.

A steep stroke is assigned to the cell in which it crosses the row's center line, and a shallow one to the cell in
which it crosses the column's. A line thus gets exactly one character per row or column. Lengths are in pixels of an
8x16 cell.
"""

import numpy as np

from glyphtron.core.arrays import Array

VERTICAL_ANGLE, STEEP_ANGLE, DIAGONAL_ANGLE = 75, 52, 24  # lower bounds, in degrees from the horizontal
PARENTHESIS_CURVATURE = 1 / 50  # a vertical stroke with a higher curvature is labeled as a parenthesis


def generate_stroke_cells(count: int, grid: tuple[int, int], rng: np.random.Generator) -> tuple[Array, Array]:
    """Return coverage from 0 to 1, (count, grid rows * grid columns), and labels. Some cells have two strokes."""
    coverage, labels = _generate_single_strokes(count, grid, rng)
    second_coverage, second_labels = _generate_single_strokes(count, grid, rng)
    has_two_strokes = rng.random(count) < 0.25
    coverage[has_two_strokes] = np.maximum(coverage, second_coverage)[has_two_strokes]
    # The steeper stroke determines the label, unless the two form a cross.
    combined_labels = np.where(np.isin(second_labels, list("|/\\()")) | (labels == " "), second_labels, labels)
    label_pairs = np.char.add(labels, second_labels)
    combined_labels[np.isin(label_pairs, ["|-", "-|"])] = "+"
    combined_labels[np.isin(label_pairs, ["/\\", "\\/"])] = "X"
    return coverage, np.where(has_two_strokes, combined_labels, labels)


def _generate_single_strokes(count: int, grid: tuple[int, int], rng: np.random.Generator) -> tuple[Array, Array]:
    """Each stroke is a parabola with a random angle, offset from the cell's center, curvature and width."""
    shape = count, 1
    is_axis_aligned = rng.random(shape) < 0.3
    angle = np.where(is_axis_aligned, rng.integers(0, 2, shape) * np.pi / 2, rng.uniform(0, np.pi, shape))
    curvature = rng.normal(0, 0.03, shape) * (rng.random(shape) < 0.4)
    sin, cos = np.sin(angle), np.cos(angle)
    offset = rng.uniform(-1, 1, shape) * (4 * sin + 8 * np.abs(cos) + 1)
    y, x = (np.indices(grid).reshape(2, -1) + 0.5) / np.reshape(grid, (2, 1)) * [[16], [8]] - [[8], [4]]
    tangential, normal = x * cos - y * sin, x * sin + y * cos
    distance = np.abs(normal - offset - curvature / 2 * tangential**2)
    # Some strokes end inside the cell, beyond its center.
    endpoint = np.where(rng.random(shape) < 0.2, rng.uniform(0, 6, shape), 99)
    distance = np.maximum(distance, tangential * rng.choice([-1, 1], shape) - endpoint)
    half_width, edge_width = rng.uniform(1.3, 3, shape), rng.uniform(0.8, 1.6, shape)
    coverage = ((half_width - distance) / edge_width).clip(0, 1)

    inclination = np.degrees(np.arctan2(sin, np.abs(cos)))
    diagonal_labels = np.where(cos > 0, "/", "\\")
    steep_labels = np.select(
        [inclination < VERTICAL_ANGLE, curvature > PARENTHESIS_CURVATURE, curvature < -PARENTHESIS_CURVATURE],
        [diagonal_labels, "(", ")"],
        default="|",
    )
    shallow_labels = np.where(offset * cos > 0, "_", np.where(inclination > DIAGONAL_ANGLE, diagonal_labels, "-"))
    is_steep = inclination > STEEP_ANGLE
    is_assigned = np.abs(offset) < np.where(is_steep, 4.1 * sin, 8.1 * np.abs(cos))
    labels = np.where(is_assigned, np.where(is_steep, steep_labels, shallow_labels), " ")
    return coverage.astype(np.float32), labels[:, 0]
