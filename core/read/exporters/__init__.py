"""The registry of output formats, shared by standard output, `read -o` and the app."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
lazy import tempfile

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import write_atomically
from glyphtron.core.outputs import TEXT_OUTPUT, OutputKind
from glyphtron.core.read.exporters.hocr import export_hocr
from glyphtron.core.read.exporters.json import export_json
from glyphtron.core.read.exporters.settings import ExportSettings, PageStream
from glyphtron.core.read.exporters.text import export_text

__all__ = ["EXPORTERS", "ExportSettings", "Exporter", "PageStream", "get_exporter"]

MAX_MEMORY_BYTES = 8 << 20  # output above this size is buffered in a temporary file


class Exporter(NamedTuple):
    """`export_pages` yields bytes as early as its format allows. It yields nothing only if there are no pages."""

    export_pages: Callable[[PageStream, ExportSettings], Iterator[bytes]]
    output_kind: OutputKind

    def save_pages(self, path: Path, pages: PageStream, settings: ExportSettings) -> None:
        """Replace `path` atomically, unless there are no pages."""
        chunks = self.export_pages(pages, settings)
        if (first_chunk := next(chunks, None)) is None:
            return
        # The temporary file is unnamed, so a process that is killed during recognition leaves no partial file.
        with wrap_errors(path), tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES) as buffer:
            buffer.write(first_chunk)
            for chunk in chunks:
                buffer.write(chunk)
            buffer.seek(0)
            with write_atomically(path) as file:
                shutil.copyfileobj(buffer, file)


EXPORTERS = frozendict(
    {
        ".txt": Exporter(export_text, TEXT_OUTPUT),
        ".json": Exporter(export_json, TEXT_OUTPUT),
        ".hocr": Exporter(export_hocr, TEXT_OUTPUT),
    }
)


def get_exporter(path: Path) -> Exporter:
    """Select the format by the extension of `path`. A path without one, such as /dev/stdout, is plain text."""
    extension = path.suffix.lower() or ".txt"
    if extension not in EXPORTERS:
        raise InputError(path, f"unsupported extension {path.suffix!r}: expected one of {' '.join(EXPORTERS)}")
    return EXPORTERS[extension]
