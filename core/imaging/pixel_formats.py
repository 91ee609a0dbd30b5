"""Conversion of every Pillow mode and bit depth to 8-bit sRGB."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.color_profiles import convert_to_srgb, get_tone_curve

SENSOR_WHITE_LEVELS = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
FLOAT_WHITE_LEVELS = (1, 2**8 - 1, 2**16 - 1)
FLOAT_HEADROOM = 1.2  # resampling filters may overshoot the nominal white level by this factor
FULL_RANGE_FORMATS = ("PNG", "PPM")  # formats whose specification defines the white level


class SampleFormat(NamedTuple):
    """The declared format of samples with more than 8 bits."""

    white_level: int | None = None
    is_inverted: bool = False  # TIFF's WhiteIsZero
    dtype: str | None = None  # the declared dtype; Pillow converts int16 and uint32 samples to int32


def normalize_pixels(image: Image.Image, sample_format: SampleFormat) -> Image.Image:
    """Return sRGB in mode L, RGB, or RGBA if some pixel is transparent. The result may be `image` itself."""
    info = image.info
    is_high_depth = image.mode.startswith(("I", "F"))
    if is_high_depth:
        image = _convert_high_depth_gray(image, sample_format)
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA") if image.mode == "La" else image
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        alpha = image.getchannel("A")
    if image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    if not is_high_depth and ("icc_profile" in info or "gamma" in info):
        image = convert_to_srgb(image, info)
    if image.mode == "CMYK":
        image = image.convert("RGB")
    if alpha and alpha.getextrema() != (255, 255):
        image.putalpha(alpha)
    return image


def scale_samples(samples: Array, sample_format: SampleFormat) -> Array:
    """Map integer or float `samples` to float32 levels from 0 to 255."""
    if not np.isfinite(samples).all():
        raise ValueError("it contains NaN or infinite values")
    black_level = min(int(samples.min()), 0) if samples.dtype.kind == "i" else 0
    white_level = sample_format.white_level
    if black_level:
        white_level = int(samples.max())
    elif white_level is None or samples.max() > white_level:
        white_level = _estimate_white_level(samples)
    levels = samples.astype(np.float32)
    levels -= black_level
    levels *= 255 / max(white_level - black_level, 1)
    levels.clip(0, 255, out=levels)
    return 255 - levels if sample_format.is_inverted else levels


def _convert_high_depth_gray(image: Image.Image, sample_format: SampleFormat) -> Image.Image:
    """Convert gray samples of more than 8 bits. Pillow's conversion would clip all values above 255 to white."""
    samples = np.asarray(image)
    if sample_format.dtype:
        samples = samples.astype(sample_format.dtype)
    if image.format in FULL_RANGE_FORMATS and image.mode != "F":
        sample_format = SampleFormat(white_level=2**16 - 1)
    levels = scale_samples(samples, sample_format)
    if (curve := get_tone_curve(image.info)) is not None:  # apply before quantization to avoid banding
        levels = np.interp(levels, np.arange(256), curve)
    gray = Image.fromarray((levels + 0.5).astype(np.uint8))
    if "transparency" in image.info:
        gray.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return gray


def _estimate_white_level(samples: Array) -> int:
    """Estimate the white level, because scanners and cameras store undeclared 10 to 14-bit data in wider samples."""
    peak = float(samples.max())
    if samples.dtype.kind == "f":
        return next((level for level in FLOAT_WHITE_LEVELS if peak <= level * FLOAT_HEADROOM), round(peak))
    if peak <= 1 and samples.dtype.itemsize > 2:  # a binary mask
        return 1
    if 255 < peak < 2**14 and not ((samples % 257).any() and (samples % 256).any()):
        return 2**16 - 1  # a dark image that was scaled up from 8 bits
    type_maximum = int(np.iinfo(samples.dtype).max)
    fallback = type_maximum if peak > type_maximum / 4 else round(peak)
    return next((level for level in SENSOR_WHITE_LEVELS if peak <= level <= type_maximum), fallback)
