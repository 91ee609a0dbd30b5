"""Weighted random choice among many font faces."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from random import Random
from typing import Literal

from glyphtron.core.text.fonts import FontFace

STYLE_WEIGHTS = frozendict(italic=0.25, oblique=0.15, bold=0.5, black=0.2, light=0.3, thin=0.05, extra=0.4)
FALLBACK_ATTEMPTS = 60

type FontGroup = Literal["text", "common", "display", "monospaced", "bitmap", "small bitmap"]


class FontLibrary:
    def __init__(self, families: Sequence[tuple[Sequence[FontFace], float]]) -> None:
        """Most of a family's weight goes to its upright regular faces, except in the display group."""
        self._families = {face: family for family, _ in families for face in family}
        weights: dict[FontFace, float] = {}
        for family, family_weight in families:
            style_weights = {face: _compute_style_weight(face) for face in family}
            total = sum(style_weights.values())
            weights |= {face: family_weight * weight / total for face, weight in style_weights.items()}
        outline = {face: weight for face, weight in weights.items() if not face.bitmap_sizes}
        bitmap = {face: weight for face, weight in weights.items() if face.bitmap_sizes}
        groups: dict[FontGroup, dict[FontFace, float]] = {
            "text": outline,
            "common": {face: weight**2 for face, weight in outline.items()},
            "display": {face: weight**0.6 * (3 if _is_bold(face) else 1) for face, weight in outline.items()},
            "monospaced": {face: weight for face, weight in outline.items() if face.monospaced},
            "bitmap": bitmap,
            "small bitmap": {face: weight for face, weight in bitmap.items() if face.size <= 13 and face.monospaced},
        }
        self._groups = {
            name: (list(group or outline), list(accumulate((group or outline).values())))
            for name, group in groups.items()
        }

    def choose_face(self, group: FontGroup, random: Random) -> FontFace:
        """An empty group is replaced by the text group."""
        faces, cumulative_weights = self._groups[group]
        return random.choices(faces, cum_weights=cumulative_weights)[0]

    def find_fallback(self, character: str, random: Random) -> FontFace | None:
        """Return an outline face that has `character`, as the font fallback of a text renderer does."""
        candidates = (self.choose_face("common", random) for _ in range(FALLBACK_ATTEMPTS))
        return next((face for face in candidates if face.has_glyphs(character)), None)

    def choose_relative(self, face: FontFace, random: Random) -> FontFace:
        """Return a face of the same family, for emphasized words."""
        return random.choice(self._families.get(face, [face]))


@cache
def has_lowercase(face: FontFace) -> bool:
    """Whether the lowercase letters have their own shapes, unlike those of an all-capitals or small-capitals font."""
    if not face.has_glyphs("xd"):
        return False
    return face.render_glyph("d").top < 1.07 * face.render_glyph("x").top


def _compute_style_weight(face: FontFace) -> float:
    return math.prod(weight for word, weight in STYLE_WEIGHTS.items() if word in face.style)


def _is_bold(face: FontFace) -> bool:
    return any(word in face.style for word in ("bold", "black", "heavy"))
