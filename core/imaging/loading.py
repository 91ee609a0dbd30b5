"""Image loading. Every source is converted to an upright 8-bit sRGB image with square pixels."""

import io
import struct
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from PIL import Image, UnidentifiedImageError
lazy from PIL import JpegImagePlugin, TiffImagePlugin

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import list_directory
from glyphtron.core.imaging.image_file import TOO_MANY_PIXELS, ImageFile, PagedImageFile, normalize_image
from glyphtron.core.imaging.metadata import read_geometry
from glyphtron.core.platform import open_file
lazy from glyphtron.core.imaging import avif, png, tiff

type ImageSource = Path | str | Image.Image | Array

STDIN = Path("-")
IMAGE_SUFFIXES = frozenset(
    {".png", ".apng", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".avif", ".bmp", ".ico"}
    | {".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm", ".tga", ".pcx", ".jp2", ".qoi"}
)
PNG_SIGNATURE = b"\x89PNG"
JPEG_SIGNATURE = b"\xff\xd8\xff"
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"II\0*", b"MM*\0")
AVIF_SIGNATURE = b"ftypavi"
SNIFF_BYTES = 2048
UNSUPPORTED_FORMATS = frozendict(  # signature: (format name, conversion command)
    {
        b"%PDF-": ("PDF", "pdftoppm -r 300 -png FILE page"),
        b"%!PS": ("PostScript", "magick -density 300 FILE image.png"),
        b"ftyphei": ("HEIC", "heif-convert FILE image.png"),
        b"ftypmif1": ("HEIC", "heif-convert FILE image.png"),
        b"<svg": ("SVG", "rsvg-convert FILE -o image.png"),
        b"AT&TFORM": ("DjVu", "ddjvu -format=tiff FILE pages.tif"),
        b"JXL \r\n": ("JPEG XL", "djxl FILE image.png"),
    }
)
DECODING_ERRORS = (ValueError, SyntaxError, EOFError, LookupError, TypeError, RuntimeError, struct.error)
DECODING_FAILURE = "the image is corrupt, truncated or of an unsupported variant"


@contextmanager
def open_image(path: Path) -> Iterator[ImageFile]:
    """Open a file, or standard input for `-`. Decoding errors inside the block become an InputError about `path`."""
    with wrap_errors(path, DECODING_FAILURE, *DECODING_ERRORS), warnings.catch_warnings(), _open_stream(path) as stream:
        warnings.filterwarnings("ignore", module="PIL")
        signature = stream.read(16)
        stream.seek(0)
        try:
            if signature.startswith(TIFF_SIGNATURES):
                with tiff.TiffFile(stream) as tiff_image:
                    yield PagedImageFile(path, tiff_image, stream)
            else:
                with _open_with_pillow(path, stream, signature) as image:
                    yield ImageFile(path, image, stream)
        except Image.DecompressionBombError as error:
            raise InputError(path, TOO_MANY_PIXELS) from error
        except UnidentifiedImageError as error:
            raise InputError(path, _describe_unsupported_file(stream)) from error


def load_image(source: ImageSource) -> Image.Image:
    """Return the first page of a file, or the normalized form of an image or array."""
    if isinstance(source, Path | str):
        with open_image(Path(source)) as file:
            return file.load_page()
    with wrap_errors("the image", "cannot be decoded", *DECODING_ERRORS):
        image = source if isinstance(source, Image.Image) else Image.fromarray(source)
        if not image.width * image.height:
            raise ValueError("it has no pixels")
        if image.format == "TIFF" and isinstance(image, TiffImagePlugin.TiffImageFile):
            return _normalize_pillow_tiff(image)
        image.load()
        geometry = read_geometry(image)
        return normalize_image(image, geometry, copy_pixels=getattr(image, "is_animated", False))


def count_pages(path: Path) -> int:
    """Return the page count of `path`. Only TIFF has multiple pages, so other formats are not parsed."""
    with wrap_errors(path), open_file(path, "rb") as stream:
        if not stream.read(4).startswith(TIFF_SIGNATURES):
            return 1
    with open_image(path) as file:
        return file.page_count


def list_images(directory: Path) -> list[Path]:
    return [path for path in list_directory(directory) if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file()]


def _open_stream(path: Path) -> IO[bytes]:
    """Return a seekable stream. Standard input and pipes are buffered in memory."""
    if path == STDIN:
        return io.BytesIO(sys.stdin.buffer.read())
    stream = open_file(path, "rb")
    if stream.seekable():
        return stream
    with stream:
        return io.BytesIO(stream.read())


def _open_with_pillow(path: Path, stream: IO[bytes], signature: bytes) -> Image.Image:
    # Data sets consist of many tiny PNG or JPEG files, for which opening the path again is a measurable cost.
    if signature.startswith(PNG_SIGNATURE):
        return png.open_png(stream)
    if signature.startswith(JPEG_SIGNATURE):
        return JpegImagePlugin.jpeg_factory(stream)
    try:
        # Given a path, Pillow imports only the plugin for its extension.
        image = Image.open(stream if isinstance(stream, io.BytesIO) else path)
    except (UnidentifiedImageError, AttributeError, *DECODING_ERRORS):
        if AVIF_SIGNATURE not in signature:
            raise
        stream.seek(0)  # the AVIF plugin re-encodes EXIF on opening, which fails on a tag of the wrong type
        image = Image.open(io.BytesIO(avif.hide_exif_item(stream.read())))
    if image.format == "EPS":  # Pillow would execute it with Ghostscript
        image.close()
        raise UnidentifiedImageError
    image.filename = ""  # prevents memory mapping, which would keep the pixel buffer backed by the file
    return image


def _normalize_pillow_tiff(image: TiffImagePlugin.TiffImageFile) -> Image.Image:
    """Normalize a TIFF that Pillow opened. Its decoder applies the orientation, so only scaling is needed."""
    geometry = read_geometry(image, image.tag_v2)
    scale = geometry.scale[::-1] if geometry.orientation >= 5 else geometry.scale
    image.load()
    sample_format = tiff.get_sample_format(image)
    return normalize_image(image, geometry._replace(orientation=1, scale=scale), sample_format, image.is_animated)


def _describe_unsupported_file(stream: IO[bytes]) -> str:
    stream.seek(0)
    prefix = stream.read(SNIFF_BYTES)
    for signature, (format_name, command) in UNSUPPORTED_FORMATS.items():
        if signature in prefix:
            return f"{format_name} is not supported; convert it first, for example with: {command}"
    return "not an image, or a corrupt one" if prefix else "the file is empty"
