"""Decoding of pages from image files and streams."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.image_file import ImageFile
from glyphtron.core.imaging.loading import open_image
from glyphtron.core.read.sources.page_source import PageSource


class ImagePageLoader:
    """Keeps a multi-page file open between calls, because reopening it for each page takes quadratic time."""

    def __init__(self) -> None:
        self._exit_stack = ExitStack()
        self._open_files: dict[Path, ImageFile] = {}  # has at most one entry

    def load_pages(self, source: PageSource) -> Iterator[tuple[PageSource, Image.Image | InputError]]:
        """Yield the page of `source`, or each page if it is a stream."""
        if source.error:
            yield source, source.error
            return
        try:
            if source.file_path:
                yield source, self._load_file_page(source, source.file_path)
                return
            self.close_file()
            with open_image(source.path) as file:
                for page_index in range(file.page_count):
                    source = source._replace(page_index=page_index, page_count=file.page_count)
                    yield source, file.load_page(page_index)
        except InputError as error:
            yield source, InputError(source.path, error.cause)

    def close_file(self) -> None:
        self._open_files.clear()
        self._exit_stack.close()

    def _load_file_page(self, source: PageSource, file_path: Path) -> Image.Image:
        file = self._open_files.pop(file_path, None)
        if file is None:
            self.close_file()
            file = self._exit_stack.enter_context(open_image(file_path))
        with self._exit_stack.pop_all() as exit_stack:  # `open_image` converts decoder errors when it exits
            image = file.load_page(source.page_index)
            if source.page_index + 1 < source.page_count:
                self._exit_stack, self._open_files = exit_stack.pop_all(), {file_path: file}
        return image
