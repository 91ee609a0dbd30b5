"""AVIF container fields that Pillow does not expose."""

import struct
from collections.abc import Iterator

from glyphtron.core.imaging.metadata import Resolution, create_resolution

FULL_BOX_HEADER_BYTES = 4  # the size of the version and flags fields
REPEAT_FLAG = 1  # the repeat bit in the flags of the edit list box


def read_play_count(content: bytes) -> int:
    """Return the animation's play count, or 0 for an infinite loop."""
    track = _find_box(memoryview(content), b"moov", b"trak")
    track_header, edit_list = _find_box(track, b"tkhd"), _find_box(track, b"edts", b"elst")
    if not track_header or not edit_list:
        return 0  # browsers loop if the count is unspecified
    if not edit_list[3] & REPEAT_FLAG:
        return 1
    is_header_64_bit, is_edit_list_64_bit = track_header[0] == 1, edit_list[0] == 1
    track_duration = int.from_bytes(track_header[28:36] if is_header_64_bit else track_header[20:24])
    loop_duration = int.from_bytes(edit_list[8:16] if is_edit_list_64_bit else edit_list[8:12])
    is_indefinite = track_duration == 2 ** (64 if is_header_64_bit else 32) - 1
    return 0 if is_indefinite or not loop_duration else -(-track_duration // loop_duration)


def read_pixel_aspect(content: bytes) -> Resolution | None:
    metadata = _find_box(memoryview(content), b"meta")[FULL_BOX_HEADER_BYTES:]
    spacing = _find_box(metadata, b"iprp", b"ipco", b"pasp")
    horizontal_spacing, vertical_spacing = int.from_bytes(spacing[:4]), int.from_bytes(spacing[4:8])
    return create_resolution(vertical_spacing, horizontal_spacing)


def hide_exif_item(content: bytes) -> bytes:
    """Rename the EXIF item's type, so that decoders skip it. AVIF stores the orientation outside of EXIF."""
    return content.replace(b"\0\0Exif", b"\0\0skip", 1)


def _find_box(content: memoryview, *path: bytes) -> memoryview:
    """Return the payload of the first box at `path`, or an empty view."""
    for box_type in path:
        content = next((payload for name, payload in _iter_boxes(content) if name == box_type), content[:0])
    return content


def _iter_boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(content) >= 8:
        size, box_type = struct.unpack_from(">I4s", content)
        header_size = 8
        if size == 1:  # a 64-bit size follows
            size, header_size = int.from_bytes(content[8:16]), 16
        size = max(size or len(content), header_size)
        yield box_type, content[header_size:size]
        content = content[size:]
