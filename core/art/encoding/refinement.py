"""Joint optimization of all cells, so that the errors of neighbors cancel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glyphtron.core.arrays import Array
from glyphtron.core.art.encoding.matchers import Matcher
from glyphtron.core.art.encoding.metric import NEIGHBOR_RADIUS

PHASES = ((0, 0), (1, 1), (0, 1), (1, 0))


def refine_cells(
    matcher: Matcher,
    targets: Array,
    dither: Array,
    selection: Array,
    is_dirty: Array,
    pass_count: int,
) -> None:
    """Update the (rows, columns) `selection` where `is_dirty`, to match the (rows, columns, features) `targets`.

    This is block coordinate descent. Each phase updates a quarter of the cells, no two of them adjacent. A cell's
    target is offset by the amount that cancels its neighbors' errors, scaled by its `dither`.
    """
    rows, columns = selection.shape
    features, metric = matcher.candidates.features, matcher.candidates.metric
    row_radius, column_radius = NEIGHBOR_RADIUS
    padded = np.zeros((3, rows + 2 * row_radius, columns + 2 * column_radius, metric.mode_count), np.float32)
    errors = padded[:, row_radius:-row_radius, column_radius:-column_radius].transpose(1, 2, 0, 3)
    window = (2 * row_radius + 1, (2 * column_radius + 1) * metric.mode_count)
    neighbors = sliding_window_view(padded.reshape(3, rows + 2 * row_radius, -1), window, axis=(1, 2))[
        :, :, :: metric.mode_count
    ]
    # A flat region does not diffuse its error, which would tint the cells along its boundary.
    diffuses_error = (dither > 0)[..., None]
    if not is_dirty.all():
        errors[...] = ((features[selection] - targets) * (diffuses_error & ~is_dirty[..., None])).reshape(errors.shape)
    for _ in range(pass_count if dither.any() else 1):
        for top, left in PHASES:
            phase = np.s_[top::2, left::2]
            phase_mask = is_dirty[phase]
            if not phase_mask.any():
                continue
            neighbor_error = neighbors[:, top::2, left::2].reshape(-1, len(metric.stencil)) @ metric.stencil
            neighbor_error = (
                neighbor_error.reshape(3, *phase_mask.shape, -1).transpose(1, 2, 0, 3).reshape(*phase_mask.shape, -1)
            )
            queries = np.empty((*phase_mask.shape, targets.shape[2] + 1), np.float32)
            queries[..., :-1] = targets[phase] - neighbor_error * dither[phase][..., None]
            queries[..., -1] = 1
            selection[phase][phase_mask] = matcher.match_queries(queries[phase_mask])
            residual = (features.take(selection[phase], axis=0) - targets[phase]) * diffuses_error[phase]
            errors[phase] = residual.reshape(errors[phase].shape)
