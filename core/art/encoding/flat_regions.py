"""Detection of uniform regions, which are excluded from dithering."""

from enum import Enum, auto

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array

FLAT_DISTANCE = 0.15  # CIELAB distances
GRAPHIC_FLAT_DISTANCE = 2.5
MAX_FLAT_COLORS = 32
MAX_SOFT_SHARE = 0.5  # of adjacent pixels that differ slightly, as in a gradient or in sensor noise
MAX_CLUSTERS, CLUSTER_RADIUS = 6, 22  # an sRGB distance


class ImageKind(Enum):
    PHOTO = auto()
    MOSTLY_FLAT = auto()  # a few colors cover nearly everything, as in a drawing or an object on a plain backdrop
    SOLID = auto()  # that also holds without the most frequent color, as in a logo or pixel art


def classify_image(image: Image.Image) -> ImageKind:
    sample = image.resize((min(image.width, 96), min(image.height, 96)), Image.Resampling.NEAREST)
    rgba = np.asarray(sample.convert("RGBA"))
    brightness = np.where(rgba[..., 3] >= 128, rgba[..., :3].sum(axis=2, dtype=np.int16), 0)
    steps = (np.abs(np.diff(brightness, axis=axis)) for axis in (0, 1))
    if any(np.count_nonzero((step > 0) & (step < 30)) > MAX_SOFT_SHARE * step.size for step in steps):
        return ImageKind.PHOTO
    pixels = rgba.view("<u4").ravel()
    pixels = pixels[pixels >= 1 << 31] & 0xFFFFFF  # alpha of at least 128
    exact_counts, quantized_counts = (
        np.sort(np.unique(codes, return_counts=True)[1]) for codes in (pixels, pixels & 0xFCFCFC)
    )
    if len(exact_counts) <= 48:
        return ImageKind.SOLID
    if _has_separated_colors(pixels.view(np.uint8).reshape(-1, 4)[:, :3]):
        return ImageKind.SOLID
    if quantized_counts[-8:].sum() <= 0.85 * len(pixels):
        return ImageKind.PHOTO
    is_solid = quantized_counts[-8:-1].sum() > 0.35 * quantized_counts[:-1].sum()
    return ImageKind.SOLID if is_solid else ImageKind.MOSTLY_FLAT


def _has_separated_colors(rgb: Array) -> bool:
    """Whether the (pixels, 3) colors form a few tight and distant clusters, which JPEG artifacts do not hide."""
    colors = rgb[:: len(rgb) // 1000 | 1].astype(np.float32)
    bins = (colors // 16 @ (256, 16, 1)).astype(np.intp)
    is_available = np.ones(len(colors), bool)
    cluster_sizes: list[np.intp] = []
    while is_available.any() and len(cluster_sizes) < MAX_CLUSTERS:
        center = colors[bins == np.bincount(bins[is_available]).argmax()].mean(axis=0)
        distances = np.linalg.norm(colors - center, axis=1)
        cluster_sizes.append(np.count_nonzero(is_available & (distances < CLUSTER_RADIUS)))
        is_available &= distances > 3 * CLUSTER_RADIUS
    outlier_count = len(colors) - sum(cluster_sizes)
    return bool(outlier_count < min(0.15 * len(colors), 0.7 * sum(cluster_sizes[1:])))


def flatten_regions(features: Array, merge_similar: bool) -> Array:
    """Return which of the (rows, columns, features) cells match both a horizontal and a vertical neighbor.

    With `merge_similar`, nearly equal cells, such as JPEG artifacts produce, are also made equal in place.
    """
    squared_threshold = (GRAPHIC_FLAT_DISTANCE if merge_similar else FLAT_DISTANCE) ** 2
    matches_vertically, matches_horizontally = np.zeros((2, *features.shape[:2]), bool)
    for cells, flags in ((features, matches_vertically), (features.swapaxes(0, 1), matches_horizontally.T)):
        difference = cells[1:] - cells[:-1]
        is_similar = np.einsum("...t,...t->...", difference, difference) < squared_threshold
        flags[1:] |= is_similar
        flags[:-1] |= is_similar
    is_flat: Array = matches_vertically & matches_horizontally  # a gradient is constant along one direction
    pending = is_flat & merge_similar
    for _ in range(MAX_FLAT_COLORS):
        if not pending.any():
            break
        sample = features[pending][:: pending.sum() // 64 + 1]
        mode_features = sample[
            (np.square(sample[:, None] - sample).sum(axis=2) < squared_threshold / 4).sum(axis=1).argmax()
        ]
        in_cluster = (
            np.einsum("...t,...t->...", features - mode_features, features - mode_features) < 2 * squared_threshold
        )
        features[in_cluster] = mode_features
        pending &= ~in_cluster
    return is_flat
