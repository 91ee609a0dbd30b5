"""Export as UTF-8 plain text."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glyphtron.core.read.document import LOW_CONFIDENCE, Line, Page, Word
from glyphtron.core.read.exporters.settings import ExportSettings, PageStream
from glyphtron.core.text.escaping import escape_controls, escape_lines

# The following three constants are in character columns.
SIDE_BEARINGS = 0.2  # the side bearing width that a word's bounding box excludes
MAX_ADVANCE_ERROR = 0.6
MIN_WIDE_GAP = 1.95


def export_text(pages: PageStream, settings: ExportSettings) -> Iterator[bytes]:
    """Separate the pages of one file with a form feed, and files with an empty line."""
    for output_index, (source, page) in enumerate(pages):
        if source.page_index:
            prefix = "\f"
        else:
            prefix = "\n" if output_index else ""
            if settings.file_headers:
                prefix += f"==> {escape_controls(source.path)} <==\n"
        text = escape_lines(format_text(page, settings.keep_spacing, settings.mark_doubts))
        yield (f"{prefix}{text}\n" if text else prefix).encode()


def format_text(page: Page, keep_spacing: bool = False, mark_doubts: bool = False) -> str:
    """Return the blocks of `page`, separated by an empty line. The flags are those of `ExportSettings`."""
    grid = _ColumnGrid(page) if keep_spacing and page.lines else None

    def format_line(line: Line) -> str:
        words = [_mark_low_confidence(word) if mark_doubts else word.text for word in line.words]
        if grid is None:
            return " ".join(words)
        return "".join(" " * gap + word for gap, word in zip(grid.compute_gaps(line), words, strict=True))

    return "\n\n".join("\n".join(map(format_line, block.lines)) for block in page.blocks)


def _mark_low_confidence(word: Word) -> str:
    return "".join(
        f"⟨{character.text}⟩" if character.confidence < LOW_CONFIDENCE else character.text
        for character in word.characters
    )


class _WordSpan(NamedTuple):
    start: int  # the offset in pixels along the reading direction
    end: int
    character_count: int


class _ColumnGrid:
    """The character columns that a page would have if its font were monospaced."""

    def __init__(self, page: Page) -> None:
        self._quarter_turns = round(page.angle / 90) % 4
        lines = [[self._get_span(word) for word in line.words] for line in page.lines]
        self._pitch = _estimate_pitch(lines)
        self._margin = min(span.start for line in lines for span in line)

    def compute_gaps(self, line: Line) -> list[int]:
        """Return the number of spaces before each word."""
        gaps = []
        column = 0
        previous_end = None
        for span in map(self._get_span, line.words):
            gap = round((span.start - self._margin) / self._pitch) - column
            if previous_end is not None:
                gap = max(gap, 2) if span.start - previous_end > MIN_WIDE_GAP * self._pitch else 1
            gaps.append(gap)
            column += gap + span.character_count
            previous_end = span.end
        return gaps

    def _get_span(self, word: Word) -> _WordSpan:
        left, top, right, bottom = word.box
        start, end = (top, bottom) if self._quarter_turns % 2 else (left, right)
        if self._quarter_turns >= 2:
            start, end = -end, -start
        return _WordSpan(start, end, len(word.characters))


def _estimate_pitch(lines: list[list[_WordSpan]]) -> float:
    """Return the column width in pixels."""
    spans = [span for line in lines for span in line]
    widths = [(span.end - span.start) / (span.character_count - SIDE_BEARINGS) for span in spans]
    median_width = max(float(np.median(np.repeat(widths, [span.character_count for span in spans]))), 1)
    # The advance between words separated by one space is an integer number of columns, which refines the pitch.
    total_advance = total_columns = 0
    for line in lines:
        for span, next_span in itertools.pairwise(line):
            advance, column_count = next_span.start - span.start, span.character_count + 1
            if abs(advance / median_width - column_count) < MAX_ADVANCE_ERROR:
                total_advance += advance
                total_columns += column_count
    return total_advance / total_columns if total_columns else median_width
