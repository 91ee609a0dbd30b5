"""Simulated printing, scanning and display artifacts. Images are (rows, columns) uint8, light text on dark."""

from random import Random

import numpy as np
from PIL import Image, ImageFilter

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.capture import compress_image
from glyphtron.core.data.synthesis.noise import sample_noise
from glyphtron.core.data.synthesis.typesetting import BASELINE


def add_clutter(image: Array, random: Random, underline_probability: float = 0.03) -> Array:
    """Randomly add an underline and parts of adjacent lines to an image from `typeset_line`."""
    font_size, width = len(image) // 2, image.shape[1]
    if random.random() < underline_probability:
        image = image.copy()
        row, indent = round(font_size * random.uniform(1.41, 1.55)), random.choice((0, 0, width // 3))
        thickness = max(round(font_size * random.uniform(0.03, 0.07)), 1)
        image[row : row + thickness, font_size // 2 + indent : -font_size // 2] = 255
    if random.random() < 0.25 and width > 6 * font_size:
        leading = round(font_size * random.uniform(0.95, 1.35))
        line_above, line_below = (np.roll(image, random.randrange(width), axis=1) for _ in range(2))
        image = image.copy()
        np.maximum(image[:-leading], line_above[leading:], out=image[:-leading])
        np.maximum(image[leading:], line_below[:-leading], out=image[leading:])
        top = min(BASELINE * font_size - leading + font_size * random.uniform(-0.22, 0.25), 0.5 * font_size)
        bottom = max(BASELINE * font_size + leading - font_size * random.uniform(0.42, 0.85), 1.58 * font_size)
        return image[max(round(top), 0) : round(bottom)]
    return image


def simulate_scan(image: Array, font_size: int, random: Random, is_typewritten: bool = False) -> Array:
    """Warp, blur and add noise, then apply a random threshold, which thickens or breaks the strokes.

    Typewritten text has more blur and a lower threshold. A photocopy has a higher one, which removes thin strokes.
    """
    scale = random.uniform(20, 42) / font_size
    warped = _warp_image(Image.fromarray(image), scale, random)
    is_photocopy = not is_typewritten and random.random() < 0.2
    if is_typewritten:
        blur = random.uniform(0.02, 0.048)
    elif is_photocopy:
        blur = random.uniform(0.03, 0.065)
    else:
        blur = random.uniform(0.008, 0.036)
    gray = np.asarray(warped.filter(ImageFilter.GaussianBlur(scale * font_size * blur)), np.float32)
    stroke_levels = gray[gray > 0.3 * gray.max()]
    if len(stroke_levels):
        gray /= 1.25 * float(stroke_levels.mean())

    roughness = random.random() ** 2
    gray *= 1 + sample_noise(gray.shape, 12, random) * random.uniform(0, 0.14)
    gray += sample_noise(gray.shape, random.choice((1, 2, 3)), random) * (0.015 + 0.1 * roughness) * (0.5 + gray)
    threshold = random.triangular(0.18 + 0.1 * roughness, 0.68 - 0.1 * roughness, 0.45)
    if is_typewritten:
        threshold = random.uniform(0.22, 0.5)
    elif is_photocopy:
        threshold = random.uniform(0.38, 0.9)
    if random.random() < 0.12:  # speckle noise
        gray += sample_noise(gray.shape, 3, random) > random.uniform(2.9, 3.8)
    if random.random() < (0.2 if is_typewritten else 0.6):  # a bilevel scan
        return (gray > threshold) * np.uint8(255)

    gray = (0.5 + (gray - threshold) * random.uniform(1, 2 if is_typewritten else 3)).clip(0, 1)
    gray *= 1 + sample_noise(gray.shape, random.choice((2, 3, 12)), random) * random.uniform(0, 0.15)
    gray += sample_noise(gray.shape, random.choice((1, 2)), random) * random.uniform(0, 0.07)
    return _compress_rarely((30 + gray * random.uniform(90, 200)).clip(0, 255).astype(np.uint8), random)


def simulate_display(image: Array, random: Random) -> Array:
    """Apply a random gamma, which varies with text polarity, and sometimes the blur of subpixel rendering."""
    gray = image.astype(np.float32) / 255
    if random.random() < 0.3:
        neighbor_weight = random.uniform(0.05, 0.2)
        neighbors = np.roll(gray, 1, axis=1) + np.roll(gray, -1, axis=1)
        gray = (1 - 2 * neighbor_weight) * gray + neighbor_weight * neighbors
    return _compress_rarely((20 + 215 * gray ** random.lognormvariate(0, 0.25)).astype(np.uint8), random)


def augment_real_line(image: Array, random: Random) -> Array:
    """Apply a mild random warp and gamma to a line from the user's data set."""
    warped = _warp_image(Image.fromarray(np.pad(image, 8)), random.uniform(0.7, 1.1), random)
    return simulate_display(np.asarray(warped), random)


def generate_non_text_image(random: Random) -> Array:
    """Return a negative sample: noise, blobs and sometimes a ruling line."""
    shape = random.randint(20, 60), random.randint(20, 400)
    fine_noise = sample_noise(shape, random.choice((1, 2, 3, 12)), random)
    gray = fine_noise + sample_noise(shape, 12, random) * random.random()
    if random.random() < 0.3:
        row = random.randrange(shape[0])
        gray[row : row + random.randint(1, 6)] += 5
    image: Array = (128 + (gray - random.uniform(0, 2.5)) * random.choice((40, 1000))).clip(0, 255)
    return image.astype(np.uint8)


def _compress_rarely(image: Array, random: Random) -> Array:
    return np.asarray(compress_image(Image.fromarray(image), 0.12, random, min_quality=40))


def _warp_image(image: Image.Image, scale: float, random: Random) -> Image.Image:
    """Scale by `scale`, with a random aspect ratio, shear and skew."""
    x_scale = scale * random.lognormvariate(0, 0.09)
    shear = random.uniform(-0.05, 0.25) if random.random() < 0.08 else random.gauss(0, 0.015)
    skew = random.gauss(0, 0.004) * (8 if image.width < 3 * image.height else 1)
    matrix = (1 / x_scale, shear / scale, -shear * image.height / 2, skew / x_scale, 1 / scale, -skew * image.width / 2)
    size = max(round(image.width * x_scale), 1), max(round(image.height * scale), 1)
    image = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return _curl_line_end(image, random) if random.random() < 0.08 else image


def _curl_line_end(image: Image.Image, random: Random) -> Image.Image:
    """Bend the left or right end vertically, as near the binding of a book."""
    pixels = np.array(image)
    view, step_width = random.choice((pixels, pixels[:, ::-1])), max(image.height // 5, 1)
    direction = random.choice((-1, 1))
    for step in range(1, random.randint(2, max(image.height // 8, 2))):
        view[:, : step * step_width] = np.roll(view[:, : step * step_width], direction, axis=0)
    return Image.fromarray(pixels)
