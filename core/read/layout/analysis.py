"""The layout stage: from recognized regions to lines and paragraphs in reading order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.imaging.geometry import estimate_glyph_height
from glyphtron.core.read.document import Block, Character, Line, Word, merge_boxes
from glyphtron.core.read.layout.blocks import split_paragraphs
from glyphtron.core.read.layout.reading_order import order_blocks
from glyphtron.core.read.layout.rows import DROP_CAP_RATIO, group_rows
from glyphtron.core.read.regions import PageTransform, RecognizedRegion

type UprightBox = tuple[float, float, float, float]  # left, top, right, bottom on the upright page

SUBPIXELS = 2**20  # coordinates are rounded to 1 / SUBPIXELS of a pixel to remove the transform's rounding error


class UprightWord(NamedTuple):
    characters: tuple[Character, ...]
    box: UprightBox


def analyze_layout(
    recognized: Sequence[RecognizedRegion], transform: PageTransform, join_words: bool = False
) -> tuple[Block, ...]:
    """Return the paragraphs in reading order. With `join_words`, each line is a single word."""
    if not recognized:
        return ()
    words = [_map_words_to_upright(region.words, transform) for region in recognized]
    word_boxes = [_list_trimmed_boxes(region_words) for region_words in words]
    region_boxes = np.array([merge_boxes(boxes) for boxes in word_boxes])
    glyph_heights = [result.region.glyph_heights for result in recognized]
    rows = group_rows(region_boxes, np.concatenate(word_boxes), estimate_glyph_height(np.concatenate(glyph_heights)))
    # The longest region of a row determines its vertical extent and its baseline.
    longest = [max(row, key=lambda index: len(glyph_heights[index])) for row in rows]
    row_boxes = region_boxes[longest]
    row_boxes[:, 0] = [region_boxes[row, 0].min() for row in rows]
    row_boxes[:, 2] = [region_boxes[row, 2].max() for row in rows]
    baselines = transform.map_to_upright(np.array([recognized[index].region.baseline for index in longest]))

    lines = []
    for row, baseline_y in zip(rows, baselines[:, :, 1].mean(axis=1).tolist(), strict=True):
        row_words = [word for index in row for word in words[index]]
        row_words = [_merge_words(row_words)] if join_words else _merge_drop_cap(row_words)
        model_input = np.hstack([recognized[index].model_input for index in row])
        lines.append(_create_line(row_words, baseline_y, model_input, transform))
    return tuple(
        Block(tuple(lines[index] for index in paragraph))
        for block in order_blocks(row_boxes)
        for paragraph in split_paragraphs(block, row_boxes[block])
    )


def _map_words_to_upright(words: Sequence[Word], transform: PageTransform) -> list[UprightWord]:
    corners = transform.map_to_upright(np.array([word.polygon for word in words]))
    boxes = np.rint(np.hstack([corners.min(axis=1), corners.max(axis=1)]) * SUBPIXELS) / SUBPIXELS
    return [UprightWord(word.characters, tuple(box)) for word, box in zip(words, boxes.tolist(), strict=True)]


def _list_trimmed_boxes(words: list[UprightWord]) -> list[UprightBox]:
    """Return the word boxes without leading and trailing single symbols, which may be noise in a gutter."""
    indices = [
        index for index, word in enumerate(words) if len(word.characters) > 1 or word.characters[0].text.isalnum()
    ]
    return [word.box for word in (words[indices[0] : indices[-1] + 1] if indices else words)]


def _merge_drop_cap(words: list[UprightWord]) -> list[UprightWord]:
    heights = [word.box[3] - word.box[1] for word in words[:2]]
    if len(words[0].characters) == 1 and heights[0] > DROP_CAP_RATIO * heights[-1]:
        return [_merge_words(words[:2]), *words[2:]]
    return words


def _merge_words(words: list[UprightWord]) -> UprightWord:
    characters = tuple(character for word in words for character in word.characters)
    return UprightWord(characters, merge_boxes(word.box for word in words))


def _create_line(words: list[UprightWord], baseline_y: float, model_input: Array, transform: PageTransform) -> Line:
    left, _, right, _ = line_box = merge_boxes(word.box for word in words)
    boxes = np.array([*(word.box for word in words), line_box, (left, baseline_y, right, baseline_y)])
    corners = transform.map_to_source(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]).clip(0, transform.source_size)
    *word_polygons, line_polygon, baseline_polygon = [
        (tuple(top_left), tuple(top_right), tuple(bottom_right), tuple(bottom_left))
        for top_left, top_right, bottom_right, bottom_left in corners.tolist()
    ]
    line_words = tuple(Word(word.characters, polygon) for word, polygon in zip(words, word_polygons, strict=True))
    return Line(line_words, line_polygon, baseline_polygon[:2], model_input)
