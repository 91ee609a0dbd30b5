"""The settings that are passed to every exporter."""

from collections.abc import Iterable

from glyphtron.core.read.document import Page
from glyphtron.core.read.sources import PageSource
from glyphtron.core.settings import Settings

type PageStream = Iterable[tuple[PageSource, Page]]


class ExportSettings(Settings, frozen=True):
    keep_spacing: bool = False  # reproduce indentation and wide gaps with spaces
    mark_doubts: bool = False  # enclose low-confidence characters in ⟨ ⟩
    file_headers: bool = False  # in plain text, print `==> path <==` before each file
