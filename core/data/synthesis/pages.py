"""Synthetic images with many lines of text and their center paths, for training the detector."""

from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from glyphtron.core.data.synthesis import surfaces
from glyphtron.core.data.synthesis.canvas import Box, Canvas
from glyphtron.core.data.synthesis.media import MEDIA, Medium, choose_capture, choose_medium
from glyphtron.core.data.synthesis.noise import sample_log_uniform
from glyphtron.core.data.synthesis.painting import paint_printed_text, paint_watermark
from glyphtron.core.data.synthesis.printing import print_coverage
from glyphtron.core.data.synthesis.sources import SynthesisSources
from glyphtron.core.data.synthesis.text_blocks import TextBlock
from glyphtron.core.data.synthesis.text_renderer import TextRenderer
from glyphtron.core.data.synthesis.warping import warp_page
from glyphtron.core.imaging.line_crops import LinePath

MIN_CAP_HEIGHT, MAX_CAP_HEIGHT = 4.0, 56.0
WARP_MARGIN = 0.1  # of the side; the layout is this much larger on each side, so that a warp shows few corners
SPLIT_PROBABILITIES = (0.85, 0.65, 0.4, 0.2, 0)  # of a region, by its depth


class SyntheticPage(NamedTuple):
    image: Image.Image  # mode RGB
    paths: list[LinePath]


class PageGenerator:
    def __init__(self, sources: SynthesisSources) -> None:
        self._renderer, self._photos = TextRenderer(sources), sources.list_photos()

    def generate_page(self, side: int, random: Random) -> SyntheticPage:
        medium = MEDIA["sign"] if random.random() < 0.2 else choose_medium(random)
        is_warped = random.random() < (0.15 if medium.printing == "screen" else 0.55)
        canvas = self._create_canvas(round(side * (1 + 2 * WARP_MARGIN)) if is_warped else side, medium, random)
        if self._photos and random.random() < 0.06:
            canvas.image = surfaces.crop_photo(canvas.image.mode, canvas.image.size, self._photos, random)
        else:
            _PageLayout(canvas, self._renderer, self._photos, medium, random).fill_page()
        image, paths = canvas.image, canvas.paths
        if is_warped:
            backdrop = surfaces.create_graphic_background(image.mode, (side, side), self._photos, random)
            image, paths = warp_page(image, paths, backdrop, random)
        smallest = min((path.cap_height for path in paths), default=12)
        capture = choose_capture(medium, canvas.has_graphic_text or smallest < 7, random)
        return SyntheticPage(capture(image, smallest, random).convert("RGB"), paths)

    def _create_canvas(self, side: int, medium: Medium, random: Random) -> Canvas:
        is_graphic = random.random() < medium.graphic_probability
        largest = MAX_CAP_HEIGHT if is_graphic or random.random() < 0.2 else 18
        mode = "L" if random.random() < (0.12 if is_graphic else 0.55) else "RGB"
        if is_graphic:
            background = surfaces.create_graphic_background(mode, (side, side), self._photos, random)
        else:
            background = surfaces.create_paper(mode, (side, side), random)
        return Canvas(background, is_graphic, sample_log_uniform(MIN_CAP_HEIGHT + 0.5, largest, random))


class _PageLayout:
    """Divides a canvas into regions, and fills each with a paragraph, a table, a label or a graphic."""

    def __init__(
        self, canvas: Canvas, renderer: TextRenderer, photos: list[Path], medium: Medium, random: Random
    ) -> None:
        self._canvas, self._renderer, self._photos = canvas, renderer, photos
        self._medium, self._random = medium, random

    def fill_page(self) -> None:
        canvas, random, side = self._canvas, self._random, self._canvas.image.width
        left, top, right, bottom = (round(random.uniform(-0.2, 0.15) * side) for _ in range(4))
        self._fill_region((left, top, side - right, side - bottom), depth=0)
        if canvas.is_graphic:
            return
        coverage = np.asarray(canvas.ink)
        if min((path.cap_height for path in canvas.paths), default=0) > 8:
            coverage = print_coverage(coverage, self._medium, canvas.cap_height, random)
        if random.random() < 0.06 and len(canvas.paths) > 4:
            paint_watermark(canvas.image, self._renderer.render_capitals(5, random), canvas.cap_height, random)
        elif random.random() < 0.05:
            surfaces.add_show_through(canvas.image, coverage, random)
        paint_printed_text(canvas.image, coverage, random)
        if random.random() < 0.15:
            surfaces.draw_stamp(canvas.image, canvas.cap_height, random)

    def _fill_region(self, box: Box, depth: int) -> None:
        canvas, random, (left, top, right, bottom) = self._canvas, self._random, box
        if min(right - left, bottom - top) < 2 * MIN_CAP_HEIGHT:
            return
        if max(right - left, bottom - top) > 7 * canvas.cap_height and random.random() < SPLIT_PROBABILITIES[depth]:
            for part in self._split_region(box):
                self._fill_region(part, depth + 1)
            return
        cap_height = canvas.cap_height * random.choice((1, 1, random.lognormvariate(0.1, 0.45)))
        cap_height = min(max(min(cap_height, (bottom - top) / 1.4), MIN_CAP_HEIGHT), MAX_CAP_HEIGHT)
        medium = self._medium
        if medium.printing in ("cells", "segments", "dots") and (cap_height < 7 or random.random() < 0.3):
            medium = MEDIA["laser"]
        has_panel = self._draw_backdrop(box, cap_height)
        typography = self._renderer.choose_typography(medium, random)
        block = TextBlock(canvas, self._renderer, typography, cap_height, canvas.is_graphic or has_panel, random)
        weights = (3, 1, 4, 2.5, 1) if canvas.is_graphic else (6, 4, 1.5, 1.2, 0.5)
        match random.choices(("paragraph", "table", "label", "graphic", "blank"), weights)[0]:
            case "paragraph":
                block.draw_paragraph(box)
            case "table":
                block.draw_table(box)
            case "label":
                block.draw_label(box)
            case "graphic":
                self._draw_graphic(box, cap_height)

    def _split_region(self, box: Box) -> tuple[Box, Box]:
        canvas, random, (left, top, right, bottom) = self._canvas, self._random, box
        fraction = random.uniform(0.25, 0.75)
        if random.random() < 0.6 * (right - left) / (right - left + bottom - top):
            x, gap = round(left + fraction * (right - left)), round(canvas.cap_height * random.uniform(0.8, 2))
            if random.random() < 0.2:
                canvas.draw_rule((x, top), (x, bottom))
            return (left, top, x - gap, bottom), (x + gap, top, right, bottom)
        y, gap = round(top + fraction * (bottom - top)), round(canvas.cap_height * random.uniform(0.1, 0.9))
        if random.random() < 0.3:
            canvas.draw_rule((left, y), (right, y), random.choice((0, 0, 0.3, 0.7)))
        return (left, top, right, y - gap), (left, y + gap, right, bottom)

    def _draw_backdrop(self, box: Box, cap_height: float) -> bool:
        """Sometimes draw a colored panel, a halftone or a frame. Return whether there is a panel."""
        image, random, (left, top, right, bottom) = self._canvas.image, self._random, box
        has_panel = random.random() < (0.35 if self._canvas.is_graphic else 0.08)
        if has_panel:
            image.paste(surfaces.create_graphic_background(image.mode, (right - left, bottom - top), (), random), box)
        elif random.random() < 0.06 and cap_height > 9:
            surfaces.add_halftone(image, box, max(cap_height * random.uniform(0.12, 0.3), 2.2), random)
        if random.random() < 0.12:
            ImageDraw.Draw(image).rounded_rectangle(box, random.choice((0, 0, 6)), None, "gray", random.randint(1, 3))
        return has_panel

    def _draw_graphic(self, box: Box, cap_height: float) -> None:
        image, random, (left, top, right, bottom) = self._canvas.image, self._random, box
        if self._photos and random.random() < 0.35:
            image.paste(surfaces.crop_photo(image.mode, (right - left, bottom - top), self._photos, random), box)
            return
        bottom = min(bottom, top + round(cap_height * sample_log_uniform(1, 12, random)) + 2)
        color = surfaces.choose_color(image.mode, random, (0, 160))
        surfaces.draw_graphic(image, (left, top, right, bottom), color, random)
