"""Glyph-by-glyph text layout with random kerning, spacing, jitter and intensity."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.text.fonts import FontFace, Glyph

BASELINE = 1.35  # in ems from the top of the image
LIGATURES = frozendict(fi="ﬁ", fl="ﬂ", ff="ﬀ")
# The character that a word processor scales down for each, and its rise in cap heights.
SCRIPTS = frozendict(
    {script: (base, 0.5) for script, base in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
    | {script: (base, -0.22) for script, base in zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)}
)
KERNING_LEFT, KERNING_RIGHT = "TVWYPFТГУР", "aeoucyr.,AаеоуА"  # any pair of these is kerned


@dataclass(frozen=True)
class Style:
    size: int  # pixels per em
    antialias: bool = True
    hinted_spacing: bool = False  # use the advances of this size instead of linearly scaled ones
    tracking: float = 0.0  # in ems
    word_spacing: float = 1.0  # a multiple of the font's space width
    jitter: float = 0.0  # the standard deviation of glyph positions, in ems
    glyph_fading: float = 0.0  # the maximum intensity loss of a glyph, from 0 to 1
    word_fading: float = 0.0  # the same for a word; simulates colored links and keywords
    highlight_level: int = 0  # the background gray level of words in a second face
    ligatures: bool = False
    small_caps: bool = False  # applies to title-case words
    script_scale: float = 0.0  # draws superscripts and subscripts as digits of this relative size; 0 uses their glyphs


def typeset_line(text: str, face: FontFace, style: Style, random: Random, other_faces: Mapping[str, FontFace]) -> Array:
    """Return (2 * style.size, width) uint8, light text on dark.

    `other_faces` overrides `face` for some words, and for the characters that the face of a word lacks.
    """
    size = style.size
    sprites: list[tuple[Array, int, int]] = []  # bitmap, left, top
    pen_x = size * 0.6
    for word in text.split(" "):
        word_face, word_left = other_faces.get(word, face), pen_x
        intensity = 1 - style.word_fading * random.choice((0, random.random()))
        small_caps = style.small_caps and word.istitle()
        if style.ligatures and not small_caps and not word_face.monospaced:
            word = _substitute_ligatures(word, word_face)
        for previous, character in zip(" " + word, word, strict=False):
            is_fallback = character in other_faces and not word_face.has_glyphs(character)
            glyph = _render_styled_glyph(
                character, other_faces[character] if is_fallback else word_face, style, small_caps
            )
            if previous in KERNING_LEFT and character in KERNING_RIGHT and not word_face.monospaced:
                pen_x -= size * random.uniform(0, 0.09)
            bitmap = glyph.ink
            if style.glyph_fading or intensity < 1:
                bitmap = (bitmap * np.float32(intensity - style.glyph_fading * random.random() ** 2)).astype(np.uint8)
            left, top = pen_x + glyph.left, BASELINE * size + glyph.top
            if style.jitter:
                left, top = random.gauss(left, style.jitter * size), random.gauss(top, style.jitter * size)
            sprites.append((bitmap, max(round(left), 0), max(int(top + 0.49), 0)))
            pen_x += glyph.advance + style.tracking * size
        if style.highlight_level and word_face is not face:
            highlight_shape = round(1.25 * size), max(round(pen_x - word_left + 0.3 * size), 1)
            highlight = np.full(highlight_shape, style.highlight_level, np.uint8)
            sprites.append((highlight, max(round(word_left - 0.15 * size), 0), round(0.4 * size)))
        space_width = _render_styled_glyph(" ", face, style).advance * style.word_spacing
        if word.endswith((".", "?", "!", ":")) and random.random() < 0.25:  # sentence spacing
            space_width *= random.uniform(1.5, 3)
        pen_x += max(space_width, 0.17 * size - style.tracking * size)
    return _composite_sprites(sprites, height=2 * size, right_margin=size // 2)


def scale_image(image: Array, scale: float, resampling: Image.Resampling, x_stretch: float = 1.0) -> Array:
    size = max(round(image.shape[1] * scale * x_stretch), 1), max(round(len(image) * scale), 1)
    return np.asarray(Image.fromarray(image).resize(size, resampling))


def _substitute_ligatures(word: str, face: FontFace) -> str:
    for letters, ligature in LIGATURES.items():
        if letters in word and face.has_glyphs(ligature):
            word = word.replace(letters, ligature)
    return word


def _render_styled_glyph(character: str, face: FontFace, style: Style, small_caps: bool = False) -> Glyph:
    if small_caps and character.islower() and len(uppercase := character.upper()) == 1 and face.has_glyphs(uppercase):
        return face.render_glyph(uppercase, round(style.size * 0.75))
    if style.script_scale and character in SCRIPTS and not face.bitmap_sizes:
        base, rise = SCRIPTS[character]
        glyph = face.render_glyph(base, round(style.size * style.script_scale), style.antialias)
        return glyph._replace(top=glyph.top + round(rise * face.render_glyph("H", style.size).top))
    glyph = face.render_glyph(character, style.size, style.antialias)
    if style.hinted_spacing or face.bitmap_sizes or style.size == face.size:
        return glyph
    return glyph._replace(advance=face.render_glyph(character).advance * style.size / face.size)


def _composite_sprites(sprites: list[tuple[Array, int, int]], height: int, right_margin: int) -> Array:
    width = max(left + bitmap.shape[1] for bitmap, left, _ in sprites) + right_margin
    image = np.zeros((height, width), np.uint8)
    for bitmap, left, top in sprites:
        region = image[top : top + len(bitmap), left : left + bitmap.shape[1]]
        np.maximum(region, bitmap[: len(region)], out=region)
    return image
