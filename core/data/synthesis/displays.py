"""Text that is not set in a font: seven-segment displays, dot matrices and boxed characters."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from glyphtron.core.data.synthesis.text_mask import TextMask, create_text_mask

# Segments are lettered clockwise from the top, with g in the middle.
SEGMENT_PATTERNS = frozendict(
    {
        "0": ("abcdef",), "1": ("bc",), "2": ("abdeg",), "3": ("abcdg",), "4": ("bcfg",), "5": ("acdfg",),
        "6": ("acdefg", "acdefg", "cdefg"), "7": ("abc", "abcf"), "8": ("abcdefg",), "9": ("abcdfg", "abcdfg", "abcfg"),
        "-": ("g",), "A": ("abcefg",), "C": ("adef",), "E": ("adefg",), "F": ("aefg",), "H": ("bcefg",), "L": ("def",),
        "P": ("abefg",), " ": ("",),
    }
)  # fmt: skip
SEGMENT_ENDPOINTS = frozendict(
    a=(0, 0, 1, 0), b=(1, 0, 1, 0.5), c=(1, 0.5, 1, 1), d=(0, 1, 1, 1), e=(0, 0.5, 0, 1), f=(0, 0, 0, 0.5),
    g=(0, 0.5, 1, 0.5),
)  # fmt: skip
DISPLAY_FORMS = ("##:##", "#:##", "##:##:##", "###.#", "##.##", "####.#", "#.###", "#####", "######.##", "-##.#", "###")
DIGIT_HEIGHT = 40


def render_segment_display(random: Random) -> TextMask:
    """Render a random reading. Unlit segments may be faintly visible."""
    form = random.choice(DISPLAY_FORMS) + random.choice(("",) * 30 + ("C", "F", "A", "H", "L", "P", "E"))
    text = "".join(random.choice("0123456789") if character == "#" else character for character in form)
    radius = DIGIT_HEIGHT * random.uniform(0.035, 0.095)
    width, height = DIGIT_HEIGHT * random.uniform(0.34, 0.56), DIGIT_HEIGHT - 2 * radius
    spacing, gap = 2 * radius + DIGIT_HEIGHT * random.uniform(0.12, 0.35), radius * random.uniform(-0.2, 0.6)
    unlit_level = random.choice((0, 0, random.randint(8, 45)))
    image = Image.new("L", (round((len(text) + 2) * (width + spacing)), 2 * DIGIT_HEIGHT))
    draw, x, top = ImageDraw.Draw(image), width + spacing, DIGIT_HEIGHT / 2 + radius
    for character in text:
        if character == ".":
            draw.circle((x - spacing / 2, top + height), radius * 1.05, 255)
        elif character == ":":
            for fraction in (0.3, 0.7):
                draw.circle((x - spacing * 0.1, top + fraction * height), radius * 1.05, 255)
            x += spacing * 0.8
        else:
            lit_segments = random.choice(SEGMENT_PATTERNS[character])
            for name, (x0, y0, x1, y1) in SEGMENT_ENDPOINTS.items():
                start, end = complex(x + x0 * width, top + y0 * height), complex(x + x1 * width, top + y1 * height)
                if level := 255 if name in lit_segments else unlit_level:
                    draw.polygon(_outline_segment(start, end, radius, gap), level)
            x += width + spacing
    mask = create_text_mask(np.asarray(image), text, 1.5 * DIGIT_HEIGHT, DIGIT_HEIGHT)._replace(gaps=())
    return mask.shear_mask(random.choice((0, random.uniform(0.03, 0.2))))


def _outline_segment(start: complex, end: complex, radius: float, gap: float) -> list[tuple[float, float]]:
    direction = (end - start) / abs(end - start)
    start, end, tip, side = start + gap * direction, end - gap * direction, radius * direction, 1j * radius * direction
    corners = start, start + tip + side, end - tip + side, end, end - tip - side, start + tip - side
    return [(corner.real, corner.imag) for corner in corners]


def convert_to_dots(mask: TextMask, random: Random) -> TextMask:
    """Print each pixel of a bitmap font as a round dot, as a needle printer, an inkjet coder or an LED sign does."""
    pitch = 5
    offsets = np.arange(pitch) - (pitch - 1) / 2
    dot = (pitch * random.uniform(0.27, 0.68) + 0.5 - np.hypot(offsets, offsets[:, None])).clip(0, 1)
    pixels = (mask.coverage > 127) * np.float32(255)
    if random.random() < 0.12:  # a worn needle
        pixels[round(mask.baseline - random.uniform(1, mask.cap_height))] *= random.uniform(0, 0.6)
    coverage = np.kron(pixels, dot.astype(np.float32)).astype(np.uint8)
    return create_text_mask(coverage, mask.text, mask.baseline * pitch, mask.cap_height * pitch)


def arrange_in_cells(characters: list[TextMask], random: Random) -> TextMask:
    """Center each character in a cell of a comb field or on a meter wheel. All must have the same height."""
    first = characters[0]
    widest = max(character.right - character.left for character in characters)
    pitch = round(max(first.cap_height * random.uniform(1.0, 1.75), widest + 5))
    image = Image.new("L", (pitch * (len(characters) + 2), len(first.coverage)))
    for index, character in enumerate(characters, 1):
        x = (index + 0.5 + random.gauss(0, 0.025)) * pitch - (character.left + character.right) / 2
        glyph = Image.fromarray(character.coverage)
        image.paste(255, (round(x), round(random.gauss(0, 0.025) * first.cap_height)), glyph)
    text = "".join(character.text for character in characters)
    mask = create_text_mask(np.asarray(image), text, first.baseline, first.cap_height)._replace(gaps=())
    top = first.baseline - first.cap_height * random.uniform(1.15, 1.6)
    bottom = first.baseline + first.cap_height * random.uniform(0.15, 0.6)
    draw, level, thickness = ImageDraw.Draw(image), random.choice((255, random.randint(60, 255))), random.randint(1, 3)
    kind = random.choice(("box", "wheel", "wheel") if text.isdigit() else ("box", "box", "comb"))
    if kind == "comb":
        top = bottom - first.cap_height * random.uniform(0.3, 0.8)
    if kind == "wheel":
        thickness = max(min(round(pitch * random.uniform(0.06, 0.25)), int(pitch - widest) - 4), 1)
        if random.random() < 0.6:  # the housing surrounds the wheels
            draw.rectangle((0, 0, pitch, image.height), level)
            draw.rectangle((image.width - pitch, 0, image.width, image.height), level)
            draw.rectangle((0, 0, image.width, max(top, 0)), level)
            draw.rectangle((0, min(bottom, image.height), image.width, image.height), level)
    for index in range(1, len(characters) + 2):
        draw.line((index * pitch, top, index * pitch, bottom), level, thickness)
    for y in (bottom,) if kind == "comb" else (top, bottom):
        draw.line((pitch, y, image.width - pitch, y), level, min(thickness, 3))
    return mask._replace(coverage=np.asarray(image))
