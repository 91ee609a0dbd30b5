"""XBin and BinaryText, which store a character byte and an attribute byte for each cell."""

import itertools
import struct

from glyphtron.core.art.canvas import BRIGHT, COLOR_COUNT
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.code_pages import decode_bbs_text
from glyphtron.core.art.palettes import Palette
from glyphtron.core.art.screen_buffer import check_art_size

HEADER = struct.Struct("<5sHHBB")  # signature, columns, rows, font height, flags
HAS_PALETTE, HAS_FONT, IS_COMPRESSED, HAS_ICE = 1, 2, 4, 8
PALETTE_BYTES = 48
SGR_COLORS = (0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15)  # attributes swap red and blue
UNCOMPRESSED_RUN, SAME_CHARACTER_RUN, SAME_ATTRIBUTE_RUN = 0, 1, 2


def parse_xbin(content: bytes, palette: Palette, ice: bool, uses_embedded_palette: bool) -> CellBuffer:
    if len(content) < HEADER.size:
        raise ValueError("the XBin header is truncated")
    _, columns, rows, _, flags = HEADER.unpack_from(content)
    check_art_size(columns, rows)
    if flags & HAS_FONT:
        raise ValueError("XBin art with its own font cannot be shown as text; convert it to PNG with ansilove")
    cells_offset = HEADER.size + (PALETTE_BYTES if flags & HAS_PALETTE else 0)
    cell_bytes, byte_count = content[cells_offset:], 2 * columns * rows
    if flags & IS_COMPRESSED:
        cell_bytes = _decompress_runs(cell_bytes, byte_count)
    if len(cell_bytes) < byte_count or not byte_count:
        raise ValueError(f"the XBin data is truncated or empty: expected {columns}x{rows} cells")
    if flags & HAS_PALETTE and uses_embedded_palette:
        colors = list(itertools.batched(content[HEADER.size : cells_offset], 3, strict=True))  # 6 bits per channel
        palette = Palette(bytes(level % 64 * 255 // 63 for color in SGR_COLORS for level in colors[color]))
    return parse_binary_text(cell_bytes[:byte_count], columns, palette, ice or bool(flags & HAS_ICE))


def parse_binary_text(content: bytes, columns: int, palette: Palette, ice: bool, font: str = "") -> CellBuffer:
    rows = len(content) // (2 * columns) if columns else 0
    if not rows:
        raise ValueError("contains no text")
    check_art_size(columns, rows)
    text = decode_bbs_text(content[::2], font, keeps_controls=False)
    text = text.translate({ord(character): "?" for character in set(text) if not character.isprintable()})
    background_count = 2 * BRIGHT if ice else BRIGHT
    pairs = [SGR_COLORS[byte % 16] * COLOR_COUNT + SGR_COLORS[byte // 16 % background_count] for byte in content[1::2]]
    spans = [slice(row * columns, (row + 1) * columns) for row in range(rows)]
    return CellBuffer([text[span] for span in spans], [pairs[span] for span in spans], palette)


def _decompress_runs(content: bytes, byte_count: int) -> bytes:
    """A run starts with a byte that has its type in the top 2 bits, and its length minus 1 in the other 6."""
    source, output = iter(content), bytearray()
    while len(output) < byte_count and (run_header := next(source, None)) is not None:
        run_type, length = run_header >> 6, run_header % 64 + 1
        if run_type == UNCOMPRESSED_RUN:
            output.extend(itertools.islice(source, 2 * length))
        elif run_type in (SAME_CHARACTER_RUN, SAME_ATTRIBUTE_RUN):
            shared = next(source, 0)
            for value in itertools.islice(source, length):
                output.extend((shared, value) if run_type == SAME_CHARACTER_RUN else (value, shared))
        else:
            output += bytes(itertools.islice(source, 2)) * length
    return bytes(output)
