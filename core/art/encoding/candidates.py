"""The table of all (glyph, foreground, background) candidates for a cell, with their features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.appearance import GlyphAppearance
from glyphtron.core.art.encoding.metric import PerceptualMetric
from glyphtron.core.art.palettes import Palette

TEXTURE_WEIGHT = 0.006  # the cost of mixing distant colors, which is visible as texture at close range
SLIVER_TEXTURE = 0.8  # an eighth of a cell looks like a stray line, unless the image has that edge
SCORES_PER_CHUNK = 150_000  # fits in the CPU cache


class Candidates:
    """Candidate n is glyph `glyphs[n]`, drawn in `foreground[n]` on `background[n]`."""

    def __init__(
        self, appearances: Sequence[GlyphAppearance], triples: Array, palette: Palette, metric: PerceptualMetric
    ) -> None:
        self.coverage, self.palette, self.metric = appearances[0].coverage, palette, metric
        self.glyphs, self.foreground, self.background = triples.T
        # The mean error over several appearances is the error of their mean plus their variance.
        features = np.stack([self.compute_features(appearance) for appearance in appearances])
        self.features = features.mean(axis=0)
        contrast = np.square(palette.lab[:, None] - palette.lab).sum(axis=2)[self.foreground, self.background]
        texture = np.mean([grain * (coverage * (1 - coverage)).mean(axis=1) for coverage, grain in appearances], axis=0)
        is_sliver = np.isin(self.coverage.mean(axis=1), (1 / 8, 7 / 8)) & (np.ptp(self.coverage, axis=1) >= 0.5)
        texture += SLIVER_TEXTURE * is_sliver
        self.penalties = features.var(axis=0).sum(axis=1) + TEXTURE_WEIGHT * texture[self.glyphs] * contrast

    def compute_features(self, appearance: GlyphAppearance) -> Array:
        colors = self.palette.rgb
        return self.metric.compute_features(
            appearance.mix_colors(self.glyphs, colors[self.foreground], colors[self.background])
        )

    @cached_property
    def cost_coefficients(self) -> Array:
        """A row times (target, 1) is the candidate's cost, minus the squared norm of the target."""
        offsets = np.square(self.features).sum(axis=1) + self.penalties
        return np.column_stack([-2 * self.features, offsets]).astype(np.float32)

    @cached_property
    def _transposed_coefficients(self) -> Array:
        return np.ascontiguousarray(self.cost_coefficients.T)

    def find_nearest(self, queries: Array, subset: Array | None = None) -> Array:
        """Return the lowest-cost candidate, of `subset` or of all, for each of the (cells, features + 1) `queries`."""
        coefficients = (
            self._transposed_coefficients if subset is None else self._transposed_coefficients.take(subset, 1)
        )
        chunk_size = max(SCORES_PER_CHUNK // coefficients.shape[1], 48)
        nearest = np.empty(len(queries), np.intp)
        for start in range(0, len(queries), chunk_size):
            nearest[start : start + chunk_size] = (queries[start : start + chunk_size] @ coefficients).argmin(axis=1)
        return nearest if subset is None else np.asarray(subset[nearest])


def list_distinct_triples(appearances: Sequence[GlyphAppearance], allowed_pairs: Array) -> Array:
    """Return (n, 3) glyph, foreground and background for the (16, 16) `allowed_pairs`, without visual duplicates."""
    coverage = np.hstack([appearance.coverage for appearance in appearances])
    is_kept = np.repeat((allowed_pairs & ~np.eye(16, dtype=bool))[None], len(coverage), axis=0)
    solid_pairs = np.zeros_like(allowed_pairs)
    is_background = allowed_pairs.sum(axis=0) > 0
    solid_pairs[np.diag_indices(16)] = is_background
    seen_keys: set[bytes] = set()
    for glyph, subcells in enumerate(coverage):
        key, inverse_key = subcells.round(3).tobytes(), (1 - subcells).round(3).tobytes()
        if key in seen_keys or not subcells.any():
            is_kept[glyph] = False
        elif subcells.min() == 1:  # a full block is needed only for non-background colors, on one background
            is_kept[glyph] &= ~is_background[:, None] & (np.arange(16) == is_background.argmax())
        elif key == inverse_key:
            is_kept[glyph] &= ~np.tril(allowed_pairs.T)
        elif inverse_key in seen_keys:
            is_kept[glyph] &= ~allowed_pairs.T
        seen_keys.add(key)
    lightest_glyph = coverage.sum(axis=1).argmin()
    if allowed_pairs.diagonal().any() or not coverage[lightest_glyph].any():
        is_kept[lightest_glyph] |= solid_pairs
    return np.argwhere(is_kept)
