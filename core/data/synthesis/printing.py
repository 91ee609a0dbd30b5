"""How each medium sets and prints text: its typographic style and its ink defects."""

from random import Random

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis import ink_effects
from glyphtron.core.data.synthesis.media import Medium
from glyphtron.core.data.synthesis.noise import sample_log_uniform
from glyphtron.core.data.synthesis.typesetting import Style
from glyphtron.core.text.fonts import FontFace

SCREEN_SIZES = (9, 10, 11, 11, 12, 12, 12, 13, 13, 14, 14, 16, 20)
PRINTER_SIZES = (11, 13, 16, 20, 26)  # outline fonts rasterized this coarsely stand in for printers' built-in fonts


def choose_style(medium: Medium, face: FontFace, text: str, random: Random) -> Style:
    if face.bitmap_sizes:
        return Style(random.choice(face.bitmap_sizes))
    match medium.printing:
        case "screen":
            size = random.choice(SCREEN_SIZES)
            return Style(
                size,
                antialias=size < 11 or random.random() > 0.12,
                hinted_spacing=random.random() < 0.5,
                word_fading=0.5 if random.random() < 0.15 else 0,
                script_scale=random.choice((0, 0.7)),
                highlight_level=random.choice((0, random.randint(12, 60))),
            )
        case "thermal" | "dots" if medium.printing == "dots" or random.random() < 0.6:
            size = random.choice(PRINTER_SIZES)
            return Style(size, antialias=False, hinted_spacing=True, tracking=random.choice((0, 0, 1, 2)) / size)
        case "typewriter":
            jitter, fading = random.uniform(0, 0.025), random.uniform(0, 0.45)
            return Style(face.size, tracking=random.uniform(-0.07, 0.03), jitter=jitter, glyph_fading=fading)
    is_spaced = random.random() < (0.2 if text.isupper() else 0.04)
    tracking = random.uniform(0.04, 0.25) if is_spaced else random.gauss(0, 0.02)
    word_space = 1 if face.monospaced else random.choice((1, 1, random.uniform(0.7, 1.5), random.uniform(1, 3)))
    return Style(
        face.size,
        tracking=tracking,
        word_spacing=word_space + (2 if face.monospaced else 5) * max(tracking, 0),
        jitter=random.choice((0, 0, 0.005, 0.011)),
        ligatures=not is_spaced and random.random() < 0.6,
        small_caps=text.isascii() and random.random() < (0.12 if text.istitle() else 0.03),
        script_scale=random.choice((0, 0.58, 0.65, 0.7)),
    )


def choose_stretch(medium: Medium, random: Random) -> float:
    """Return the ratio of horizontal to vertical scale."""
    if medium.printing == "screen":
        return 1
    if medium.printing in ("thermal", "dots"):
        return sample_log_uniform(*random.choice(((0.62, 1.1),) * 8 + ((1.1, 1.9),)), random)
    if random.random() < 0.01:  # a fax whose pixels are not square
        return random.uniform(1.4, 2.1)
    return random.lognormvariate(0, 0.17 if medium.graphic_probability > 0.5 or random.random() < 0.08 else 0.07)


def print_coverage(coverage: Array, medium: Medium, cap_height: float, random: Random) -> Array:
    """Apply the ink defects of `medium` to uint8 `coverage`."""
    match medium.printing:
        case "press":
            return ink_effects.spread_ink(coverage, cap_height, random, severity=random.random())
        case "typewriter":
            coverage = ink_effects.spread_ink(coverage, cap_height, random, random.uniform(-0.22, 0.05), 1.25)
            return ink_effects.fade_ink(coverage, random) if random.random() < 0.3 else coverage
        case "thermal" | "dots":
            if random.random() < (0.5 if medium.printing == "thermal" else 0.25):
                coverage = ink_effects.spread_ink(coverage, cap_height, random, -0.05, 0.5 * random.random())
            return ink_effects.fade_ink(coverage, random) if random.random() < 0.6 else coverage
        case "screen":
            gamma = random.lognormvariate(0, 0.25)
            return np.asarray(255 * np.linspace(0, 1, 256) ** gamma, np.uint8).take(coverage)
    return ink_effects.fade_ink(coverage, random) if random.random() < 0.05 else coverage
