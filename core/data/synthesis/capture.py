"""What a scanner, a fax, a camera or a screenshot does to an image of mode L or RGB."""

import io
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from glyphtron.core.data.synthesis.noise import sample_log_uniform, sample_noise


def simulate_scanner(image: Image.Image, cap_height: float, random: Random) -> Image.Image:
    choice = random.random()
    if choice < 0.3 and cap_height > 11:
        return binarize_image(image, random)
    if choice < 0.325 and cap_height > 16:
        return image.convert("1").convert(image.mode)  # error diffusion
    if random.random() < 0.5:
        image = _blur_image(image, cap_height * random.uniform(0.01, 0.05))
    if random.random() < 0.25:  # a document mode, which clips the paper and the faintest ink to white
        gain = random.uniform(1.05, 1.3) * 255 / max(float(np.asarray(image)[::4, ::4].mean()), 128)
        image = image.point(np.linspace(0, 255 * gain, 256).clip(0, 255).astype(int).tolist() * len(image.mode))
    return compress_image(_add_noise(image, random.choice((0, random.uniform(1, 9))), random), 0.35, random)


def simulate_fax(image: Image.Image, cap_height: float, random: Random) -> Image.Image:
    """Binarize at a cap height of 12 to 24 pixels, sometimes with half as many rows, and store at a lower one."""
    scale = min(random.uniform(12, 24) / cap_height, 2)
    vertical_scale = scale * (0.5 if scale * cap_height > 16 and random.random() < 0.4 else 1)
    binary = binarize_image(_add_noise(_scale_image(image, scale, vertical_scale), 8, random), random)
    if (stored_scale := random.uniform(6, 13) / cap_height) < 1 and random.random() < 0.65:
        stored_size = max(round(image.width * stored_scale), 1), max(round(image.height * stored_scale), 1)
        kernel = random.choice((Image.Resampling.BOX, Image.Resampling.LANCZOS))
        return binary.resize(stored_size, kernel).resize(image.size, Image.Resampling.BICUBIC)
    return binary.resize(image.size, random.choice((Image.Resampling.BOX, Image.Resampling.BILINEAR)))


def simulate_camera(image: Image.Image, cap_height: float, random: Random) -> Image.Image:
    """Uneven lighting with shadows or glare, defocus or motion blur, sharpening, noise and compression."""
    if random.random() < 0.7:
        field = sample_noise((image.height, image.width), random.choice((48, 128)), random)
        opacity = (field * random.choice((0.3, 0.3, 3)) + 0.4).clip(0, 1) * random.uniform(20, 130)
        image = image.copy()
        image.paste(random.choice(("black", "black", "white")), mask=Image.fromarray(opacity.astype(np.uint8)))
    radius = cap_height * sample_log_uniform(0.01, 0.085, random)
    image = _blur_image(image, radius, random.choice((1, 1, 1, 0.4, 1.6)))
    if random.random() < 0.2:
        image = image.filter(ImageFilter.UnsharpMask(random.uniform(1, 2), random.randint(50, 200), 0))
    return compress_image(_add_noise(image, random.uniform(0, 7), random), 0.6, random)


def simulate_screenshot(image: Image.Image, cap_height: float, random: Random) -> Image.Image:
    """Sometimes the horizontal smear of subpixel rendering, or lossy compression."""
    if random.random() < 0.25:
        image = image.filter(ImageFilter.BoxBlur((random.uniform(0.05, 0.3), 0)))
    return compress_image(image, 0.25, random)


def binarize_image(image: Image.Image, random: Random) -> Image.Image:
    gray = np.asarray(image.convert("L"))
    darkest, paper = int(gray.min()), int(np.median(gray[::3, ::3]))
    threshold = darkest + (paper - darkest) * random.uniform(0.48, 0.78)
    is_white = gray >= threshold
    if random.random() < 0.2:  # dust
        is_white &= sample_noise(gray.shape, random.choice((1, 2, 3)), random) < random.uniform(2.5, 3.8)
    return Image.fromarray(is_white).convert(image.mode)


def compress_image(image: Image.Image, probability: float, random: Random, min_quality: int = 25) -> Image.Image:
    """Add JPEG artifacts with `probability`."""
    if random.random() >= probability:
        return image
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=random.randint(min_quality, 90))
    return Image.open(buffer).copy()


def _scale_image(image: Image.Image, x_scale: float, y_scale: float) -> Image.Image:
    size = max(round(image.width * x_scale), 1), max(round(image.height * y_scale), 1)
    return image.resize(size, Image.Resampling.BILINEAR)


def _blur_image(image: Image.Image, radius: float, aspect_ratio: float = 1.0) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur((radius * aspect_ratio, radius))) if radius > 0.2 else image


def _add_noise(image: Image.Image, deviation: float, random: Random) -> Image.Image:
    if deviation < 1:
        return image
    noise = sample_noise((image.height, image.width), random.choice((1, 1, 2)), random) * np.float32(deviation)
    pixels = np.asarray(image) + (noise if image.mode == "L" else noise[..., None])
    return Image.fromarray(pixels.clip(0, 255, out=pixels).astype(np.uint8))
