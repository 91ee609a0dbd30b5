"""Random text in a random font, printed the way a medium prints it."""

import copy
import re
import string
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron.core.data.synthesis import displays, ink_effects
from glyphtron.core.data.synthesis.business_text import CELL_TEMPLATES, BusinessTextGenerator
from glyphtron.core.data.synthesis.font_library import FontLibrary, has_lowercase
from glyphtron.core.data.synthesis.media import MEDIA, Medium
from glyphtron.core.data.synthesis.printing import choose_stretch, choose_style
from glyphtron.core.data.synthesis.sources import SynthesisSources
from glyphtron.core.data.synthesis.text import TextGenerator
from glyphtron.core.data.synthesis.text_mask import TextMask, create_text_mask
from glyphtron.core.data.synthesis.typesetting import BASELINE, Style, typeset_line
from glyphtron.core.text.fonts import FontFace, find_faces

UNREADABLE = "\ufffd"
UNREADABLE_PROBABILITY = 0.02
GREEK_CAPITALS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")
FACE_ATTEMPTS = 6


class Typography(NamedTuple):
    """What the lines of one paragraph share."""

    medium: Medium
    face: FontFace
    style: Style
    stretch: float
    slant: float


class TextRenderer:
    def __init__(self, sources: SynthesisSources) -> None:
        corpora, weights = sources.load_corpora()
        self._fonts = FontLibrary(sources.load_families())
        self._prose = TextGenerator(sources.alphabet, corpora, weights, 0.04)
        self._business = BusinessTextGenerator(corpora, weights)
        self._outside_alphabet = re.compile(f"[^ {re.escape(sources.alphabet)}]")
        self._placeholder = "1" if "1" in sources.alphabet else sources.alphabet.strip()[0]  # if nothing can be drawn
        self._unreadable_scripts = [
            (range(ord(script.first), ord(script.last) + 1), [f for fonts in script.fonts for f in find_faces(fonts)])
            for script in sources.unreadable
        ]

    def generate_text(self, medium: Medium, random: Random, max_length: int) -> str:
        while True:
            is_business = random.random() < medium.business_probability
            text = self._business.generate_text(random) if is_business else self._prose.generate_text(random)
            if text := " ".join(self._outside_alphabet.sub("", text)[:max_length].split()):
                return text

    def generate_value(self, random: Random) -> str:
        """Return the short content of a table cell."""
        return self._business.fill_template(random.choice(CELL_TEMPLATES), random)

    def choose_typography(self, medium: Medium, random: Random, text: str = "") -> Typography:
        """Prefer a face that has all letters of `text`."""
        letters = "".join(filter(str.isalpha, text))
        for _ in range(FACE_ATTEMPTS):
            face = self._fonts.choose_face(random.choice(medium.font_groups), random)
            if face.has_glyphs(letters):
                break
        slant = random.uniform(-0.12, 0.25) if random.random() < 0.07 and medium.printing != "screen" else 0
        return Typography(medium, face, choose_style(medium, face, text, random), choose_stretch(medium, random), slant)

    def render_text(self, text: str, typography: Typography, random: Random) -> TextMask:
        """Return a mask at the font's own size, without stretch. Its `text` is what was actually drawn."""
        medium, face, style, _, slant = typography
        if medium.printing == "segments":
            mask = displays.render_segment_display(random)
            if not self._outside_alphabet.search(mask.text):
                return mask
        if medium.printing == "cells":
            return self._render_cells(text, typography, random)
        text, other_faces = self._adapt_text(text, face, random)
        is_smooth = style.antialias and not face.bitmap_sizes
        if self._unreadable_scripts and is_smooth and random.random() < UNREADABLE_PROBABILITY:
            mask = self._typeset_unreadable(text, typography, random, other_faces)
        elif " " in text and random.random() < 0.025:
            mask = self._typeset_text(_insert_gap(text, random), typography, random, other_faces)
            mask = ink_effects.fill_gaps(mask._replace(text=text), random)
        else:
            mask = self._typeset_text(text, typography, random, self._choose_emphasis(text, face, random) | other_faces)
        if medium.printing in ("thermal", "dots") and not is_smooth and random.random() < 0.2:  # double strike
            mask = mask._replace(coverage=np.maximum(mask.coverage, np.roll(mask.coverage, 1, axis=1)))
        if medium.printing == "dots":
            mask = displays.convert_to_dots(mask, random)
        elif medium.printing == "thermal" and mask.cap_height < 20:
            mask = mask.resize_mask(2, kernel=Image.Resampling.NEAREST)
        mask = mask.shear_mask(slant) if slant else mask
        return ink_effects.add_decorations(mask, medium.underline_probability, random)

    def render_capitals(self, count: int, random: Random) -> TextMask:
        """Return random capitals without decorations, for a drop cap or a watermark."""
        face = self._fonts.choose_face("display", random)
        text = "".join(random.choices(string.ascii_uppercase, k=count))
        return self._typeset_text(text, Typography(MEDIA["laser"], face, Style(face.size), 1, 0), random, {})

    def _render_cells(self, text: str, typography: Typography, random: Random) -> TextMask:
        if random.random() < 0.45:
            text = "0" * random.randrange(3) + "".join(random.choices(string.digits, k=random.randint(3, 7)))
        text = re.sub(r"[^\w /-]", "", text.upper() if random.random() < 0.7 else text)
        text, other_faces = self._adapt_text(text[:14], typography.face, random)
        cells = [self._typeset_text(character, typography, random, other_faces) for character in text]
        return displays.arrange_in_cells(cells, random)

    def _adapt_text(self, text: str, face: FontFace, random: Random) -> tuple[str, dict[str, FontFace]]:
        """Return the part of `text` that can be drawn, and fallback faces for the symbols that `face` lacks."""
        if not face.bitmap_sizes and not has_lowercase(face):
            text = text.upper()
        text = self._outside_alphabet.sub("", _remove_tonos(text))
        fallback_faces = {}
        for character in dict.fromkeys(text):
            if face.has_glyphs(character):
                continue
            is_symbol = not character.isalpha() or character in "μΩ"
            if is_symbol and not face.bitmap_sizes and (fallback := self._fonts.find_fallback(character, random)):
                fallback_faces[character] = fallback
            else:
                text = text.replace(character, "")
        return " ".join(text.split()) or self._placeholder, fallback_faces

    def _typeset_text(
        self, text: str, typography: Typography, random: Random, other_faces: dict[str, FontFace]
    ) -> TextMask:
        face, style = typography.face, typography.style
        cap_height = -face.render_glyph("H", style.size, style.antialias).top
        coverage = (
            typeset_line(text, face, style, random, other_faces)
            if text.strip()
            else np.zeros((2 * style.size, 1), np.uint8)
        )
        return create_text_mask(coverage, text, int(BASELINE * style.size + 0.49), max(cap_height, 4))

    def _choose_emphasis(self, text: str, face: FontFace, random: Random) -> dict[str, FontFace]:
        if face.bitmap_sizes or random.random() > 0.12:
            return {}
        is_code = random.random() < 0.25
        other = self._fonts.choose_face("monospaced", random) if is_code else self._fonts.choose_relative(face, random)
        if other.bitmap_sizes or not has_lowercase(other):
            return {}
        return {word: other for word in text.split() if random.random() < 0.35 and other.has_glyphs(word)}

    def _typeset_unreadable(
        self, text: str, typography: Typography, random: Random, other_faces: dict[str, FontFace]
    ) -> TextMask:
        """Replace some or all words by words of another script, each run of which has one label."""
        code_points, faces = random.choice(self._unreadable_scripts)
        face, probability = random.choice(faces), random.choice((0.4, 1, 1))
        words, labels, word_faces = text.split()[:4], text.split()[:4], dict(other_faces)
        for index in range(len(words)):
            candidates = map(chr, random.choices(code_points, k=random.randint(3, 7)))
            if len(word := "".join(filter(face.has_glyphs, candidates))) > 1 and random.random() < probability:
                words[index], labels[index], word_faces[word] = word, UNREADABLE, face
        typography = typography._replace(style=copy.replace(typography.style, tracking=0, small_caps=False))
        mask = self._typeset_text(" ".join(words), typography, random, word_faces)
        return mask._replace(text=re.sub(f"{UNREADABLE}( {UNREADABLE})+", UNREADABLE, " ".join(labels)))


def _remove_tonos(text: str) -> str:
    """Greek words in capitals have no accents."""
    return " ".join(word.translate(GREEK_CAPITALS) if word.isupper() else word for word in text.split(" "))


def _insert_gap(text: str, random: Random) -> str:
    """Widen one space so that it separates two lines for the detector."""
    words = text.split(" ")
    words[random.randrange(len(words) - 1)] += " " * random.randint(5, 14)
    return " ".join(words)
