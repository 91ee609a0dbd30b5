"""Synthetic text line images with their transcriptions."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from random import Random

from PIL.Image import Resampling

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis import degradation
from glyphtron.core.data.synthesis.text import TextGenerator
from glyphtron.core.data.synthesis.typesetting import Style, scale_image, typeset_line
from glyphtron.core.text.fonts import FontFace

SCREEN_FONT_SIZES = (9, 10, 10, 11, 11, 11, 12, 12, 12, 13, 13, 14, 14, 16, 20)
SOURCE_CODE_PATTERN = re.compile(r"\w[(\[_=]|\w\.[a-z]|//|\$ |--\w|/\w+/|<\w")
STYLE_WEIGHTS = frozendict(italic=0.3, oblique=0.2, bold=0.35, black=0.1, light=0.3, thin=0.05)
MAX_MONOSPACED_LENGTH = 24

type FontFamily = Sequence[FontFace]


class LineGenerator:
    def __init__(self, families: Sequence[tuple[FontFamily, float]], text_generator: TextGenerator) -> None:
        """`families` pairs each family with its sampling weight, which is split among its faces by STYLE_WEIGHTS."""
        self._text_generator = text_generator
        self._faces = [(face, family) for family, _ in families for face in family]
        self._monospaced_faces = [face for face, _ in self._faces if face.monospaced]
        face_weights = []
        for family, family_weight in families:
            style_weights = [_get_style_weight(face) for face in family]
            face_weights += [family_weight * weight / sum(style_weights) for weight in style_weights]
        self._cumulative_weights = list(accumulate(face_weights))

    def generate_line(self, random: Random) -> tuple[Array, str]:
        """Return an image, (rows, columns) uint8 with light text on dark, and its transcription."""
        if random.random() < 0.012:
            return degradation.generate_non_text_image(random), ""
        text, face, family = self._sample_text_and_face(random)
        if face.bitmap_sizes:
            image = typeset_line(text, face, Style(random.choice(face.bitmap_sizes)), random, {})
            return _simulate_screenshot(image, random), text
        word_faces = self._sample_word_faces(text, face, family, random)
        selector = random.random()
        if selector < 0.27:  # a screenshot of hinted text
            image = typeset_line(text, face, _sample_screen_style(random), random, word_faces)
            return _simulate_screenshot(image, random), text
        image = typeset_line(text, face, _sample_print_style(text, face, random), random, word_faces)
        if selector < 0.44:  # a screenshot of a downscaled document
            scale = random.choice((*SCREEN_FONT_SIZES, 24, 32, 32, 40)) * random.uniform(1, 1.1) / face.size
            resampling = random.choice((Resampling.BOX, Resampling.HAMMING, Resampling.LANCZOS))
            image = scale_image(image[random.randrange(4) :], scale, resampling, random.lognormvariate(0, 0.05))
            return _simulate_screenshot(image, random), text
        is_typewritten = face.monospaced and "bold" not in face.style and random.random() < 0.55
        image = degradation.add_clutter(image, random)
        return degradation.simulate_scan(image, face.size, random, is_typewritten), text

    draw = generate_line

    def _sample_text_and_face(self, random: Random) -> tuple[str, FontFace, FontFamily]:
        """Use rejection sampling to find a face that has all the glyphs of the text."""
        while True:
            text = self._text_generator.generate_text(random)
            needs_monospace = SOURCE_CODE_PATTERN.search(text) and random.random() < 0.4
            candidate_count = 12 if needs_monospace else 3
            for face, family in random.choices(self._faces, cum_weights=self._cumulative_weights, k=candidate_count):
                face_text = _uppercase_missing_glyphs(text, face)
                if face.has_glyphs(face_text) and (face.monospaced or not needs_monospace):
                    return face_text[:MAX_MONOSPACED_LENGTH].strip() if face.monospaced else face_text, face, family

    def _sample_word_faces(self, text: str, face: FontFace, family: FontFamily, random: Random) -> dict[str, FontFace]:
        """Randomly assign a second face to some words: a monospaced one to code, or another of `family` to any."""
        words = text.split(" ")
        inline_code_probability = 0.4 if SOURCE_CODE_PATTERN.search(text) else 0.015
        if self._monospaced_faces and not face.monospaced and random.random() < inline_code_probability:
            second_face = random.choice(self._monospaced_faces)
            selected_words = list(filter(SOURCE_CODE_PATTERN.search, words)) or [random.choice(words)]
        elif random.random() < 0.12:
            second_face = random.choice(family)
            selected_words = [word for word in words if random.random() < 0.35]
        else:
            return {}
        if second_face.bitmap_sizes:
            return {}
        return {word: second_face for word in selected_words if second_face.has_glyphs(word)}


def _get_style_weight(face: FontFace) -> float:
    return math.prod((weight for keyword, weight in STYLE_WEIGHTS.items() if keyword in face.style), start=1.0)


def _uppercase_missing_glyphs(text: str, face: FontFace) -> str:
    """Adapt `text` to a font without lowercase letters."""
    return "".join(
        character if face.has_glyphs(character) or not character.isascii() else character.upper() for character in text
    )


def _sample_screen_style(random: Random) -> Style:
    size = random.choice(SCREEN_FONT_SIZES)
    return Style(
        size,
        antialias=size < 12 or random.random() > 0.08,
        hinted_spacing=random.random() < 0.5,
        word_fading=0.5 if random.random() < 0.15 else 0.0,
        highlight_level=random.choice((0, random.randint(12, 60))),
    )


def _sample_print_style(text: str, face: FontFace, random: Random) -> Style:
    if face.monospaced:
        is_typewritten = random.random() < 0.6
        tracking, jitter, fading = random.uniform(-0.07, 0.03), random.uniform(0, 0.022), random.uniform(0, 0.45)
        if is_typewritten:
            return Style(face.size, tracking=tracking, jitter=jitter, glyph_fading=fading)
        return Style(face.size, tracking=tracking)
    is_letterspaced = " " in text and random.random() < (0.3 if text.isupper() else 0.03)
    tracking = random.uniform(0.04, 0.22) if is_letterspaced else random.gauss(0, 0.016)
    return Style(
        face.size,
        tracking=tracking,
        word_spacing=random.choice((1, random.uniform(0.7, 1.5), random.uniform(1, 3.2))) + 6 * max(tracking, 0),
        jitter=random.choice((0, 0.005, 0.011)),
        ligatures=not is_letterspaced and random.random() < 0.7,
        small_caps=" " in text and random.random() < (0.2 if text.istitle() else 0.06),
    )


def _simulate_screenshot(image: Array, random: Random) -> Array:
    image = degradation.simulate_display(degradation.add_clutter(image, random, underline_probability=0.08), random)
    if random.random() < 0.15 and len(image) < 40:  # an upscaled screenshot
        resampling = random.choice((Resampling.NEAREST, Resampling.BILINEAR, Resampling.BICUBIC))
        return scale_image(image, 2 if resampling == Resampling.NEAREST else random.uniform(1.1, 2), resampling)
    return image
