"""The color attributes that Select Graphic Rendition sequences change."""

from collections.abc import Iterator
from typing import NamedTuple

from glyphtron.core.art.canvas import BLACK, BRIGHT, COLOR_COUNT, DEFAULT_COLOR, LIGHT_GRAY, WHITE
from glyphtron.core.art.palettes import Palette
from glyphtron.core.art.xterm import XTERM_COLORS, XTERM_FIRST_INDEX, quantize_color

MAX_PARAMETER_DIGITS = 6
EXTENDED_FOREGROUND, EXTENDED_BACKGROUND, UNDERLINE_COLOR = 38, 48, 58
RGB_MODE = 2
EXACT = 32  # marks a color given by RGB or xterm index, which bold and blink do not brighten
BOLD, BLINK, REVERSE, CONCEAL = 1, 5, 7, 8
# Each code sets or clears one attribute.
ATTRIBUTE_CODES = frozendict({1: BOLD, 22: BOLD, 5: BLINK, 6: BLINK, 25: BLINK, 7: REVERSE, 27: REVERSE})
ATTRIBUTE_CODES |= {8: CONCEAL, 28: CONCEAL}


class SgrState(NamedTuple):
    """Immutable, so that transitions can be cached."""

    foreground: int = DEFAULT_COLOR
    background: int = DEFAULT_COLOR
    attributes: frozenset[int] = frozenset()

    def compute_color_pair(self, is_bbs: bool, ice: bool) -> int:
        """With `ice`, blink selects a bright background. BBS art has light gray on black for default colors."""
        foreground, background = self.foreground, self.background
        if is_bbs or REVERSE in self.attributes:
            foreground = LIGHT_GRAY if foreground == DEFAULT_COLOR else foreground
            background = BLACK if background == DEFAULT_COLOR else background
        if REVERSE in self.attributes:
            foreground, background = background, foreground
        if BOLD in self.attributes and foreground < EXACT:
            foreground = WHITE if foreground == DEFAULT_COLOR else foreground | BRIGHT
        if BLINK in self.attributes and ice and background < EXACT:
            background = background % DEFAULT_COLOR | BRIGHT
        if CONCEAL in self.attributes:
            foreground = BLACK if background == DEFAULT_COLOR else background
        return foreground % EXACT * COLOR_COUNT + background % EXACT

    def apply_sgr(self, parameters: str, palette: Palette) -> SgrState:
        """`parameters` is the text between `ESC[` and `m`."""
        foreground, background, attributes = self
        groups = (parse_parameters(group, ":") for group in parameters.split(";"))
        for code, *subparameters in groups:
            if code == 0:
                foreground, background, attributes = SgrState()
            elif code in (EXTENDED_FOREGROUND, EXTENDED_BACKGROUND, UNDERLINE_COLOR):
                if len(subparameters) > 4:
                    del subparameters[1]  # the color space identifier
                color = _parse_color(iter(subparameters) if subparameters else (group[0] for group in groups), palette)
                foreground = color if code == EXTENDED_FOREGROUND else foreground
                background = color if code == EXTENDED_BACKGROUND else background
            elif 30 <= code <= 39 or 90 <= code <= 97:
                foreground = _get_basic_color(code)
            elif 40 <= code <= 49 or 100 <= code <= 107:
                background = _get_basic_color(code)
            elif code in ATTRIBUTE_CODES:
                changed = {ATTRIBUTE_CODES[code]}
                attributes = attributes | changed if code < 20 else attributes - changed
        return SgrState(foreground, background, attributes)

    def apply_pablodraw_color(self, parameters: str, palette: Palette) -> SgrState:
        """`ESC[1;R;G;Bt` sets the foreground, and `ESC[0;R;G;Bt` the background."""
        layer, *rgb = parse_parameters(parameters)
        if layer > 1 or len(rgb) != 3:
            return self
        color = _parse_color(iter([RGB_MODE, *rgb]), palette)
        return self._replace(foreground=color) if layer else self._replace(background=color)


def parse_parameters(text: str, separator: str = ";") -> list[int]:
    """An empty or malformed field is 0."""
    return [int(field[:MAX_PARAMETER_DIGITS]) if field.isdigit() else 0 for field in text.split(separator)]


def _get_basic_color(code: int) -> int:
    if code % 10 == 9:
        return DEFAULT_COLOR
    return code % 10 + (BRIGHT if code >= 90 else 0)


def _parse_color(values: Iterator[int], palette: Palette) -> int:
    """Consume a mode from `values`, and then an RGB color or an xterm index."""
    if next(values, 0) == RGB_MODE:
        return EXACT | quantize_color(tuple(min(next(values, 0), 255) for _ in range(3)), palette)
    index = min(next(values, 0), 255)
    if index < XTERM_FIRST_INDEX:
        return EXACT | index
    return EXACT | quantize_color(XTERM_COLORS[index - XTERM_FIRST_INDEX], palette)
