"""The cursor in a recognized page."""

from typing import NamedTuple

from glyphtron.core.read.document import Character, Line, Page, Point, Word


class CharacterLocation(NamedTuple):
    word: Word
    index_in_word: int


class Selection:
    """One line of `page`, and one character of that line. `character_index` does not count spaces."""

    def __init__(self, page: Page | None = None, line_index: int = 0, character_index: int = 0) -> None:
        """An out-of-range `line_index` or `character_index` is clamped."""
        self.page = page
        self.lines = page.lines if page else ()
        self.line_index = max(min(line_index, len(self.lines) - 1), 0)
        words = self.line.words if self.line else ()
        self._locations = [CharacterLocation(word, index) for word in words for index in range(len(word.characters))]
        self.character_count = len(self._locations)
        self.character_index = max(min(character_index, self.character_count - 1), 0)

    @property
    def is_single_glyph(self) -> bool:
        """Whether the whole image was classified as one character."""
        return bool(self.page and self.page.guesses)

    @property
    def line(self) -> Line | None:
        return self.lines[self.line_index] if self.lines else None

    @property
    def character(self) -> Character | None:
        if not self._locations:
            return None
        word, index = self._locations[self.character_index]
        return word.characters[index]

    def estimate_center(self) -> Point | None:
        """Return the approximate center of the character in source pixels."""
        if not self._locations:
            return None
        word, index = self._locations[self.character_index]
        (start_x, start_y), (end_x, end_y), _, (bottom_x, bottom_y) = word.polygon
        fraction = (index + 0.5) / len(word.characters)
        return (
            (start_x + bottom_x) / 2 + fraction * (end_x - start_x),
            (start_y + bottom_y) / 2 + fraction * (end_y - start_y),
        )
