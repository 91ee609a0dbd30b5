"""SAUCE, the record at the end of a BBS file with its credits, its size, its font and its iCE flag."""

import io
import struct
import time
from pathlib import Path
from typing import NamedTuple

from glyphtron.core.platform import open_file

BBS_WIDTH = 80  # columns of a file without a record
RECORD = struct.Struct("<5s2s35s20s20s8sIBBHHHHBB22s")
DATA_TYPE_OFFSET = 94
END_OF_FILE = b"\x1a"
COMMENT_SIGNATURE, COMMENT_LINE_BYTES = b"COMNT", 64
CHARACTER_DATA_TYPE, ANSI_FILE_TYPE = 1, 1
ICE_FLAG, EIGHT_PIXEL_FLAG = 0b001, 0b010


class Sauce(NamedTuple):
    columns: int
    rows: int
    ice: bool
    title: str = ""
    author: str = ""
    group: str = ""
    date: str = ""  # CCYYMMDD; empty is written as today
    font: str = "IBM VGA"
    data_type: int = CHARACTER_DATA_TYPE
    file_type: int = ANSI_FILE_TYPE

    def format_credits(self) -> str:
        """Return a line such as `Title by author / group, 1996`, or "" if the record names nobody and nothing."""
        artist = " / ".join(filter(None, (self.author, self.group)))
        attribution = " ".join(filter(None, (self.title, artist and f"by {artist}")))
        year = self.date[:4]
        return f"{attribution}, {year}" if attribution and year.isdecimal() and int(year) else attribution


def append_sauce(content: bytes, sauce: Sauce) -> bytes:
    texts = sauce.title, sauce.author, sauce.group, sauce.date or time.strftime("%Y%m%d")
    attribution = (text.encode("cp437").ljust(35) for text in texts)  # packing truncates each to its field
    layout = sauce.data_type, sauce.file_type, sauce.columns, sauce.rows, 0, 0
    flags = EIGHT_PIXEL_FLAG | (ICE_FLAG if sauce.ice else 0)
    record = RECORD.pack(b"SAUCE", b"00", *attribution, len(content), *layout, 0, flags, sauce.font.encode("cp437"))
    return content + END_OF_FILE + record


def split_sauce(content: bytes) -> tuple[bytes, Sauce | None]:
    """Return the art without its metadata, and the record if there is one."""
    if len(content) < RECORD.size or not content[-RECORD.size :].startswith(b"SAUCE"):
        return content, None
    fields = RECORD.unpack(content[-RECORD.size :])
    title, author, group, date, font = (_decode_field(field) for field in (*fields[2:6], fields[-1]))
    data_type, file_type, columns, rows, _, _, comment_count, flags = fields[7:-1]
    if data_type != CHARACTER_DATA_TYPE:
        columns = rows = 0
    content = content[: -RECORD.size]
    comment_bytes = len(COMMENT_SIGNATURE) + COMMENT_LINE_BYTES * comment_count
    if content[-comment_bytes:].startswith(COMMENT_SIGNATURE):
        content = content[:-comment_bytes]
    sauce = Sauce(columns, rows, bool(flags & ICE_FLAG), title, author, group, date, font, data_type, file_type)
    return content.removesuffix(END_OF_FILE), sauce


def has_text_sauce(path: Path) -> bool:
    """Whether the file ends in a record for character data. Bitmaps and archives can have records too."""
    with open_file(path, "rb") as file:
        file.seek(max(file.seek(0, io.SEEK_END) - RECORD.size, 0))
        record: bytes = file.read()
    return (
        len(record) == RECORD.size and record.startswith(b"SAUCE") and record[DATA_TYPE_OFFSET] == CHARACTER_DATA_TYPE
    )


def _decode_field(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("cp437").strip()
