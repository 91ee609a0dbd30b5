"""Detection of panels: regions with their own background color, such as buttons, toolbars, sidebars and selections."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.background import compute_contrast
from glyphtron.core.imaging.components import Components
from glyphtron.core.imaging.filters import compute_true_fraction, dilate

LOW_CONTRAST, HIGH_CONTRAST = 36, 128  # the thresholds for panel detection
LARGE_PANEL_SIDE = 120  # pixels; a larger component is not a glyph, and may be a panel of any shape
MIN_FILL_RATIO = 0.85  # the minimum fraction of its bounding box that a smaller panel must cover
MAX_PANELS = 200


def remove_panels(contrast: Array, image: Image.Image, threshold: int = LOW_CONTRAST, depth: int = 2) -> None:
    """Recompute `contrast` in place within each panel, relative to its color. `depth` limits the recursion."""
    step = int((contrast.size / 1e6) ** 0.5) + 1
    mask = contrast[::step, ::step] > threshold
    if not _has_solid_bands(mask):
        return
    components = Components(mask, diagonal=False)
    widths, heights = (components.boxes[:, 2:] - components.boxes[:, :2]).T
    longest_runs = np.zeros(components.count, int)
    np.maximum.at(longest_runs, components.labels, components.ends - components.starts)
    fill_ratios = components.areas / (widths * heights)
    is_wide = (fill_ratios > 0.4) & (widths > 1.2 * heights) & (heights >= 10) & (longest_runs > 0.6 * widths)
    is_large = (fill_ratios > 0.1) & (np.minimum(widths, heights) > LARGE_PANEL_SIDE)
    candidates = sorted(np.flatnonzero(is_wide | is_large).tolist(), key=lambda label: -components.areas[label])
    for label in candidates[:MAX_PANELS]:
        left, top, right, bottom = (components.boxes[label] * step).tolist()
        contrast_view = contrast[top:bottom, left:right]
        height, width = contrast_view.shape
        crop = image.crop((left, top, left + width, top + height))
        panel_mask, hole_count = components.crop_component(label), 0
        if is_large[label] or compute_true_fraction(_fill_columns(panel_mask)) > MIN_FILL_RATIO:
            panel_mask, hole_count = _fill_holes(panel_mask)
        if compute_true_fraction(panel_mask) > MIN_FILL_RATIO or (is_large[label] and hole_count >= 8):
            panel_mask = panel_mask.repeat(step, axis=0).repeat(step, axis=1)[:height, :width]
            panel_contrast = _compute_panel_contrast(crop, panel_mask, contrast_view, step)
            if panel_contrast is not None:
                if depth > 1:
                    remove_panels(panel_contrast, crop, depth=depth - 1)
                np.copyto(contrast_view, panel_contrast, where=dilate(panel_mask, step))
                continue
        # A high-contrast panel may be connected to a low-contrast one.
        if threshold == LOW_CONTRAST and longest_runs[label] > 60:
            remove_panels(contrast_view, crop, HIGH_CONTRAST, depth)


def _has_solid_bands(mask: Array) -> bool:
    """Whether `mask` has solid rows, as a panel does above and below its text. This is a fast prefilter."""
    full_bytes = np.packbits(mask, axis=1) == 255
    long_runs = full_bytes[:, 2:] & full_bytes[:, 1:-1] & full_bytes[:, :-2]
    bands = long_runs[1:] & long_runs[:-1]
    return bool((np.logical_or.accumulate(bands[:-8]) & bands[8:]).any())


def _fill_columns(mask: Array) -> Array:
    """Fill each column between its first and last set pixel: a fast upper bound on `_fill_holes`."""
    return np.logical_or.accumulate(mask) & np.logical_or.accumulate(mask[::-1])[::-1]


def _fill_holes(mask: Array) -> tuple[Array, int]:
    """Return `mask` with its glyph-sized holes filled, and their count."""
    holes = Components(~mask)
    touches_border = (holes.boxes == (0, 0, *mask.shape[::-1])).any(axis=1)
    is_hole = ~touches_border & (holes.areas < 0.2 * mask.sum())
    return mask | holes.get_mask(is_hole), int(is_hole.sum())


def _compute_panel_contrast(crop: Image.Image, mask: Array, page_contrast: Array, border_width: int) -> Array | None:
    """Return the contrast with the color inside `mask`, or None if it is not a panel that contains text."""
    interior = dilate(np.pad(mask, 1), border_width, np.minimum)[1:-1, 1:-1]
    if compute_true_fraction(interior) < 0.05:
        return None
    gray = np.asarray(crop.convert("L"))[interior]
    contrast = compute_contrast(crop, bool(gray.mean() <= np.median(gray)), interior)[0] * interior
    strokes = contrast > max(LOW_CONTRAST, contrast.max() // 3)
    stroke_count = np.count_nonzero(strokes[:, 1:] > strokes[:, :-1], axis=1).max()
    if stroke_count < 3 or strokes.sum() > 0.45 * interior.sum():
        return None
    # Reject shadows: they are nonuniform, and their text differs even more from the page background.
    is_uniform = compute_true_fraction(contrast[interior] < 6) > 0.6
    return contrast if is_uniform or page_contrast[strokes].mean() < page_contrast[interior].mean() else None
