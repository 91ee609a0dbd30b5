"""The state of the Art screen's gallery: its files, its cursor, and thumbnails that load in the background."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from glyphtron.core.art.canvas import Canvas
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.art.source import list_art_sources
from glyphtron.core.art.thumbnails import GridLayout, create_thumbnail
from glyphtron.core.errors import InputError
from glyphtron.tui.task_runner import TaskRunner


class Gallery:
    def __init__(self, runners: Iterable[TaskRunner], on_change: Callable[[], None]) -> None:
        """Each of `runners` loads one thumbnail at a time. Image decoding releases the GIL."""
        self._loading_paths: dict[TaskRunner, Path | None] = dict.fromkeys(runners)
        self._on_change = on_change
        self.directory = Path()
        self.paths: list[Path] = []
        self.cursor = 0
        self.layout = GridLayout(1, 1, 1)
        self.visible_indices = range(0)
        self.thumbnails: dict[Path, Canvas | None] = {}  # None if the file is unreadable
        self._page_size = 1  # in tiles
        self._settings: ArtSettings | None = None

    @property
    def selected_path(self) -> Path:
        return self.paths[self.cursor]

    def open_directory(self, directory: Path, selected_name: str = "") -> None:
        if not (paths := list_art_sources(directory)):
            raise InputError(directory, "contains no images")
        if (directory, paths) != (self.directory, self.paths):
            self.thumbnails.clear()
            self.visible_indices = range(0)
        self.directory, self.paths = directory, paths
        self.cursor = next((index for index, path in enumerate(paths) if path.name == selected_name), 0)

    def update_layout(self, size: tuple[int, int], settings: ArtSettings) -> None:
        """Fit the tiles into `size` columns and rows, and load the visible thumbnails with `settings`."""
        self.layout = GridLayout.fit_size(*size, len(self.paths))
        self._page_size = self.layout.count_visible_tiles(size[1])
        settings = settings.apply_overrides({"columns": self.layout.tile_columns, "rows": self.layout.tile_rows})
        if settings != self._settings:
            self._settings = settings
            self.thumbnails.clear()
            for runner in self._loading_paths:
                runner.cancel_task()
                self._loading_paths[runner] = None
        self.move_cursor(0)

    def move_cursor(self, step: int) -> None:
        """Scroll by the fewest rows of tiles that keep the cursor visible."""
        self.cursor = max(min(self.cursor + step, len(self.paths) - 1), 0)
        row_length = self.layout.tiles_per_row
        row_start = self.cursor - self.cursor % row_length
        start = self.visible_indices.start - self.visible_indices.start % row_length
        start = max(min(start, row_start), row_start + row_length - self._page_size)
        self.visible_indices = range(start, min(start + self._page_size, len(self.paths)))
        self._on_change()
        self._load_thumbnails()

    def move_by_pages(self, page_count: int) -> None:
        self.move_cursor(page_count * self._page_size)

    def _load_thumbnails(self) -> None:
        """Give each idle runner a missing thumbnail of the visible page, or else of the following one."""
        visible_paths = [self.paths[index] for index in self.visible_indices]
        if self.thumbnails.keys() >= set(visible_paths):
            visible_paths = self.paths[self.visible_indices.stop :][: self._page_size]
        for runner in self._loading_paths:
            known_paths = {*self.thumbnails, *self._loading_paths.values()}
            path = next((path for path in visible_paths if path not in known_paths), None)
            if path and self._settings and self._loading_paths[runner] is None:
                self._loading_paths[runner] = path
                task = partial(_load_thumbnail, path, self._settings)
                runner.submit_task(task, partial(self._store_thumbnail, runner, path))

    def _store_thumbnail(self, runner: TaskRunner, path: Path, canvas: Canvas | None) -> None:
        self.thumbnails[path], self._loading_paths[runner] = canvas, None
        self._on_change()
        self._load_thumbnails()


def _load_thumbnail(path: Path, settings: ArtSettings) -> Canvas | None:
    try:
        return create_thumbnail(path, settings)
    except InputError as error:
        if error.subject != str(path):  # an invalid setting
            raise
        return None
