"""Synthetic images of single lines, each with an imprecise center path such as the detector returns."""

from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis import surfaces
from glyphtron.core.data.synthesis.media import Medium, choose_capture, choose_medium
from glyphtron.core.data.synthesis.noise import sample_log_uniform
from glyphtron.core.data.synthesis.painting import paint_graphic_text, paint_printed_text, paint_watermark
from glyphtron.core.data.synthesis.printing import print_coverage
from glyphtron.core.data.synthesis.sources import SynthesisSources
from glyphtron.core.data.synthesis.text_mask import TextMask
from glyphtron.core.data.synthesis.text_renderer import TextRenderer
from glyphtron.core.imaging.line_crops import LinePath

MAX_TEXT_LENGTH = 26
EMPTY_PROBABILITY = 0.015
KERNELS = Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.HAMMING, Image.Resampling.LANCZOS


class SyntheticLine(NamedTuple):
    image: Image.Image  # mode L
    path: LinePath
    text: str


class CropGenerator:
    def __init__(self, sources: SynthesisSources) -> None:
        self._renderer, self._photos = TextRenderer(sources), sources.list_photos()

    def generate_line(self, random: Random) -> SyntheticLine:
        if random.random() < EMPTY_PROBABILITY:
            return self._generate_false_positive(random)
        medium = choose_medium(random)
        text = self._renderer.generate_text(medium, random, MAX_TEXT_LENGTH)
        typography = self._renderer.choose_typography(medium, random, text)
        mask = self._renderer.render_text(text, typography, random)
        if medium.printing not in ("cells", "segments"):
            if random.random() < 0.45:
                mask = mask._replace(coverage=_add_adjacent_lines(mask, random))
            if random.random() < (0.12 if _is_lone_letter(mask.text) else 0.015):
                mask = mask._replace(coverage=self._add_drop_cap_context(mask, random))
        mask = mask._replace(coverage=print_coverage(mask.coverage, medium, mask.cap_height, random))
        if medium.printing != "screen":
            scale = sample_log_uniform(*medium.cap_heights, random) / mask.cap_height
            mask = mask._replace(coverage=np.pad(mask.coverage, ((0, random.randrange(4)), (0, 0))))  # subpixel phase
            mask = mask.resize_mask(scale, typography.stretch, random.choice(KERNELS))
        is_graphic = random.random() < medium.graphic_probability
        image = self._paint_graphic(mask, medium, random) if is_graphic else self._paint_paper(mask, random)
        image = choose_capture(medium, is_graphic, random)(image, mask.cap_height, random)
        if random.random() < 0.12:
            image, mask = _crop_tightly(image, mask, random)
        return SyntheticLine(image, _perturb_path(mask.path, random), mask.text)

    def _add_drop_cap_context(self, mask: TextMask, random: Random) -> Array:
        """Add small lines to the right of a lone character, or the edge of a large initial to the left of a line."""
        image, is_initial = Image.fromarray(mask.coverage).copy(), _is_lone_letter(mask.text)
        other = self._renderer.render_capitals(6 if is_initial else 1, random)
        ratio = random.uniform(2.6, 4.5)
        other = other.resize_mask(mask.cap_height / other.cap_height * (1 / ratio if is_initial else ratio))
        gap = min(mask.cap_height, other.cap_height) * random.uniform(0.15, 0.6)
        if is_initial:
            x, baselines = (
                mask.right + gap - other.left,
                [mask.baseline - 1.7 * row * other.cap_height for row in range(3)],
            )
        else:
            x, baselines = (
                mask.left - gap - other.right,
                [mask.baseline + mask.cap_height * random.uniform(0, ratio - 1)],
            )
        for baseline in baselines:
            image.paste(255, (round(x), round(baseline - other.baseline)), Image.fromarray(other.coverage))
        return np.asarray(image)

    def _paint_graphic(self, mask: TextMask, medium: Medium, random: Random) -> Image.Image:
        size, photos = (mask.coverage.shape[1], len(mask.coverage)), () if medium.printing == "screen" else self._photos
        image = surfaces.create_graphic_background("L", size, photos, random)
        paint_graphic_text(image, mask.coverage, (0, 0), mask.cap_height, random)
        return image

    def _paint_paper(self, mask: TextMask, random: Random) -> Image.Image:
        size = mask.coverage.shape[1], len(mask.coverage)
        image = surfaces.create_paper("L", size, random)
        if random.random() < 0.03 and mask.cap_height > 13:
            surfaces.add_halftone(image, (0, 0, *size), mask.cap_height * random.uniform(0.13, 0.3), random)
        elif random.random() < 0.04:
            surfaces.add_show_through(image, mask.coverage, random)
        elif random.random() < 0.02:
            paint_watermark(image, self._renderer.render_capitals(5, random), mask.cap_height, random)
        paint_printed_text(image, mask.coverage, random)
        if random.random() < 0.05:
            surfaces.draw_stamp(image, mask.cap_height, random)
        return image

    def _generate_false_positive(self, random: Random) -> SyntheticLine:
        """Something that the detector may mistake for text. Its label is the empty string."""
        cap_height = sample_log_uniform(7, 28, random)
        size = round(cap_height * random.uniform(3, 14)), round(3 * cap_height)
        if self._photos and random.random() < 0.5:
            image = surfaces.crop_photo("L", size, self._photos, random)
        else:
            image = surfaces.create_paper("L", size, random)
            box = 0, round(cap_height * random.random()), size[0], round(cap_height * random.uniform(2, 3))
            surfaces.draw_graphic(image, box, surfaces.choose_color("L", random, (0, 120)), random)
        points = np.array([[cap_height, size[1] / 2], [size[0] - cap_height, size[1] / 2]])
        image = random.choice(choose_medium(random).captures)(image, cap_height, random)
        return SyntheticLine(image, LinePath(points, cap_height), "")


def _is_lone_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


def _add_adjacent_lines(mask: TextMask, random: Random) -> Array:
    """Add shifted copies of the line above and below, whose ascenders and descenders reach into the crop."""
    pitch, coverage = round(mask.cap_height * random.uniform(1.32, 1.9)), mask.coverage.copy()
    if pitch < len(coverage):
        above, below = (np.roll(mask.coverage, random.randrange(coverage.shape[1]), axis=1) for _ in range(2))
        if random.random() < 0.8:
            np.maximum(coverage[:-pitch], above[pitch:], out=coverage[:-pitch])
        if random.random() < 0.8:
            np.maximum(coverage[pitch:], below[:-pitch], out=coverage[pitch:])
    return coverage


def _crop_tightly(image: Image.Image, mask: TextMask, random: Random) -> tuple[Image.Image, TextMask]:
    """Cut the image close to the text, as in a file that contains one line."""
    top = max(round(mask.baseline - mask.cap_height * random.uniform(1.25, 1.45)), 0)
    left, right = max(round(mask.left) - random.randint(0, 3), 0), round(mask.right) + random.randint(0, 3)
    bottom = round(mask.baseline + mask.cap_height * random.uniform(0.28, 0.45))
    cropped = image.crop((left, top, max(min(right, image.width), left + 1), min(bottom, image.height)))
    return cropped, mask._replace(left=mask.left - left, right=mask.right - left, baseline=mask.baseline - top)


def _perturb_path(path: LinePath, random: Random) -> LinePath:
    """Add the detector's errors in height, position, slope and curvature."""
    (left, middle), (right, _) = path.points.tolist()
    magnitude = 2 if random.random() < 0.2 else 1
    deviation = 0.04 * magnitude * path.cap_height
    x = np.linspace(
        left + path.cap_height * random.uniform(-0.4, 0.2), right + path.cap_height * random.uniform(-0.2, 0.4), 3
    )
    y = np.full(3, middle + random.gauss(0, deviation))
    if random.random() < 0.45:
        y += np.array([random.gauss(0, deviation) for _ in y]) * min(path.length / path.cap_height / 4, 1)
    return LinePath(np.column_stack([x, y]), path.cap_height * random.lognormvariate(0, 0.055 * magnitude))
