"""Cropping, scaling, tone adjustment and background removal before encoding."""

import numpy as np
from PIL import Image
lazy from PIL import ImageColor, ImageFilter

from glyphtron.core.arrays import Array
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.color import to_lab, to_linear
lazy from glyphtron.core.imaging.components import Components
lazy from glyphtron.core.imaging.filters import blur_image


def adjust_image(
    image: Image.Image,
    settings: ArtSettings,
    size: tuple[int, int],
    resampling: Image.Resampling = Image.Resampling.BOX,
) -> Image.Image:
    """Crop, resize to `size` and adjust `image` according to `settings`. Return mode RGB or RGBA."""
    image = image.resize(size, resampling, settings.compute_crop_box(image.size), reducing_gap=3)
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    image = image.convert("RGB")
    if settings.remove_background:
        alpha = _remove_background(image, alpha, settings)
    image = _adjust_tones(image, settings)
    background = parse_color(settings.background) if settings.background else None
    if settings.edges:
        opaque = Image.composite(image, Image.new("RGB", size, "gray"), alpha) if alpha else image
        return _detect_edges(opaque, settings.paper == "light")
    if alpha and background:
        return Image.composite(image, Image.new("RGB", size, background), alpha)
    if alpha:
        image.putalpha(alpha)
    return image


def parse_color(text: str) -> tuple[int, ...]:
    for candidate in (text, f"#{text}"):  # the # is optional, since an unquoted one starts a shell comment
        try:
            return ImageColor.getrgb(candidate.strip())[:3]
        except ValueError:
            continue
    raise InputError(text, "not a color; expected a name such as navy, or hex digits such as 1e90ff")


def _adjust_tones(image: Image.Image, settings: ArtSettings) -> Image.Image:
    if settings.gray or settings.saturation != 1:
        gray = image.convert("L").convert("RGB")
        image = gray if settings.gray else Image.blend(gray, image, settings.saturation)
    if settings.invert or (settings.brightness, settings.contrast, settings.gamma) != (1, 1, 1):
        levels = (np.arange(256) / 255) ** (1 / settings.gamma) * settings.brightness
        levels = ((levels - 0.5) * settings.contrast + 0.5).clip(0, 1)
        image = image.point(np.rint(255 * (1 - levels if settings.invert else levels)).astype(int).tolist() * 3)
    if settings.sharpen:
        image = image.filter(ImageFilter.UnsharpMask(radius=2.5, percent=round(100 * settings.sharpen), threshold=0))
    return image


def _detect_edges(image: Image.Image, light_background: bool) -> Image.Image:
    """Threshold the color gradient, and thin it by non-maximum suppression."""
    blurred = np.pad(blur_image(np.asarray(image, np.float32), 1.3), ((2, 2), (2, 2), (0, 0)), mode="edge")
    gradient_y = np.abs(blurred[2:, 1:-1] - blurred[:-2, 1:-1]).sum(axis=2)
    gradient_x = np.abs(blurred[1:-1, 2:] - blurred[1:-1, :-2]).sum(axis=2)
    padded = np.hypot(gradient_y, gradient_x)
    magnitude = padded[1:-1, 1:-1]
    neighbor_magnitude = np.where(
        (gradient_x > gradient_y)[1:-1, 1:-1],
        np.maximum(padded[1:-1, 2:], padded[1:-1, :-2]),
        np.maximum(padded[2:, 1:-1], padded[:-2, 1:-1]),
    )
    edges = (magnitude >= neighbor_magnitude) & (magnitude > max(float(np.quantile(magnitude, 0.85)), 20))
    return Image.fromarray(edges != light_background).convert("RGB")


def _remove_background(image: Image.Image, alpha: Image.Image | None, settings: ArtSettings) -> Image.Image:
    """Return `alpha` with the background regions that touch the border cleared. Enclosed regions are kept."""
    lab = to_lab(to_linear(np.asarray(image)))
    opacity = np.asarray(alpha) if alpha else np.full(lab.shape[:2], 255, np.uint8)
    if settings.remove_background == "auto":
        border = _get_border_pixels(lab)[_get_border_pixels(opacity) > 0]
        color = _find_dominant_color(border) if len(border) else np.full(3, np.inf)
    else:
        color = to_lab(to_linear(np.array(parse_color(settings.remove_background), np.uint8)))
    is_similar = np.square(lab - color) @ np.ones(3) <= (settings.tolerance + 0.01) ** 2
    regions = Components(is_similar | (opacity == 0), diagonal=False)
    touches_border = (regions.boxes == (0, 0, *image.size)).any(axis=1)
    return Image.fromarray(np.where(regions.get_mask(touches_border), np.uint8(0), opacity))


def _get_border_pixels(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _find_dominant_color(lab: Array) -> Array:
    _, bin_indices, counts = np.unique(np.rint(lab / 6), axis=0, return_inverse=True, return_counts=True)
    is_dominant: Array = bin_indices.ravel() == counts.argmax()
    dominant_colors: Array = lab[is_dominant]
    return np.asarray(np.median(dominant_colors, axis=0))
