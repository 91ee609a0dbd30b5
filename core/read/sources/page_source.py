"""The location of a page."""

from pathlib import Path
from typing import NamedTuple

from glyphtron.core.errors import InputError


class PageSource(NamedTuple):
    """Without `file_path` or `error`, the source is a stream, which is opened once and then split into pages."""

    path: Path  # the path as specified by the user, for outputs and messages
    page_index: int = 0
    page_count: int = 1
    file_path: Path | None = None  # a path that any process can open
    file_size: int = 0
    error: InputError | None = None  # the error raised while listing `path`
