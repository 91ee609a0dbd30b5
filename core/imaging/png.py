"""PNG and APNG features that Pillow does not handle."""

import struct
from contextlib import suppress
from typing import IO, Any

from PIL import Image, PngImagePlugin

MAX_METADATA_BYTES = 256 << 20
METADATA_CHUNKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
SIGNATURE_BYTES, CRC_BYTES = 8, 4


def open_png(stream: IO[bytes]) -> Image.Image:
    # By default, Pillow rejects a file whose XMP or ICC profile exceeds 1 MB. Photoshop's edit history often does.
    PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_METADATA_BYTES)
    PngImagePlugin.MAX_TEXT_MEMORY = max(PngImagePlugin.MAX_TEXT_MEMORY, MAX_METADATA_BYTES)
    return PngImagePlugin.PngImageFile(stream)


def read_metadata_chunks(stream: IO[bytes]) -> dict[Any, Any]:
    """Return the EXIF and text entries of `Image.info`, including those after the last frame, without decoding."""
    position = stream.tell()
    stream.seek(SIGNATURE_BYTES)
    chunks = PngImagePlugin.PngStream(stream)
    with suppress(struct.error, SyntaxError, OSError):  # the decoder reports corruption
        while (header := chunks.read())[0] != b"IEND":
            chunk_type, offset, length = header
            if chunk_type in METADATA_CHUNKS:
                chunks.call(chunk_type, offset, length)
            stream.seek(offset + length + CRC_BYTES)
    stream.seek(position)
    return chunks.im_info


def clear_default_image(image: Image.Image) -> None:
    """Clear the APNG default image. The animation must start from a transparent buffer, but Pillow blends over it."""
    image.seek(0)
    image.load()
    transparency = image.info.get("transparency", 0)
    if isinstance(transparency, bytes):  # the alpha of each palette entry
        transparency = transparency.index(min(transparency))
    image.paste(transparency, (0, 0, *image.size))
