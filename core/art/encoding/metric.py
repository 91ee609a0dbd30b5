"""The error that the encoder minimizes: the whole image's squared error after blurring at three scales.

A cell is represented by the CIELAB colors of a few subcells. Blurring is linear, so the error is a quadratic
form in the subcell errors: a term for the cell itself, and a stencil that couples it to its neighbors.
Features are whitened by the cell's own term, which reduces matching to a nearest-neighbor search.
"""

from functools import cache

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.charsets import CELL_HEIGHT, CELL_WIDTH
from glyphtron.core.art.encoding.cells import join_cells
from glyphtron.core.imaging.color import to_lab

BLUR_WEIGHTS = frozendict({1.0: 1.0, 2.0: 1.0, 4.0: 0.5})  # by Gaussian sigma in cell pixels
LIGHTNESS_WEIGHT = 1.8  # vision resolves more detail in lightness than in hue
NEIGHBOR_RADIUS = (1, 2)  # rows and columns of the stencil
MIXING = 0.5  # how far the subcells of a cell merge in the eye: 0 if seen apart, 1 if their light mixes
SHARPENING_AMOUNT, SHARPENING_SIGMA = 0.3, 8.0


class PerceptualMetric:
    def __init__(self, grid: tuple[int, int], max_modes: int) -> None:
        self.grid, self.subcell_count = grid, grid[0] * grid[1]
        overlap = sum(
            weight
            * np.einsum(
                "aik,bjl->abijkl",
                _compute_overlap(sigma, CELL_HEIGHT, grid[0], NEIGHBOR_RADIUS[0]),
                _compute_overlap(sigma, CELL_WIDTH, grid[1], NEIGHBOR_RADIUS[1]),
            )
            for sigma, weight in BLUR_WEIGHTS.items()
        ) / (sum(BLUR_WEIGHTS.values()) * self.subcell_count)
        # (rows, columns, neighbor subcells, own subcells)
        coupling = np.reshape(
            overlap, (2 * NEIGHBOR_RADIUS[0] + 1, 2 * NEIGHBOR_RADIUS[1] + 1, self.subcell_count, self.subcell_count)
        )
        eigenvalues, eigenvectors = np.linalg.eigh(coupling[NEIGHBOR_RADIUS])
        eigenvalues, eigenvectors = eigenvalues[-max_modes:], eigenvectors[:, -max_modes:]
        self.mode_count = len(eigenvalues)
        self.whiten = (eigenvectors * np.sqrt(eigenvalues)).astype(np.float32)  # (subcells, modes)
        self.unwhiten = (eigenvectors / np.sqrt(eigenvalues)).T.astype(np.float32)
        coupling[NEIGHBOR_RADIUS] = 0
        self.stencil = (self.unwhiten @ coupling @ self.unwhiten.T).reshape(-1, self.mode_count).astype(np.float32)

        # Colors mix in linear RGB, so the CIELAB mean of the subcells is moved toward the color of their mixture.
        detail = np.eye(self.subcell_count) - MIXING / self.subcell_count
        spatial = np.vstack([detail, np.full(self.subcell_count, MIXING)]) @ self.whiten
        weights = np.diag([LIGHTNESS_WEIGHT, 1, 1])
        self._projection = (
            np.einsum("pm,cd->pcdm", spatial, weights).reshape(-1, 3 * self.mode_count).astype(np.float32)
        )
        uniform = self.whiten.sum(axis=0)
        detail_projection = np.eye(self.mode_count) - np.outer(uniform, uniform) / (uniform @ uniform)
        self._detail_projection = np.kron(np.eye(3), detail_projection).astype(np.float32)
        mean_extension = np.hstack(
            [np.eye(self.subcell_count), np.full((self.subcell_count, 1), 1 / self.subcell_count)]
        )
        self._mean_extension = np.kron(mean_extension, np.eye(3)).astype(np.float32)

    def compute_features(self, linear_rgb: Array) -> Array:
        """Convert (cells, subcells, 3) linear RGB to (cells, 3 * modes) features."""
        colors = (linear_rgb.reshape(len(linear_rgb), -1) @ self._mean_extension).reshape(-1, 3)
        features: Array = to_lab(colors).reshape(len(linear_rgb), -1) @ self._projection
        return features

    def compute_contrast(self, features: Array) -> Array:
        """Return the distance of each of the (cells, features) from the nearest uniform cell."""
        detail = features @ self._detail_projection
        return np.asarray(np.sqrt(np.einsum("nf,nf->n", detail, detail)))

    def sharpen_lightness(self, features: Array) -> None:
        """Apply an unsharp mask to (rows, columns, features) in place, to offset the blur of matching whole cells."""
        rows, columns, _ = features.shape
        modes = features[..., : self.mode_count]
        lightness = join_cells((modes.reshape(rows * columns, -1) @ self.unwhiten).reshape(rows, columns, *self.grid))
        blurred = _blur_rows(lightness, SHARPENING_SIGMA * self.grid[0] / CELL_HEIGHT)
        blurred = _blur_rows(blurred.T, SHARPENING_SIGMA * self.grid[1] / CELL_WIDTH).T
        detail = (lightness - blurred).reshape(rows, self.grid[0], columns, -1).swapaxes(1, 2)
        modes += SHARPENING_AMOUNT * (detail.reshape(rows * columns, -1) @ self.whiten).reshape(modes.shape)


@cache
def get_metric(grid: tuple[int, int], max_modes: int = 12) -> PerceptualMetric:
    return PerceptualMetric(grid, max_modes)


def _blur_rows(values: Array, sigma: float) -> Array:
    """A Gaussian blur along the first axis only, since subcells are not square."""
    radius = round(2 * sigma)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1, dtype=np.float32) / sigma) ** 2)
    padded = values[np.arange(-radius, len(values) + radius).clip(0, len(values) - 1)]
    terms = (weight * padded[offset : offset + len(values)] for offset, weight in enumerate(weights / weights.sum()))
    return np.asarray(sum(terms))


def _compute_overlap(sigma: float, cell_pixels: int, subcell_count: int, radius: int) -> Array:
    """Return the (neighbors, neighbor subcells, own subcells) overlap of blurred subcells along one axis."""
    subcell_pixels = cell_pixels / subcell_count
    positions = np.arange(subcell_count) * subcell_pixels
    neighbor_positions = np.arange(-radius, radius + 1)[:, None] * cell_pixels + positions
    weights = np.exp(-((neighbor_positions[..., None] - positions) ** 2) / (4 * sigma**2 + subcell_pixels**2 / 3))
    return np.asarray(weights / weights.sum(axis=(0, 1)).mean())
