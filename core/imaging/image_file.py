"""An open image file: its pages or animation frames, decoded to upright 8-bit sRGB with square pixels."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from PIL import Image

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.metadata import PageGeometry, Resolution, Size, read_geometry
from glyphtron.core.imaging.pixel_formats import SampleFormat, normalize_pixels
lazy from glyphtron.core.imaging import avif, png, tiff

MAX_PIXELS = 160_000_000
MAX_FRAMES = 5_000
TOO_MANY_PIXELS = f"exceeds the limit of {MAX_PIXELS:,} pixels"
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
GIF_ASPECT_OFFSET = 12
# Browsers show a frame of 10 ms or less for 100 ms, and animations are authored for them.
MIN_FRAME_MILLISECONDS, DEFAULT_FRAME_SECONDS = 10, 0.1


class Frame(NamedTuple):
    image: Image.Image
    duration: float  # seconds


class ImageFile:
    """A single image or an animation. Decoded images have mode L, RGB or RGBA, and remain valid after closing."""

    def __init__(self, path: Path, image: Image.Image, stream: IO[bytes]) -> None:
        """`stream` provides the file's bytes, for the fields that Pillow does not expose."""
        self.path = path
        self._image, self._stream = image, stream
        self._stored_size = image.size  # saved because `Image.draft` changes `image.size`
        self._first_frame = 1 if image.info.get("default_image") else 0  # APNG's default image is not a frame

    @property
    def size(self) -> Size:
        """The size of the image that `load_page()` returns."""
        return self._geometry.to_display_size(self._stored_size)

    @property
    def page_count(self) -> int:
        return 1

    @property
    def is_animated(self) -> bool:
        if self._first_frame:
            return self._count_frames() > 1
        return self._image.format in ANIMATED_FORMATS and getattr(self._image, "is_animated", False)

    @property
    def play_count(self) -> int:
        """The animation's play count; 0 means an infinite loop."""
        if self._image.format == "AVIF":
            return avif.read_play_count(self._read_bytes())
        loop_count: int | None = self._image.info.get("loop")
        if loop_count is None:
            return 1
        # GIF's loop count excludes the first playback.
        return loop_count + 1 if loop_count and self._image.format == "GIF" else loop_count

    def load_page(self, page_index: int = 0, min_size: Size | None = None) -> Image.Image:
        """Decode a page or frame. A JPEG may be decoded faster at a reduced size, but not below `min_size`."""
        geometry = self._geometry
        self._check_size(self.size)
        self._seek_frame(self._first_frame + page_index)
        if min_size:
            self._image.draft(None, geometry.to_stored_size(min_size))
        self._check_size(self._image.size)  # a GIF frame can enlarge the image
        self._image.load()
        return normalize_image(self._image, geometry, copy_pixels=getattr(self._image, "is_animated", False))

    def iter_frames(self) -> Iterator[Frame]:
        for frame_index in range(self._count_frames()):
            image = self.load_page(frame_index)
            milliseconds = self._image.info.get("duration") or 0
            yield Frame(image, milliseconds / 1000 if milliseconds > MIN_FRAME_MILLISECONDS else DEFAULT_FRAME_SECONDS)

    @cached_property
    def _geometry(self) -> PageGeometry:
        image, pixel_aspect = self._image, None
        self._check_size(image.size)
        if image.format == "PNG":  # PNG metadata may follow the pixel data
            if getattr(image, "is_animated", False):
                image.info.update(png.read_metadata_chunks(self._stream))
            else:
                image.load()
        elif image.format == "AVIF":
            pixel_aspect = avif.read_pixel_aspect(self._read_bytes())
        elif image.format == "GIF" and (aspect := self._read_bytes(GIF_ASPECT_OFFSET + 1)[-1]):
            pixel_aspect = Resolution(64, aspect + 15)  # a pixel's width is (aspect + 15) / 64 of its height
        return read_geometry(image, pixel_aspect=pixel_aspect)

    def _seek_frame(self, frame_index: int) -> None:
        current_index = self._image.tell()
        if self._first_frame and not 0 < current_index <= frame_index:
            png.clear_default_image(self._image)
        if frame_index or (current_index and self.is_animated):
            self._image.seek(frame_index)

    def _read_bytes(self, byte_count: int = -1) -> bytes:
        position = self._stream.tell()  # Pillow may share the stream
        self._stream.seek(0)
        content = self._stream.read(byte_count)
        self._stream.seek(position)
        return content

    def _count_frames(self) -> int:
        return self._check_frame_count(getattr(self._image, "n_frames", 1) - self._first_frame)

    def _check_frame_count(self, frame_count: int) -> int:
        if frame_count > MAX_FRAMES:
            raise InputError(self.path, f"exceeds the limit of {MAX_FRAMES:,} pages or frames")
        return frame_count

    def _check_size(self, size: Size) -> None:
        if size[0] * size[1] > MAX_PIXELS:
            raise InputError(self.path, TOO_MANY_PIXELS)


class PagedImageFile(ImageFile):
    """A TIFF file, in which each page has its own size, orientation, resolution and sample format."""

    def __init__(self, path: Path, image: tiff.TiffFile, stream: IO[bytes]) -> None:
        super().__init__(path, image, stream)
        self._tiff = image
        self._unvisited_frames = tiff.iter_page_frames(stream)
        self._page_frames: list[int] = []

    @property
    def size(self) -> Size:
        return self._seek_page(0).to_display_size(self._tiff.size)

    @property
    def page_count(self) -> int:
        self._index_pages(MAX_FRAMES + 1)
        return self._check_frame_count(len(self._page_frames))

    def load_page(self, page_index: int = 0, min_size: Size | None = None) -> Image.Image:
        geometry = self._seek_page(page_index)
        self._check_size(geometry.to_display_size(self._tiff.size))
        image = self._tiff.decode_frame()
        return normalize_image(image, geometry, tiff.get_sample_format(self._tiff), copy_pixels=self._tiff.is_animated)

    def _seek_page(self, page_index: int) -> PageGeometry:
        self._index_pages(page_index + 1)
        if not 0 <= page_index < len(self._page_frames):
            raise InputError(self.path, f"has no page {page_index + 1}")
        self._tiff.seek(self._page_frames[page_index])
        return read_geometry(self._tiff, self._tiff.tag_v2)

    def _index_pages(self, page_count: int) -> None:
        """Index only the first `page_count` pages, so that loading page 1 does not parse a long document."""
        self._page_frames += islice(self._unvisited_frames, max(page_count - len(self._page_frames), 0))


def normalize_image(
    source: Image.Image, geometry: PageGeometry, sample_format: SampleFormat | None = None, copy_pixels: bool = False
) -> Image.Image:
    """Convert the decoded `source` without modifying it. Pass `copy_pixels` if a later seek reuses its buffer.

    The result's only metadata is `info["dpi"]`, so normalizing it again changes nothing.
    """
    has_palette = source.mode == "P" or source.format == "GIF"  # interpolation would add colors to pixel art
    image = normalize_pixels(source, sample_format or SampleFormat())
    image = geometry.transform_image(image, Image.Resampling.NEAREST if has_palette else Image.Resampling.BICUBIC)
    if image is source and copy_pixels:
        image = source.copy()
    elif image is source:
        image = source._new(source.im)  # Pillow has no public way to share pixels with a new `info`
        image.readonly = source.readonly
    image.info = {"dpi": (geometry.dpi, geometry.dpi)} if geometry.dpi else {}
    return image
