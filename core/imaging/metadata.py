"""Orientation and resolution from image metadata. Malformed metadata is ignored, as image viewers ignore it."""

import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from PIL import Image

type Size = tuple[int, int]  # width, height

ORIENTATION_TAG, X_RESOLUTION_TAG, Y_RESOLUTION_TAG, RESOLUTION_UNIT_TAG = 0x112, 0x11A, 0x11B, 0x128
INCH, CENTIMETER = 2, 3  # values of RESOLUTION_UNIT_TAG
CENTIMETERS_PER_INCH = 2.54
TRANSPOSITIONS = frozendict(
    {
        2: Image.Transpose.FLIP_LEFT_RIGHT,
        3: Image.Transpose.ROTATE_180,
        4: Image.Transpose.FLIP_TOP_BOTTOM,
        5: Image.Transpose.TRANSPOSE,
        6: Image.Transpose.ROTATE_270,
        7: Image.Transpose.TRANSVERSE,
        8: Image.Transpose.ROTATE_90,
    }
)
XMP_ORIENTATION_PATTERN = rb"""tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])"""
MIN_ANISOTROPY = 1.02  # a smaller ratio between the two resolutions is a rounding error
MAX_ANISOTROPY = 4.5  # a larger ratio is invalid; the most anisotropic fax mode is 408 by 98 dpi
PCX_SCREEN_SIZES = ((320, 200), (640, 200), (640, 350), (640, 400), (640, 480), (800, 600), (1024, 768), (1280, 1024))


class Resolution(NamedTuple):
    x: float
    y: float
    is_dpi: bool = False  # if false, only the ratio of the two resolutions is meaningful

    @property
    def anisotropy(self) -> float:
        return max(self.x / self.y, self.y / self.x)


class PageGeometry(NamedTuple):
    """The transform from stored pixels to an upright image with square pixels."""

    orientation: int = 1  # the EXIF orientation value
    scale: tuple[float, float] = (1, 1)  # scale factors along the stored axes; at least 1, to preserve detail
    dpi: float | None = None  # the resolution after scaling

    def to_display_size(self, stored_size: Size) -> Size:
        return self._swap_axes(self._scale_size(stored_size))

    def to_stored_size(self, display_size: Size) -> Size:
        width, height = self._swap_axes(display_size)
        return max(round(width / self.scale[0]), 1), max(round(height / self.scale[1]), 1)

    def transform_image(self, image: Image.Image, resampling: Image.Resampling) -> Image.Image:
        if self.scale != (1, 1):
            image = image.resize(self._scale_size(image.size), resampling)
        return image if self.orientation == 1 else image.transpose(TRANSPOSITIONS[self.orientation])

    def _scale_size(self, size: Size) -> Size:
        return round(size[0] * self.scale[0]), round(size[1] * self.scale[1])

    def _swap_axes(self, size: Size) -> Size:
        return size[::-1] if self.orientation >= 5 else size


def read_geometry(
    image: Image.Image, tags: Mapping[int, Any] | None = None, pixel_aspect: Resolution | None = None
) -> PageGeometry:
    """Read the orientation and resolution.

    `tags` replaces the EXIF block in a TIFF page. `pixel_aspect` is from a header that Pillow does not parse.
    """
    resolutions = [pixel_aspect, _get_header_resolution(image)] if tags is None else []
    if tags is None:
        tags = _parse_exif(image.info)
    if X_RESOLUTION_TAG in tags:
        resolutions.append(_get_tag_resolution(tags))
    orientation = _get_orientation(tags, image.info)
    for resolution in resolutions:
        if resolution is None or resolution.anisotropy > MAX_ANISOTROPY:
            continue
        maximum = max(resolution.x, resolution.y)
        dpi = maximum if resolution.is_dpi else None
        if resolution.anisotropy >= MIN_ANISOTROPY:
            return PageGeometry(orientation, (maximum / resolution.x, maximum / resolution.y), dpi)
        if dpi:
            return PageGeometry(orientation, dpi=dpi)
    return PageGeometry(orientation)


def parse_number(value: object) -> float:
    """Convert a tag of any TIFF type to a number. Return 0 if it is not one."""
    if isinstance(value, tuple) and value:
        value = value[0]
    if isinstance(value, bytes) and value and not value[:1].isdigit():
        return value[0]
    if isinstance(value, str | bytes):
        text = value.decode("latin-1") if isinstance(value, bytes) else value
        match = re.match(r"\s*\d+(\.\d+)?", text)
        return float(match[0]) if match else 0
    return float(value) if isinstance(value, Real) else 0


def create_resolution(x: object, y: object, is_dpi: bool = False) -> Resolution | None:
    """Return a Resolution, or None unless `x` and `y` are positive and finite."""
    resolution = Resolution(parse_number(x), parse_number(y), is_dpi)
    return resolution if 0 < resolution.x < float("inf") and 0 < resolution.y < float("inf") else None


def _parse_exif(info: Mapping[Any, Any]) -> Mapping[int, Any]:
    content = info.get("exif") or _decode_raw_profile(info, "exif") or _decode_raw_profile(info, "APP1")
    if content:
        with suppress(SyntaxError, ValueError, TypeError, OSError, OverflowError, struct.error):
            exif = Image.Exif()
            exif.load(content)
            geometry_tags = ORIENTATION_TAG, X_RESOLUTION_TAG, Y_RESOLUTION_TAG, RESOLUTION_UNIT_TAG
            return {tag: exif[tag] for tag in geometry_tags if tag in exif}
    return {}


def _decode_raw_profile(info: Mapping[Any, Any], name: str) -> bytes:
    """Decode an ImageMagick raw profile: a PNG text chunk with three header lines and hexadecimal digits."""
    if text := info.get(f"Raw profile type {name}"):
        with suppress(ValueError):
            return bytes.fromhex("".join(text.split("\n")[3:]))
    return b""


def _get_orientation(tags: Mapping[int, Any], info: Mapping[Any, Any]) -> int:
    """Return the orientation value. EXIF takes precedence over XMP."""
    if ORIENTATION_TAG in tags and (orientation := parse_number(tags[ORIENTATION_TAG])) in range(1, 9):
        return int(orientation)
    xmp = info.get("xmp") or info.get("XML:com.adobe.xmp") or _decode_raw_profile(info, "xmp")
    if isinstance(xmp, str):
        xmp = xmp.encode(errors="replace")
    match = re.search(XMP_ORIENTATION_PATTERN, xmp) if xmp and isinstance(xmp, bytes) else None
    return int(match[1]) if match else 1


def _get_header_resolution(image: Image.Image) -> Resolution | None:
    info = image.info
    if image.format in ("JPEG", "MPO") and info.get("jfif_unit") not in (1, 2):
        # Here Pillow's "dpi" is a default, or the horizontal EXIF resolution repeated.
        return create_resolution(*info.get("jfif_density", (0, 0)))
    if "aspect" in info:
        return create_resolution(*info["aspect"])
    dpi = info.get("dpi")
    if not isinstance(dpi, tuple) or len(dpi) != 2:
        return None
    if image.format in ("PCX", "DCX") and dpi in (image.size, *PCX_SCREEN_SIZES):
        return None  # many PCX writers store a size in the resolution fields
    return create_resolution(dpi[0], dpi[1], is_dpi=True)


def _get_tag_resolution(tags: Mapping[int, Any]) -> Resolution | None:
    x = parse_number(tags[X_RESOLUTION_TAG])
    y = parse_number(tags.get(Y_RESOLUTION_TAG, x))
    unit = parse_number(tags.get(RESOLUTION_UNIT_TAG, INCH))
    factor = CENTIMETERS_PER_INCH if unit == CENTIMETER else 1
    return create_resolution(x * factor, y * factor, is_dpi=unit in (INCH, CENTIMETER))
