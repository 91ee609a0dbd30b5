"""The preprocessing of single glyphs, shared by training, evaluation and reading.

An image passes through `extract_ink`, `isolate_glyph` and `preprocess_inks`. The reader calls these stages itself,
because it segments rows between them. `preprocess_glyphs` applies them to the images of a data set.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
lazy from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.settings import Fraction, Settings
lazy from glyphtron.core.imaging.components import Components
lazy from glyphtron.core.imaging.filters import dilate
lazy from glyphtron.core.imaging.flat_background import (
    SMALL_SIDE,
    compute_color_distance,
    has_flat_background,
    normalize_contrast,
)
lazy from glyphtron.core.imaging.grayscale import flatten_alpha
lazy from glyphtron.core.imaging.ink import extract_ink
lazy from glyphtron.core.imaging.loading import load_image

CHUNK_PIXELS = 400_000  # the number of pixels per chunk, chosen to fit in the CPU cache
INK_PADDING = 3  # pixels of background padding, which make the polarity of a cropped ink map unambiguous

type Images = Array | Sequence[Array | Path]  # uint8 gray, RGB or RGBA of any polarity and size, or image files
type Intensity = Annotated[int, Meta(ge=0, le=255)]


class GlyphPreprocessing(Settings, frozen=True, tag_field="method", tag="glyph"):
    size: Annotated[int, Meta(ge=2, le=256)] = 28  # the side length of the bitmap in pixels
    align: bool = True  # scale the ink's longer side to `fill` of the bitmap, and align its center of mass
    fill: Annotated[float, Meta(ge=0.1, le=1)] = 20 / 28
    min_contrast: Intensity = 16  # an image with a smaller intensity range is blank
    ink_threshold: Intensity = 96  # pixels above this intensity form the connected components
    speck_fraction: Fraction = 0.03  # components below this fraction of the typical area are removed; 0 disables
    extent_threshold: Intensity = 32  # rows and columns with a larger ink sum count toward the glyph's extent

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.size, self.size, 1


def isolate_glyph(ink: Array, preprocessing: GlyphPreprocessing) -> Array:
    """Remove noise and background residue from a (height, width) ink map, and crop it if `preprocessing.align`."""
    if not preprocessing.speck_fraction:
        return ink
    components = Components(ink > preprocessing.ink_threshold)
    if not components.count:
        return np.zeros_like(ink)
    areas = np.sort(components.areas)
    typical_area = areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]  # the area-weighted median
    is_retained = components.areas >= preprocessing.speck_fraction * typical_area
    mask = components.get_mask(is_retained)
    if preprocessing.align:
        boxes = components.boxes[is_retained]
        left, top = np.maximum(boxes[:, :2].min(axis=0) - 1, 0)
        right, bottom = boxes[:, 2:].max(axis=0) + 1
        ink, mask = ink[top:bottom, left:right], mask[top:bottom, left:right]
    return np.asarray(ink * dilate(mask, 1))  # dilation keeps the antialiased edges


def preprocess_inks(inks: Sequence[Array], preprocessing: GlyphPreprocessing) -> Array:
    """Convert the ink maps of isolated glyphs to (samples, size, size) uint8 bitmaps, with ink at 255."""
    padding = INK_PADDING if preprocessing.align else 0
    bitmaps = _allocate_bitmaps(len(inks), preprocessing)
    padded_inks = {index: np.pad(ink, padding) for index, ink in enumerate(inks)}
    _convert_by_shape(padded_inks, _normalize_stack, preprocessing, bitmaps)
    return bitmaps


def preprocess_glyphs(images: Images, preprocessing: GlyphPreprocessing) -> Array:
    """Convert images of single glyphs to (samples, size, size) uint8 bitmaps, with ink at 255."""
    bitmaps = _allocate_bitmaps(len(images), preprocessing)
    if isinstance(images, np.ndarray):
        chunk_size = _compute_chunk_size(images.shape[1:])
        for start in range(0, len(images), chunk_size):
            bitmaps[start : start + chunk_size] = _preprocess_stack(images[start : start + chunk_size], preprocessing)
        return bitmaps
    arrays = {}
    for index, source in enumerate(images):
        if not isinstance(source, Path):
            arrays[index] = source
        elif max((image := load_image(source)).size) < SMALL_SIDE:
            arrays[index] = np.asarray(flatten_alpha(image))
        else:  # convert immediately, so that only one large image is in memory
            bitmaps[index] = preprocess_inks([_extract_glyph(image, preprocessing)], preprocessing)[0]
    _convert_by_shape(arrays, _preprocess_stack, preprocessing, bitmaps)
    return bitmaps


def to_network_input(bitmaps: Array) -> Array:
    """Convert uint8 bitmaps to (samples, height, width, 1) float32 from 0 to 1."""
    scaled: Array = np.multiply(bitmaps[..., None], np.float32(1 / 255), dtype=np.float32)
    return scaled


def _extract_glyph(image: Image.Image, preprocessing: GlyphPreprocessing) -> Array:
    return isolate_glyph(extract_ink(image), preprocessing)


def _allocate_bitmaps(count: int, preprocessing: GlyphPreprocessing) -> Array:
    return np.empty((count, preprocessing.size, preprocessing.size), np.uint8)


def _compute_chunk_size(image_shape: tuple[int, ...]) -> int:
    return max(CHUNK_PIXELS // (image_shape[0] * image_shape[1]), 1)


def _convert_by_shape(
    images: Mapping[int, Array],
    convert_stack: Callable[[Array, GlyphPreprocessing], Array],
    preprocessing: GlyphPreprocessing,
    bitmaps: Array,
) -> None:
    """Convert `images` in stacks of equal shape, and store each result in `bitmaps` at the image's key."""
    indices_by_shape = defaultdict(list)
    for index, image in images.items():
        indices_by_shape[image.shape].append(index)
    for shape, indices in indices_by_shape.items():
        chunk_size = _compute_chunk_size(shape)
        for start in range(0, len(indices), chunk_size):
            chunk = indices[start : start + chunk_size]
            bitmaps[chunk] = convert_stack(np.stack([images[index] for index in chunk]), preprocessing)


def _preprocess_stack(stack: Array, preprocessing: GlyphPreprocessing) -> Array:
    """Preprocess images of equal shape. On a flat background, ink extraction is linear and is vectorized."""
    gray = compute_color_distance(stack) if stack.ndim == 4 else stack
    is_flat = has_flat_background(gray)
    if is_flat.all():
        return _normalize_stack(gray, preprocessing)
    bitmaps = _allocate_bitmaps(len(stack), preprocessing)
    if is_flat.any():
        bitmaps[is_flat] = _normalize_stack(gray[is_flat], preprocessing)
    inks = [_extract_glyph(load_image(image), preprocessing) for image in stack[~is_flat]]
    bitmaps[~is_flat] = preprocess_inks(inks, preprocessing)
    return bitmaps


def _normalize_stack(stack: Array, preprocessing: GlyphPreprocessing) -> Array:
    """Normalize the contrast, scale and position of (samples, height, width) images on a flat background."""
    ink = normalize_contrast(stack, preprocessing.min_contrast).astype(np.float32)
    sample_count, height, width = ink.shape
    if preprocessing.align:
        row_sums = (ink.reshape(-1, width) @ np.ones(width, np.float32)).reshape(sample_count, height)
        column_sums = np.ones(height, np.float32) @ ink
        profiles = row_sums, column_sums
        extents = np.maximum(*(_measure_extents(sums > preprocessing.extent_threshold) for sums in profiles))
        vertical, horizontal = (_build_alignment_matrices(sums, extents, preprocessing) for sums in profiles)
    else:
        vertical, horizontal = (
            _build_resampling_matrix(length, length / 2, max(height, width), preprocessing.size)
            for length in (height, width)
        )
    bitmaps: Array = vertical.swapaxes(-1, -2) @ ink @ horizontal + 0.5
    return bitmaps


def _measure_extents(has_ink: Array) -> Array:
    """Return the distance from the first to the last true element in each row of `has_ink`, inclusive."""
    extents: Array = has_ink.shape[1] - has_ink.argmax(axis=1) - has_ink[:, ::-1].argmax(axis=1)
    return extents


def _build_alignment_matrices(sums: Array, extents: Array, preprocessing: GlyphPreprocessing) -> Array:
    """For (samples, length) ink profiles, return the matrices that scale each glyph and align its center of mass."""
    length = sums.shape[1]
    centers = np.rint(sums @ np.arange(0.5, length) / (sums.sum(axis=1) + 1e-6) - 0.5).astype(int).clip(0)
    keys, key_indices = np.unique(extents * length + centers, return_inverse=True)
    matrices = [
        _build_resampling_matrix(length, key % length, key // length / preprocessing.fill, preprocessing.size)
        for key in keys.tolist()
    ]
    return np.asarray(np.stack(matrices)[key_indices])


@lru_cache(maxsize=1024)
def _build_resampling_matrix(length: int, center: float, window: float, size: int) -> Array:
    """Return (length, size) weights that map `window` pixels around `center` onto `size` pixels."""
    step = window / size
    kernel_width = max(step, 1)  # area averaging when shrinking, linear interpolation when enlarging
    distance = np.abs(np.arange(0.5, length)[:, None] - center - (np.arange(0.5, size) - size / 2) * step)
    weights: Array = ((kernel_width + 1) / 2 - distance).clip(0, 1) / kernel_width
    return np.asarray(weights, np.float32)
