"""The result tree: Document, Page, Block or Table, Line, Word, Character.

All coordinates are in source image pixels, regardless of the rotation applied for recognition.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from PIL.Image import Image

from glyphtron.core.arrays import Array

type Point = tuple[float, float]  # x, y
type Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive
type Polygon = tuple[Point, Point, Point, Point]  # top-left, top-right, bottom-right, bottom-left of the upright text
type Predictions = tuple[tuple[str, float], ...]  # (label, probability), most probable first; "" is no character
type TableCell = tuple[Line, ...]

LOW_CONFIDENCE = 0.8
MAX_GUESSES = 10
MAX_ALTERNATIVES = 4
UNRECOGNIZED = "\ufffd"


class Character(NamedTuple):
    """One recognized character. `polygon` and `model_input` are None if it was recognized within a line image."""

    text: str
    confidence: float
    alternatives: Predictions = ()
    polygon: Polygon | None = None
    model_input: Array | None = None  # (height, width) uint8 with bright ink


class Word(NamedTuple):
    characters: tuple[Character, ...]
    polygon: Polygon

    @property
    def text(self) -> str:
        return "".join([character.text for character in self.characters])

    @property
    def confidence(self) -> float:
        return min(character.confidence for character in self.characters)

    @property
    def box(self) -> Box:
        return compute_bounding_box(self.polygon)


class Line(NamedTuple):
    words: tuple[Word, ...]
    polygon: Polygon
    baseline: tuple[Point, Point]  # start and end, in reading direction
    model_input: Array  # (height, width) uint8 with bright ink

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @property
    def confidence(self) -> float:
        return compute_mean_confidence(self.words)

    @property
    def box(self) -> Box:
        return merge_boxes(word.box for word in self.words)


class Block(NamedTuple):
    """A paragraph."""

    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])

    @property
    def box(self) -> Box:
        return merge_boxes(line.box for line in self.lines)


class Table(NamedTuple):
    rows: tuple[tuple[TableCell, ...], ...]

    @property
    def lines(self) -> tuple[Line, ...]:
        """The lines of all cells, in row-major order."""
        return tuple(line for row in self.rows for cell in row for line in cell)

    @property
    def text(self) -> str:
        return Block(self.lines).text

    @property
    def box(self) -> Box:
        return Block(self.lines).box


class Page(NamedTuple):
    """One recognized page. `guesses` and `glyph` are set only if the image was read as a single character."""

    blocks: tuple[Block | Table, ...]  # in reading order
    size: tuple[int, int]  # width, height
    angle: float = 0.0  # the counterclockwise rotation, in degrees, that makes the text upright
    resolution: tuple[float, float] | None = None  # horizontal and vertical dots per inch
    guesses: Predictions = ()
    glyph: Character | None = None  # if it was rejected, its text is UNRECOGNIZED and `blocks` is empty

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def text(self) -> str:
        """The text of the blocks, separated by empty lines."""
        return "\n\n".join([block.text for block in self.blocks])

    @property
    def confidence(self) -> float:
        return compute_mean_confidence(word for line in self.lines for word in line.words)


class Document(NamedTuple):
    pages: tuple[Page, ...]


def merge_boxes[T: (int, float)](boxes: Iterable[tuple[T, T, T, T]]) -> tuple[T, T, T, T]:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def compute_bounding_box(polygon: Polygon) -> Box:
    xs, ys = zip(*polygon, strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))


def create_polygon(box: Box) -> Polygon:
    """Return the corners of `box`, for text that is upright in the source image."""
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def create_upright_line(words: tuple[Word, ...], model_input: Array, baseline_y: float | None = None) -> Line:
    """Return a line of horizontal words. `baseline_y` defaults to the bottom of their bounding box."""
    left, _, right, bottom = box = merge_boxes(word.box for word in words)
    y = bottom if baseline_y is None else baseline_y
    return Line(words, create_polygon(box), ((left, y), (right, y)), model_input)


def create_glyph_page(glyph: Character, guesses: Predictions, size: tuple[int, int]) -> Page:
    """Return the page of an image that contains the single character `glyph`."""
    assert glyph.polygon is not None
    assert glyph.model_input is not None
    line = create_upright_line((Word((glyph,), glyph.polygon),), glyph.model_input)
    return Page(() if glyph.text == UNRECOGNIZED else (Block((line,)),), size, guesses=guesses, glyph=glyph)


def get_resolution(image: Image) -> tuple[float, float] | None:
    """Return the resolution in the image's metadata. Files without one often store 0 or 1 dpi."""
    x_dpi, y_dpi = map(float, image.info.get("dpi", (0, 0)))
    return (x_dpi, y_dpi) if 1 < x_dpi < math.inf and 1 < y_dpi < math.inf else None


def compute_mean_confidence(words: Iterable[Word]) -> float:
    confidences = [character.confidence for word in words for character in word.characters]
    return sum(confidences) / max(len(confidences), 1)
