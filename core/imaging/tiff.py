"""TIFF files: the selection of pages, and tolerance for tags and bit depths that Pillow rejects."""

from collections.abc import Iterator
from typing import IO, override

from PIL import Image, TiffImagePlugin, TiffTags
from PIL.ExifTags import Base as Tag

from glyphtron.core.imaging.metadata import parse_number
from glyphtron.core.imaging.pixel_formats import SampleFormat
lazy from glyphtron.core.imaging.tiff_samples import decode_samples, is_decodable

WHITE_IS_ZERO = 0
UNSIGNED_INTEGER = 1
REDUCED_RESOLUTION_FLAG, TRANSPARENCY_MASK_FLAG = 0b001, 0b100  # bits of the NewSubfileType tag
REDUCED_RESOLUTION_TYPE = 2  # a value of the deprecated SubfileType tag
BIG_TIFF_VERSION = 43


class TiffFile(TiffImagePlugin.TiffImageFile):
    """Returns pixels in their stored orientation, like Pillow's other decoders, and leaves the tags unchanged."""

    def decode_frame(self) -> Image.Image:
        if self._is_supported_by_pillow:
            self.load()
            return self
        image = decode_samples(self._fp, self.tag_v2, get_sample_format(self))  # type: ignore[arg-type]
        image.info["icc_profile"] = self.tag_v2.get(Tag.InterColorProfile)
        return image

    @override
    def getexif(self) -> Image.Exif:
        return Image.Exif()  # Pillow would transpose the size, and fails on XMP of the wrong type

    @override
    def load_end(self) -> None:
        """Omit Pillow's transposition, which also deletes the orientation tag."""

    @override
    def _setup(self) -> None:
        for tag in (Tag.XResolution, Tag.YResolution):
            if isinstance(value := self.tag_v2.get(tag), str | bytes | tuple):
                self.tag_v2.tagtype[tag] = TiffTags.DOUBLE
                self.tag_v2[tag] = float(parse_number(value))
        try:
            super()._setup()
            self._is_supported_by_pillow = True
        except SyntaxError:  # an unknown pixel mode
            if not is_decodable(self.tag_v2):
                raise
            self._is_supported_by_pillow = False
            self._mode, self.tile = "L", []


def get_sample_format(image: TiffImagePlugin.TiffImageFile) -> SampleFormat:
    tags = image.tag_v2
    bit_depth = int(parse_number(tags.get(Tag.BitsPerSample, 1)))
    is_unsigned = parse_number(tags.get(Tag.SampleFormat, UNSIGNED_INTEGER)) == UNSIGNED_INTEGER
    declared_maximum = int(parse_number(tags.get(Tag.MaxSampleValue)))
    white_level = None
    if 255 <= declared_maximum < 2**bit_depth - 1 and (declared_maximum + 1).bit_count() == 1:
        white_level = declared_maximum
    elif bit_depth not in (16, 32, 64):  # these bit depths often contain fewer significant bits
        white_level = 2**bit_depth - 1
    dtype = f"{'u' if is_unsigned else 'i'}{bit_depth // 8}" if image.mode == "I" else None
    return SampleFormat(white_level, tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO, dtype)


def iter_page_frames(stream: IO[bytes]) -> Iterator[int]:
    """Yield the frame indices of the pages, excluding thumbnails and masks unless the file has no other frames."""
    frame_count, has_pages = 0, False
    for frame_count, tags in enumerate(_iter_directories(stream), 1):
        flags = int(parse_number(tags.get(Tag.NewSubfileType)))
        is_auxiliary = flags & (REDUCED_RESOLUTION_FLAG | TRANSPARENCY_MASK_FLAG)
        if not is_auxiliary and tags.get(Tag.SubfileType) != REDUCED_RESOLUTION_TYPE:
            has_pages = True
            yield frame_count - 1
    if not has_pages:
        yield from range(frame_count)


def _iter_directories(stream: IO[bytes]) -> Iterator[TiffImagePlugin.ImageFileDirectory_v2]:
    stream.seek(0)
    header = stream.read(16)
    tags = TiffImagePlugin.ImageFileDirectory_v2(header if BIG_TIFF_VERSION in header[2:4] else header[:8])
    visited_offsets = set()
    while tags.next and tags.next not in visited_offsets:
        visited_offsets.add(tags.next)
        stream.seek(tags.next)
        tags.load(stream)
        yield tags
