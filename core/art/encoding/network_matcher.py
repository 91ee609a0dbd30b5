"""The network matcher: a search over a few probe glyphs fixes the colors, and the tiles model proposes glyphs."""

from collections.abc import Sequence

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.appearance import GlyphAppearance
from glyphtron.core.art.encoding.candidates import Candidates, list_distinct_triples
from glyphtron.core.art.encoding.metric import get_metric
from glyphtron.core.art.palettes import Palette
from glyphtron.core.nn.model import Model

PROBE_GLYPH_COUNT = 18
PROPOSAL_COUNT = 3


class NetworkMatcher:
    def __init__(
        self,
        appearances: Sequence[GlyphAppearance],
        allowed_pairs: Array,
        palette: Palette,
        grid: tuple[int, int],
        model: Model,
    ) -> None:
        metric, (coverage, grain) = get_metric(grid), appearances[0]
        triples = list_distinct_triples(appearances, allowed_pairs)
        self.candidates = Candidates(appearances, triples, palette, metric)
        self._network = model.inference
        self._candidate_indices = np.full((16, 16, len(coverage)), -1)
        self._candidate_indices[self.candidates.foreground, self.candidates.background, self.candidates.glyphs] = (
            np.arange(len(self.candidates.glyphs))
        )

        self._probe_indices = np.flatnonzero(
            np.isin(self.candidates.glyphs, _sample_farthest_points(coverage @ metric.whiten))
        )
        self._probes = probes = Candidates(appearances, triples[self._probe_indices], palette, metric)
        # The derivative of each probe's color by coverage, inverted to convert a color residual to coverage.
        denser, sparser = (GlyphAppearance((coverage + step).clip(0, 1), grain) for step in (0.05, -0.05))
        steps = (denser.coverage - sparser.coverage).mean(axis=1)[probes.glyphs, None]
        slope = (probes.compute_features(denser) - probes.compute_features(sparser)) / steps
        direction = slope.reshape(len(slope), 3, -1) @ metric.unwhiten.mean(axis=1)
        self._coverage_per_color = direction / (np.square(direction).sum(axis=1, keepdims=True) + 1e-3)
        size = model.header.preprocessing.size
        self._upsampling_indices = np.kron(np.arange(size) * grid[0] // size * grid[1], np.ones(size // 2, int))
        self._upsampling_indices += np.tile(np.arange(size // 2) * grid[1] // (size // 2), size)

    def match_queries(self, queries: Array) -> Array:
        probes, cell_indices = self._probes, np.arange(len(queries))
        best_probe = probes.find_nearest(queries)
        residual = (queries[:, :-1] - probes.features[best_probe]).reshape(len(queries), 3, -1)
        target_coverage = (
            np.einsum("nc,ncm->nm", self._coverage_per_color[best_probe], residual) @ probes.metric.unwhiten
        )
        target_coverage += probes.coverage[probes.glyphs[best_probe]]
        logits = self._network.forward(target_coverage.clip(0, 1)[:, self._upsampling_indices])
        shortlist = np.repeat(self._probe_indices[best_probe][:, None], PROPOSAL_COUNT + 1, axis=1)
        for rank in range(PROPOSAL_COUNT):
            glyphs = logits.argmax(axis=1)
            logits[cell_indices, glyphs] = -np.inf
            proposed = self._candidate_indices[probes.foreground[best_probe], probes.background[best_probe], glyphs]
            np.copyto(shortlist[:, rank], proposed, where=proposed >= 0)
        costs = np.einsum("nkt,nt->nk", self.candidates.cost_coefficients[shortlist], queries)
        return np.asarray(shortlist[cell_indices, costs.argmin(axis=1)])


def _sample_farthest_points(features: Array) -> list[int]:
    """Farthest-point sampling, starting from the glyph with the least coverage."""
    selected = [int(np.square(features).sum(axis=1).argmin())]
    for _ in range(PROBE_GLYPH_COUNT - 1):
        selected.append(int(np.square(features[:, None] - features[selected]).sum(axis=2).min(axis=1).argmax()))
    return selected
