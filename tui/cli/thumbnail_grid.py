"""The grid of thumbnails that `show` prints for several files or a directory."""

import itertools
from pathlib import Path

from glyphtron.core.art.ansi import ColorDepth, to_ansi
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.art.source import list_art_sources
from glyphtron.core.art.thumbnails import COLUMN_GAP, GridLayout, create_thumbnail
from glyphtron.core.errors import InputError
from glyphtron.core.text.escaping import escape_controls
from glyphtron.core.text.width import count_cells, shorten_middle
from glyphtron.tui.terminal.output import write_art
from glyphtron.tui.terminal.streams import write_stderr


def print_grid(paths: list[Path], settings: ArtSettings, depth: ColorDepth) -> int:
    """Fit the columns and rows of `settings`, and return the exit status: 1 if a file is unreadable."""
    files = [file for path in paths for file in (list_art_sources(path) if path.is_dir() else [path])]
    if not files:
        raise InputError(paths[0], "contains no images or art files")
    layout = GridLayout.fit_size(settings.columns, settings.rows, len(files))
    visible_count = len(files)
    if settings.rows and visible_count > layout.count_visible_tiles(settings.rows):
        rows = max(settings.rows - 1, 1)  # the last row counts the omitted files
        layout = GridLayout.fit_size(settings.columns, rows, len(files))
        visible_count = layout.count_visible_tiles(rows)
    tile_settings = settings.apply_overrides({"columns": layout.tile_columns, "rows": layout.tile_rows})
    errors: list[InputError] = []
    lines = itertools.chain.from_iterable(
        [""] * bool(index) + _join_tiles([_render_tile(file, tile_settings, depth, errors) for file in row_files])
        for index, row_files in enumerate(itertools.batched(files[:visible_count], layout.tiles_per_row, strict=False))
    )
    footer = [f"and {len(files) - visible_count} more"[: settings.columns]] if visible_count < len(files) else []
    for line in itertools.islice(itertools.chain(lines, footer), settings.rows or None):
        write_art(line + "\n")
    for error in errors:
        write_stderr(f"glyphtron: {escape_controls(error)}\n")
    return 1 if errors else 0


def _render_tile(path: Path, settings: ArtSettings, depth: ColorDepth, errors: list[InputError]) -> list[str]:
    """Return the lines of a thumbnail and its name, each as wide as a tile. Append a failure to `errors`."""
    width = settings.columns
    try:
        canvas = create_thumbnail(path, settings)
    except InputError as error:
        if error.subject != str(path):  # an invalid setting fails for every file
            raise
        errors.append(error)
        lines = [_center_text("(unreadable)", width)]
    else:
        lines = [_center_line(line, canvas.size[0], width) for line in to_ansi(canvas, depth).splitlines()]
    return [*lines, _center_text(escape_controls(path.name), width)]


def _join_tiles(tiles: list[list[str]]) -> list[str]:
    """Align the tiles at their names."""
    blank_line = " " * count_cells(tiles[0][-1])
    lines = itertools.zip_longest(*map(reversed, tiles), fillvalue=blank_line)
    return [(" " * COLUMN_GAP).join(parts).rstrip(" ") for parts in lines][::-1]


def _center_text(text: str, width: int) -> str:
    text = shorten_middle(text, width)
    return _center_line(text, count_cells(text), width)


def _center_line(line: str, cell_count: int, width: int) -> str:
    margin = width - cell_count
    return " " * (margin // 2) + line + " " * (margin - margin // 2)
