"""The media that text appears on. Each has its own fonts, sizes, ink, background and capture device."""

from collections.abc import Callable
from random import Random
from typing import Literal, NamedTuple

from PIL import Image

from glyphtron.core.data.synthesis import capture
from glyphtron.core.data.synthesis.font_library import FontGroup

type Capture = Callable[[Image.Image, float, Random], Image.Image]  # the float is the cap height
type Printing = Literal["clean", "screen", "press", "typewriter", "thermal", "dots", "segments", "cells"]


class Medium(NamedTuple):
    weight: float
    printing: Printing
    font_groups: tuple[FontGroup, ...]
    cap_heights: tuple[float, float]  # the range in pixels of the captured image
    captures: tuple[Capture, ...]
    business_probability: float  # of text from receipts, forms and signs in place of prose
    graphic_probability: float = 0.0  # of arbitrary colors and photographs in place of paper
    underline_probability: float = 0.03


SCAN = capture.simulate_scanner, capture.simulate_scanner, capture.simulate_scanner, capture.simulate_camera
FAX = (capture.simulate_fax,)
CAMERA = (capture.simulate_camera,)
SCREENSHOT = (capture.simulate_screenshot,)
FORM_FONTS: tuple[FontGroup, ...] = ("text", "common", "common", "monospaced")

MEDIA = frozendict(
    book=Medium(18, "press", ("text",), (11, 30), SCAN, 0.08),
    laser=Medium(13, "clean", ("text",), (6.5, 28), SCAN, 0.3),
    typescript=Medium(6, "typewriter", ("monospaced",), (10, 28), SCAN, 0.15, underline_probability=0.06),
    fax=Medium(11, "press", FORM_FONTS, (12, 24), FAX, 0.5, underline_probability=0.18),
    receipt=Medium(13, "thermal", ("monospaced", "monospaced", "bitmap", "common", "common"), (9, 28), SCAN, 0.85),
    screen=Medium(
        14, "screen", ("common",) * 5 + ("monospaced", "monospaced", "bitmap"), (6, 16), SCREENSHOT, 0.2, 0.4, 0.07
    ),
    artwork=Medium(8, "clean", ("display", "text"), (5.5, 26), SCREENSHOT, 0.4, 0.9),
    sign=Medium(10, "clean", ("display", "display", "text"), (7, 28), CAMERA, 0.5, 0.85),
    dot_matrix=Medium(2.5, "dots", ("small bitmap", "small bitmap", "bitmap"), (13, 32), SCAN, 0.8, 0.25),
    display=Medium(1.2, "segments", ("text",), (10, 30), (*CAMERA, *SCREENSHOT), 1, 0.7, 0),
    cells=Medium(1.6, "cells", FORM_FONTS, (10, 28), SCAN, 0.7, 0.3, 0),
)


def choose_capture(medium: Medium, needs_gray_levels: bool, random: Random) -> Capture:
    """Binarization would erase colored or very small text, so `needs_gray_levels` excludes scanners and faxes."""
    if needs_gray_levels and medium.captures in (SCAN, FAX):
        return random.choice((*CAMERA, *SCREENSHOT))
    return random.choice(medium.captures)


def choose_medium(random: Random) -> Medium:
    return random.choices(list(MEDIA.values()), [medium.weight for medium in MEDIA.values()])[0]
