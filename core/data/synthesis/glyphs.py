"""Glyph data sets rendered from fonts."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from glyphtron.core.data.datasets.glyphs import GlyphDataset, build_glyph_dataset
from glyphtron.core.errors import InputError
from glyphtron.core.text.fonts import FontFace

DEFAULT_ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def render_glyphs(faces: Sequence[FontFace], alphabet: str) -> GlyphDataset:
    """Render each character in each face. An empty `alphabet` selects the supported part of DEFAULT_ALPHABET."""
    characters = dict.fromkeys("".join(unicodedata.normalize("NFC", alphabet or DEFAULT_ALPHABET).split()))
    pairs = [(face, character) for face in faces for character in characters if face.has_glyphs(character)]
    missing = [character for character in characters if not any(face.has_glyphs(character) for face in faces)]
    if missing and (alphabet or not pairs):
        subject = faces[0].path if len(faces) == 1 else "the fonts"
        raise InputError(subject, f"no glyph for {' '.join(missing[:20])}")
    images = [np.pad(face.render_glyph(character).ink, 4) for face, character in pairs]
    return build_glyph_dataset(images, [character for _, character in pairs], "the fonts")
