"""The page source stage: expands files, directories and streams into pages."""

from collections.abc import Iterable
from pathlib import Path

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.imaging.loading import STDIN, count_pages, list_images
from glyphtron.core.read.sources.page_source import PageSource

__all__ = ["PageSource", "list_pages"]

DESCRIPTOR_DIRECTORY = Path("/dev/fd")


def list_pages(paths: Iterable[Path]) -> list[PageSource]:
    """Return one entry for each page, each stream, and each path that cannot be listed. No page is decoded."""
    sources: list[PageSource] = []
    for path in paths:
        try:
            with wrap_errors(path):
                sources += _expand_path(path)
        except InputError as error:
            sources.append(PageSource(path, error=error))
    return sources


def _expand_path(path: Path) -> list[PageSource]:
    if path == STDIN:
        return [PageSource(path)]
    if path.is_dir():
        if not (image_paths := list_images(path)):
            raise InputError(path, "contains no images")
        return list_pages(image_paths)
    if not (file_path := _resolve_regular_file(path)):
        return [PageSource(path)]
    page_count, file_size = count_pages(path), path.stat().st_size
    return [PageSource(path, index, page_count, file_path, file_size) for index in range(page_count)]


def _resolve_regular_file(path: Path) -> Path | None:
    """Return a path by which any process can open the file. /dev/fd/N and /dev/stdin are specific to a process."""
    if not path.is_file():
        return None
    resolved_path = path.resolve()
    # macOS does not resolve /dev/fd/N, and an unlinked file has no path.
    if resolved_path.parent == DESCRIPTOR_DIRECTORY or not resolved_path.is_file():
        return None
    return resolved_path
