"""What happens to the strokes of text: decorations, ink spread, fading and breaks."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.noise import sample_noise
from glyphtron.core.data.synthesis.text_mask import TextMask


def add_decorations(mask: TextMask, underline_probability: float, random: Random) -> TextMask:
    """Sometimes add an underline or a form's writing line, a strike-through, or the borders of a table cell."""
    has_underline, has_strike = random.random() < underline_probability, random.random() < 0.02
    has_border = random.random() < 0.04
    if not (has_underline or has_strike or has_border):
        return mask
    image = Image.fromarray(mask.coverage).copy()
    draw, cap_height = ImageDraw.Draw(image), mask.cap_height
    thickness = max(round(cap_height * random.uniform(0.04, 0.11)), 1)
    start = random.choice((mask.left, mask.left, random.uniform(mask.left, mask.right)))
    if has_underline:
        y, rise = mask.baseline + cap_height * random.uniform(0, 0.3), cap_height * random.gauss(0, 0.03)
        left, right = random.choice(((start, mask.right), (0, image.width)))
        if random.random() < 0.15:
            for x in range(round(left), round(right), thickness * random.randint(2, 4)):
                draw.rectangle((x, round(y), x + thickness - 1, round(y) + thickness - 1), 255)
        else:
            draw.line((left, y, right, y + rise), 255, thickness)
    if has_strike:
        y = mask.baseline - cap_height * random.uniform(0.3, 0.5)
        draw.line((start, y, mask.right, y), 255, max(thickness - 1, 1))
    if has_border:
        left, right = (
            mask.left - cap_height * random.uniform(0.2, 0.8),
            mask.right + cap_height * random.uniform(0.2, 1),
        )
        top, bottom = (mask.baseline + cap_height * random.uniform(*span) for span in ((-1.7, -1.15), (0.15, 0.7)))
        draw.rectangle((left, top, right, bottom), None, random.randint(120, 255), thickness)
    return mask._replace(coverage=np.asarray(image))


def fill_gaps(mask: TextMask, random: Random) -> TextMask:
    """Draw a redaction bar or a form's writing line in each wide gap."""
    image = Image.fromarray(mask.coverage).copy()
    draw, cap_height = ImageDraw.Draw(image), mask.cap_height
    top, bottom = -random.uniform(1, 1.35), random.uniform(0.05, 0.4)
    if random.random() < 0.4:
        top = random.uniform(0, 0.2)
        bottom = top + 0.05
    for gap in mask.gaps:
        left, right = (mask.left + fraction * (mask.right - mask.left) for fraction in gap)
        left, right = left + cap_height * random.uniform(0.1, 0.6), right - cap_height * random.uniform(0.1, 0.6)
        draw.rectangle((left, mask.baseline + top * cap_height, right, mask.baseline + bottom * cap_height), 255)
    return mask._replace(coverage=np.asarray(image))


def spread_ink(coverage: Array, cap_height: float, random: Random, bias: float = 0.0, severity: float = 1.0) -> Array:
    """Blur, roughen and threshold uint8 `coverage`, which thickens or breaks the strokes.

    A negative `bias` lowers the threshold, for the thick strokes of a typewriter ribbon.
    """
    radius = cap_height * random.uniform(0.012, 0.02 + 0.045 * severity)
    density = np.asarray(Image.fromarray(coverage).filter(ImageFilter.GaussianBlur(radius)), np.float32)
    strokes = density[density > 0.3 * density.max()]
    density /= 1.25 * float(strokes.mean()) if len(strokes) else 1
    roughness = severity * random.random() ** 2
    density *= 1 + sample_noise(density.shape, 12, random) * (0.14 * severity * random.random())
    density += (
        sample_noise(density.shape, random.choice((1, 2, 3)), random) * (0.015 + 0.1 * roughness) * (0.3 + density)
    )
    threshold = max(random.triangular(0.2 + 0.1 * roughness, 0.74 - 0.1 * roughness, 0.45) + bias, 0.2)
    density = 0.5 + (density - threshold) * max(random.uniform(1.2, 5), 0.55 / threshold)
    return np.asarray(density.clip(0, 1) * 255, np.uint8)


def fade_ink(coverage: Array, random: Random) -> Array:
    """Thermal paper and dry ribbons: patchy density, and blank columns from failed heating elements."""
    patches = np.abs(sample_noise(coverage.shape, random.choice((3, 3, 12, 48)), random))
    opacity = 1 - np.minimum(patches * random.uniform(0.05, 0.3), 0.45)  # the limit keeps whole letters from vanishing
    opacity -= np.abs(sample_noise(coverage.shape, random.choice((1, 2)), random)) * random.uniform(0, 0.25)
    if random.random() < 0.35:
        streaks = sample_noise((1, coverage.shape[1]), random.choice((1, 2)), random) > random.uniform(1.5, 2.6)
        opacity *= 1 - streaks * np.float32(random.uniform(0.5, 1))
    return np.asarray(coverage * opacity.clip(0, 1), np.uint8)
