"""Conversion of images with an ICC profile or a PNG gamma to sRGB."""

import io
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image
lazy from PIL import ImageCms

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.color import to_srgb

# Keyed by the color space field of the ICC header.
PROFILE_MODES = frozendict({b"GRAY": "L", b"RGB ": "RGB", b"CMYK": "CMYK"})
SRGB_TOLERANCE = 2  # the maximum difference between sRGB profile variants, in 8-bit levels
SRGB_GAMMA_RANGE = (0.41, 0.5)  # a PNG gamma near 1 / 2.2 is treated as sRGB


def get_profile_mode(info: Mapping[Any, Any]) -> str | None:
    """Return the Pillow mode that the embedded ICC profile describes, or None if there is no profile."""
    profile = info.get("icc_profile")
    return PROFILE_MODES.get(profile[16:20]) if isinstance(profile, bytes) else None


def get_tone_curve(info: Mapping[Any, Any]) -> Array | None:
    """Return the (256,) sRGB level of each stored gray level, or None if they are equal."""
    if (mode := get_profile_mode(info)) in ("L", "RGB"):
        return _build_profile_curve(info["icc_profile"], mode)
    gamma = info.get("gamma")
    if not isinstance(gamma, float) or not gamma or "srgb" in info:
        return None
    if SRGB_GAMMA_RANGE[0] <= gamma <= SRGB_GAMMA_RANGE[1]:
        return None
    return to_srgb(np.linspace(0, 1, 256) ** (1 / gamma))


def convert_to_srgb(image: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """Convert an image of mode L, RGB or CMYK from the color space in `info`. An invalid profile is ignored."""
    profile_mode = get_profile_mode(info)
    if image.mode == profile_mode != "L":
        transform = _build_transform(info["icc_profile"], profile_mode)
        return transform.apply(image) if transform else image
    if image.mode == "CMYK" or (curve := get_tone_curve(info)) is None:
        return image
    if image.mode == "RGB" and profile_mode == "L" and np.ptp(np.asarray(image), axis=2).any():
        return image  # a gray profile cannot describe a color image
    return image.point(curve.tolist() * len(image.getbands()))


@lru_cache(maxsize=8)
def _build_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if `profile` is invalid or equivalent to sRGB.

    The profile name is ignored, because a profile such as "sRGB linear" is not equivalent.
    """
    try:
        profiles = ImageCms.getOpenProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        # Optimizing the transform is slower than converting the test colors, and quantizes a gray profile's dark
        # levels.
        exact_transform = ImageCms.buildTransform(*profiles, mode, "RGB", flags=ImageCms.Flags.NOOPTIMIZE)
        if mode == "L":
            return exact_transform
        if mode == "RGB" and _is_identity_transform(exact_transform):
            return None
        return ImageCms.buildTransform(*profiles, mode, "RGB")
    except ImageCms.PyCMSError:
        return None


def _is_identity_transform(transform: ImageCms.ImageCmsTransform) -> bool:
    # The test colors exclude saturated ones, whose darkest channel amplifies rounding in the profile's primaries.
    grays = np.arange(0, 256, 5).repeat(3).reshape(-1, 3)
    colors = 64 + 191 * np.indices((2, 2, 2)).reshape(3, -1).T
    probe = np.vstack([grays, colors])[None]
    converted = np.asarray(transform.apply(Image.fromarray(probe.astype(np.uint8))))
    return bool(np.abs(converted - probe).max() <= SRGB_TOLERANCE)


@lru_cache(maxsize=8)
def _build_profile_curve(profile: bytes, mode: str) -> Array | None:
    transform = _build_transform(profile, mode)
    if transform is None:
        return None
    levels = np.arange(256)
    ramp = Image.fromarray(levels[None].astype(np.uint8)).convert(mode)
    curve = np.asarray(transform.apply(ramp).convert("L"))[0]
    return curve if np.abs(curve - levels).max() > SRGB_TOLERANCE else None
