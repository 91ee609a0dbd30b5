"""Drawing a text mask onto a background, with the outlines and shadows of subtitles, signs and artwork."""

from random import Random

import numpy as np
from PIL import Image, ImageFilter

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.surfaces import Color, choose_color
from glyphtron.core.data.synthesis.text_mask import TextMask

MIN_CONTRAST = 45  # in gray levels
MIN_HUE_CONTRAST = 120  # in one channel, for text that differs from its background by hue alone
OUTLINE_LEVELS = [min(8 * level, 255) for level in range(256)]  # expands a blurred mask to its faint fringe
LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


def paint_graphic_text(
    image: Image.Image, coverage: Array, position: tuple[int, int], cap_height: float, random: Random
) -> None:
    """Paint text in a random color that is legible on `image`."""
    mask, (x, y) = Image.fromarray(coverage), position
    visible_box = max(x, 0), max(y, 0), min(x + mask.width, image.width), min(y + mask.height, image.height)
    if visible_box[0] >= visible_box[2] or visible_box[1] >= visible_box[3]:
        return
    # Lines that share a seed must share the effect, so it is drawn before the rejection sampling of colors.
    effect = random.random() if cap_height > 9 else 1
    allows_hue = cap_height > 8 and random.random() < 0.25
    background = np.asarray(image.crop(visible_box).resize((24, 3), Image.Resampling.BOX), np.float32).reshape(72, -1)
    color = _choose_contrasting_color(image.mode, background.mean(axis=0), allows_hue, random)
    edge_color = _choose_contrasting_color(image.mode, np.array(color), False, random)
    if effect < 0.13:
        blurred = mask.filter(ImageFilter.GaussianBlur(cap_height * random.uniform(0.025, 0.075)))
        image.paste(color, position, blurred.point(OUTLINE_LEVELS))
        color = edge_color
    elif _compute_contrast(background, color, allows_hue).min() < 0.6:  # a part of the background has the text's color
        halo = mask.filter(ImageFilter.BoxBlur(cap_height * random.uniform(0.2, 0.6))).point(OUTLINE_LEVELS)
        image.paste(edge_color, position, Image.eval(halo, lambda level: level * 3 // 4))
    elif effect < 0.23:
        shadow = mask.filter(ImageFilter.GaussianBlur(cap_height * random.uniform(0, 0.08)))
        offset = round(cap_height * random.uniform(-0.05, 0.1)), round(cap_height * random.uniform(0.03, 0.1))
        image.paste(edge_color, (x + offset[0], y + offset[1]), shadow)
    image.paste(color, position, mask)


def paint_printed_text(image: Image.Image, coverage: Array, random: Random) -> None:
    """Print dark ink on paper. `coverage` has the size of `image`."""
    levels = random.choice(((0, 0), (0, 50), (0, 50), (40, 100)))
    image.paste(choose_color(image.mode, random, levels, saturation=30), mask=Image.fromarray(coverage))


def paint_watermark(image: Image.Image, mask: TextMask, cap_height: float, random: Random) -> None:
    """Paint `mask` faint, slanted and several times as large as `cap_height`, that of the text in front of it."""
    letters = Image.fromarray(mask.coverage // random.randint(3, 9))
    letters = letters.rotate(random.choice((0, 1, 1)) * random.uniform(15, 55), Image.Resampling.BILINEAR, expand=True)
    step = mask.cap_height / (cap_height * random.uniform(3, 9))  # source pixels per output pixel
    left = letters.width * random.uniform(0.35, 0.65) - step * image.width / 2
    top = letters.height * random.uniform(0.4, 0.6) - step * image.height / 2
    layer = letters.transform(
        image.size, Image.Transform.AFFINE, (step, 0, left, 0, step, top), Image.Resampling.BILINEAR
    )
    image.paste(choose_color(image.mode, random, (0, 60)), mask=layer)


def _choose_contrasting_color(mode: str, background: Array, allows_hue: bool, random: Random) -> Color:
    required_contrast = random.uniform(1, 2.4)
    while True:
        color = choose_color(mode, random, random.choice(((0, 40), (215, 255), (0, 255))))
        if _compute_contrast(background, color, allows_hue) >= required_contrast:
            return color


def _compute_contrast(background: Array, color: Color, allows_hue: bool) -> Array:
    """Return the contrast of `color` with each of (..., channels) `background`, where 1 is just legible."""
    differences = background - color
    contrast = np.abs(differences @ LUMA_WEIGHTS if len(color) == 3 else differences[..., 0]) / MIN_CONTRAST
    if allows_hue:
        contrast = np.maximum(contrast, 2 * (np.abs(differences).max(axis=-1) / MIN_HUE_CONTRAST) ** 4)
    return np.asarray(contrast)
