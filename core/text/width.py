"""The width of text in terminal cells."""

import unicodedata

ZERO_WIDTH_CATEGORIES = ("Mn", "Me", "Cf")


def get_cell_width(character: str) -> int:
    if unicodedata.category(character) in ZERO_WIDTH_CATEGORIES:
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def count_cells(text: str) -> int:
    return sum(map(get_cell_width, text))


def shorten_middle(text: str, width: int) -> str:
    """Fit `text` into `width` cells. File names differ at either end, so the ellipsis replaces the middle."""
    if count_cells(text) <= width:
        return text
    suffix = _take_cells(text[::-1], width // 2)[::-1]
    return f"{_take_cells(text, width - 1 - count_cells(suffix))}…{suffix}"


def _take_cells(text: str, width: int) -> str:
    for index, character in enumerate(text):
        width -= get_cell_width(character)
        if width < 0:
            return text[:index]
    return text
