"""Paragraphs, tables and labels on a synthetic page."""

import math
from random import Random

import numpy as np
from PIL import Image

from glyphtron.core.data.synthesis.canvas import Box, Canvas
from glyphtron.core.data.synthesis.noise import sample_log_uniform
from glyphtron.core.data.synthesis.text_mask import LINE_GAP, TextMask
from glyphtron.core.data.synthesis.text_renderer import TextRenderer, Typography
from glyphtron.core.data.synthesis.warping import bend_mask, rotate_mask

DISTINCT_LINE_COUNT = 4  # per paragraph or column; later lines mostly repeat earlier ones, which saves rendering


class TextBlock:
    """Draws the lines of one region, which share a font, a size and colors."""

    def __init__(
        self,
        canvas: Canvas,
        renderer: TextRenderer,
        typography: Typography,
        cap_height: float,
        is_graphic: bool,
        random: Random,
    ) -> None:
        self._canvas, self._renderer, self._typography, self._random = canvas, renderer, typography, random
        self._cap_height = cap_height
        self._color_seed = random.getrandbits(32) if is_graphic else None
        self._extra_pitch = 1.0 if typography.medium.printing == "cells" else 0.0  # in cap heights

    def draw_paragraph(self, box: Box) -> None:
        random, (left, top, right, bottom), cap_height = self._random, box, self._cap_height
        pitch = cap_height * (random.triangular(1.3, 2.8, 1.6) + self._extra_pitch)
        alignment, is_ragged = random.choice((0, 0, 0, 0.5, 1)), random.random() < 0.5
        baselines = np.arange(top + 1.2 * cap_height, bottom - 0.2 * cap_height, pitch).tolist()
        if len(baselines) > 3 and right - left > 8 * pitch and random.random() < 0.06 and not self._extra_pitch:
            line_count = random.randint(2, 3)
            indent = self._draw_drop_cap(left, baselines[0] - cap_height, baselines[line_count - 1])
            for baseline in baselines[:line_count]:
                self._paste_line(self._render_mask(right - indent, fills_width=True), indent, right, baseline, 0)
            baselines = baselines[line_count:]
        masks: list[TextMask | None] = []
        for baseline in filter(self._is_visible, baselines):
            fraction = random.uniform(0.15, 1) if is_ragged or random.random() < 0.15 else 1
            if random.random() < 0.94:
                mask = self._reuse_mask(masks, (right - left) * fraction, fills_width=True)
                self._paste_line(mask, left, right, baseline, alignment)

    def draw_table(self, box: Box) -> None:
        random, (left, top, right, bottom), cap_height = self._random, box, self._cap_height
        has_row_rules, has_column_rules = random.choice(((False, False), (False, False), (True, False), (True, True)))
        pitch = cap_height * (random.uniform(1.75 if has_row_rules else 1.4, 3.2) + self._extra_pitch)
        padding = cap_height * (random.uniform(0.3, 0.9) if has_column_rules else LINE_GAP / 2)
        rows, x = np.arange(top, bottom - pitch, pitch).tolist(), float(left)
        while rows and right - x > 2.5 * cap_height:
            width = min(cap_height * sample_log_uniform(3, 22, random), right - x)
            alignment, density = random.choice((0, 0.5, 1)), random.uniform(0.5, 1.3)
            has_values = random.random() < 0.4
            masks: list[TextMask | None] = []
            for baseline in filter(self._is_visible, [y + (pitch + cap_height) / 2 for y in rows]):
                if random.random() < density:
                    mask = self._reuse_mask(masks, width - 2 * padding, is_value=has_values)
                    self._paste_line(mask, x + padding, x + width - padding, baseline, alignment)
            if has_column_rules:
                self._canvas.draw_rule((x, top), (x, rows[-1] + pitch))
            x += width
        for y in rows if has_row_rules else ():
            self._canvas.draw_rule((left, y), (right, y))

    def draw_label(self, box: Box) -> None:
        """Draw one line, which may be vertical, at any angle, or on an arc."""
        random, (left, top, right, bottom) = self._random, box
        angle = random.choice((0, 0, 0, 0, 90, -90, random.gauss(0, 20), random.uniform(-180, 180)))
        cosine, sine = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
        thickness = 1.5 * self._cap_height
        length = min(
            (right - left - thickness * sine) / (cosine + 1e-6), (bottom - top - thickness * cosine) / (sine + 1e-6)
        )
        if not (mask := self._render_mask(length * random.uniform(0.5, 1))):
            return
        coverage, paths = mask.coverage, mask.split_path()
        if random.random() < 0.2 and bottom - top > 5 * self._cap_height and not angle and len(paths) == 1:
            coverage, paths[0] = bend_mask(coverage, paths[0], random.choice((-1, 1)) * random.uniform(0.3, 1.5))
        coverage, paths = rotate_mask(coverage, paths, angle)
        center = np.concatenate([path.points for path in paths]).mean(axis=0)
        position = round((left + right) / 2 - center[0]), round((top + bottom) / 2 - center[1])
        self._canvas.paste_text(coverage, paths, position, self._color_seed)

    def _draw_drop_cap(self, left: float, top: float, baseline: float) -> float:
        """Draw a large initial as a line of its own, and return the left edge of the lines beside it."""
        mask = self._renderer.render_capitals(1, self._random)
        mask = mask.resize_mask((baseline - top) / mask.cap_height)
        self._paste_line(mask, left, left, baseline, 0)
        return left + mask.right - mask.left + self._cap_height * self._random.uniform(0.1, 0.6)

    def _is_visible(self, baseline: float) -> bool:
        return -0.4 * self._cap_height < baseline < self._canvas.image.height + 1.2 * self._cap_height

    def _paste_line(self, mask: TextMask | None, left: float, right: float, baseline: float, alignment: float) -> None:
        if mask:
            x = left + alignment * (right - left - (mask.right - mask.left)) - mask.left
            position = round(x), round(baseline - mask.baseline)
            self._canvas.paste_text(mask.coverage, mask.split_path(), position, self._color_seed)

    def _reuse_mask(
        self, masks: list[TextMask | None], width: float, fills_width: bool = False, is_value: bool = False
    ) -> TextMask | None:
        """Return one of `masks`, or render a new one and append it."""
        if self._random.random() * len(masks) > DISTINCT_LINE_COUNT / 2:
            return self._random.choice(masks)
        masks.append(self._render_mask(width, fills_width, is_value))
        return masks[-1]

    def _render_mask(self, width: float, fills_width: bool = False, is_value: bool = False) -> TextMask | None:
        """Return a line that is at most `width` pixels long, or None if none was found."""
        random, typography = self._random, self._typography
        advance = (0.95 if typography.face.monospaced else 0.75) + 1.4 * typography.style.tracking + self._extra_pitch
        if (length := int(width / (self._cap_height * typography.stretch * advance))) < 1:
            return None
        text = self._renderer.generate_value(random) if is_value else ""
        while len(text) < (length if fills_width else 1):
            text += self._renderer.generate_text(typography.medium, random, length) + " "
        for _ in range(2):
            mask = self._renderer.render_text(text[:length], typography, random)
            scale = self._cap_height / mask.cap_height
            excess = (mask.right - mask.left) * scale * typography.stretch / width
            if excess < 1.2:
                return mask.resize_mask(scale, typography.stretch / max(excess, 1), Image.Resampling.HAMMING)
            length = max(int(length / excess), 1)
        return None
