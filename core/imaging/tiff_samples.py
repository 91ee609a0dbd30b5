"""Decoding of gray and RGB TIFF sample layouts that Pillow does not support, such as packed 10 or 14 bits."""

import io
from typing import IO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.pixel_formats import SampleFormat, scale_samples

COLOR_CHANNEL_COUNTS = frozendict({0: 1, 1: 1, 2: 3})  # keyed by PhotometricInterpretation
DTYPE_KINDS = frozendict({1: "u", 2: "i", 3: "f"})  # keyed by the SampleFormat tag
BYTE_STREAM_COMPRESSIONS = (1, 5, 8, 32773, 32946, 34925, 50000)  # none, LZW, Deflate, PackBits, LZMA, Zstandard
HORIZONTAL_PREDICTOR, FLOAT_PREDICTOR = 2, 3
ALPHA_EXTRA_SAMPLES = (1, 2)  # ExtraSamples values for associated and unassociated alpha
MAX_SAMPLES_PER_PIXEL = 4


def is_decodable(tags: ImageFileDirectory_v2) -> bool:
    bit_depths = set(tags.get(Tag.BitsPerSample, (1,)))
    sample_count = tags.get(Tag.SamplesPerPixel, 1)
    kind = DTYPE_KINDS.get(tags.get(Tag.SampleFormat, (1,))[0])
    channel_count = COLOR_CHANNEL_COUNTS.get(tags.get(Tag.PhotometricInterpretation, 1))
    return (
        kind is not None
        and channel_count is not None
        and channel_count <= sample_count <= MAX_SAMPLES_PER_PIXEL
        and len(bit_depths) == 1
        and bit_depths <= {16, 32, 64, *(range(1, 32) if kind == "u" else ())}
        and (sample_count == 1 or tags.get(Tag.PlanarConfiguration, 1) == 1)
        and tags.get(Tag.Compression, 1) in BYTE_STREAM_COMPRESSIONS
        and (Tag.StripOffsets in tags or Tag.TileOffsets in tags)
    )


def decode_samples(stream: IO[bytes], tags: ImageFileDirectory_v2, sample_format: SampleFormat) -> Image.Image:
    """Decode the page that `tags` describes to mode L, LA, RGB or RGBA."""
    width, height = tags[Tag.ImageWidth], tags[Tag.ImageLength]
    block_width = tags.get(Tag.TileWidth, width)
    samples = _unpack_rows(_decompress_blocks(stream, tags, block_width), tags, block_width)
    if Tag.TileOffsets in tags:
        tile_columns = -(-width // block_width)
        tiles = samples.reshape(-1, tile_columns, tags[Tag.TileLength], *samples.shape[1:])
        samples = tiles.swapaxes(1, 2).reshape(-1, tile_columns * block_width, samples.shape[2])[:height, :width]
    channel_count = COLOR_CHANNEL_COUNTS[tags.get(Tag.PhotometricInterpretation, 1)]
    levels = scale_samples(samples[..., :channel_count], sample_format)
    if samples.shape[2] > channel_count and tags.get(Tag.ExtraSamples, (2,))[0] in ALPHA_EXTRA_SAMPLES:
        alpha = scale_samples(samples[..., channel_count], sample_format._replace(is_inverted=False))
        levels = np.dstack([levels, alpha])
    pixels = (levels + 0.5).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _decompress_blocks(stream: IO[bytes], tags: ImageFileDirectory_v2, block_width: int) -> Array:
    """Return the rows of all strips or tiles as (rows, bytes). Pillow decompresses them as one 8-bit TIFF."""
    if Tag.TileOffsets in tags:
        offsets, byte_counts = tags[Tag.TileOffsets], tags.get(Tag.TileByteCounts, ())
        block_height = tags.get(Tag.TileLength, 0)
        row_count = block_height * len(offsets)
    else:
        offsets, byte_counts = tags[Tag.StripOffsets], tags.get(Tag.StripByteCounts, ())
        row_count = tags[Tag.ImageLength]
        block_height = min(tags.get(Tag.RowsPerStrip, row_count), row_count)
    start = min(offsets)
    end = max(offset + byte_count for offset, byte_count in zip(offsets, byte_counts, strict=True))
    row_bits = block_width * tags.get(Tag.SamplesPerPixel, 1) * tags.get(Tag.BitsPerSample, (1,))[0]
    byte_tags = ImageFileDirectory_v2()
    byte_tags.update(
        {
            Tag.ImageWidth: -(-row_bits // 8),
            Tag.ImageLength: row_count,
            Tag.BitsPerSample: 8,
            Tag.Compression: tags.get(Tag.Compression, 1),
            Tag.PhotometricInterpretation: 1,
            Tag.FillOrder: tags.get(Tag.FillOrder, 1),
            Tag.StripOffsets: tuple(offset - start for offset in offsets),  # `save` adds the header's size
            Tag.RowsPerStrip: block_height,
            Tag.StripByteCounts: byte_counts,
        }
    )
    byte_file = io.BytesIO()
    byte_tags.save(byte_file)
    end = min(end, stream.seek(0, io.SEEK_END))
    stream.seek(start)
    byte_file.write(stream.read(max(end - start, 0)))
    byte_file.seek(0)
    return np.asarray(TiffImageFile(byte_file))


def _unpack_rows(rows: Array, tags: ImageFileDirectory_v2, width: int) -> Array:
    """Convert (rows, bytes) to (rows, width, samples per pixel), and undo the predictor."""
    bit_depth, sample_count = tags.get(Tag.BitsPerSample, (1,))[0], tags.get(Tag.SamplesPerPixel, 1)
    shape = len(rows), width, sample_count
    is_little_endian = tags.prefix == b"II"
    if bit_depth == 24 and is_little_endian:
        rows = rows.reshape(len(rows), -1, 3)[..., ::-1].reshape(len(rows), -1)
    if bit_depth not in (8, 16, 32, 64):
        return _unpack_bits(rows, bit_depth, width * sample_count).reshape(shape)
    type_code = f"{DTYPE_KINDS[tags.get(Tag.SampleFormat, (1,))[0]]}{bit_depth // 8}"
    predictor = tags.get(Tag.Predictor)
    if predictor == FLOAT_PREDICTOR:  # byte differences, with the most significant bytes of a row first
        byte_planes = rows.reshape(len(rows), -1, sample_count).cumsum(axis=1, dtype=np.uint8)
        rows = byte_planes.reshape(len(rows), bit_depth // 8, -1).swapaxes(1, 2).reshape(len(rows), -1)
        is_little_endian = False
    samples = np.ascontiguousarray(rows).view(("<" if is_little_endian else ">") + type_code).reshape(shape)
    return samples.cumsum(axis=1, dtype=type_code) if predictor == HORIZONTAL_PREDICTOR else samples


def _unpack_bits(rows: Array, bit_depth: int, samples_per_row: int) -> Array:
    """Unpack unsigned samples that are stored most significant bit first, across byte boundaries."""
    byte_offsets, bit_offsets = np.divmod(np.arange(samples_per_row) * bit_depth, 8)
    window_bytes = (bit_depth + 14) // 8  # the maximum number of bytes that one sample spans
    windows = np.zeros((len(rows), samples_per_row), np.uint32 if window_bytes <= 4 else np.uint64)
    for byte_index in range(window_bytes):
        windows <<= 8
        windows |= rows.take(byte_offsets + byte_index, axis=1, mode="clip")
    windows >>= (8 * window_bytes - bit_depth - bit_offsets).astype(windows.dtype)
    windows &= 2**bit_depth - 1
    return windows
