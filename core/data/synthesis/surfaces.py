"""Backgrounds, and the graphics on them that are not text. Images have mode L or RGB."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from glyphtron.core.arrays import Array
from glyphtron.core.data.synthesis.noise import sample_log_uniform, sample_noise
from glyphtron.core.imaging.loading import load_image

MAX_PHOTO_SIZE = 1100

type Color = tuple[int, ...]


def choose_color(mode: str, random: Random, levels: tuple[int, int] = (0, 255), saturation: float = 90) -> Color:
    level = random.randint(*levels)
    if mode == "L":
        return (level,)
    deviation = saturation * random.choice((0, random.random(), random.random()))
    return tuple(min(max(round(random.gauss(level, deviation)), 0), 255) for _ in range(3))


def create_paper(mode: str, size: tuple[int, int], random: Random) -> Image.Image:
    color = choose_color(mode, random, random.choice(((255, 255), (225, 255), (165, 240))), saturation=16)
    paper = Image.new(mode, size, color)
    if random.random() < 0.3:
        stains = sample_noise(size[::-1], random.choice((2, 3, 12, 48)), random) * random.uniform(2, 12) + 12
        paper.paste(choose_color(mode, random, (0, 80)), mask=Image.fromarray(stains.clip(0, 255).astype(np.uint8)))
    return paper


def create_graphic_background(mode: str, size: tuple[int, int], photos: Sequence[Path], random: Random) -> Image.Image:
    """Return a flat color, a gradient or a part of one of `photos`."""
    background = Image.new(mode, size, choose_color(mode, random))
    choice = random.random()
    if choice < 0.45 and photos:
        return Image.blend(background, crop_photo(mode, size, photos, random), min(random.uniform(0.2, 1.3), 1))
    if choice < 0.7:
        gradient = Image.frombytes("L", (2, 2), random.randbytes(4)).resize(size, Image.Resampling.BILINEAR)
        background.paste(choose_color(mode, random), mask=gradient)
    return background


def crop_photo(mode: str, size: tuple[int, int], photos: Sequence[Path], random: Random) -> Image.Image:
    photo = _load_photo(random.choice(photos), mode)
    scale = min(sample_log_uniform(0.4, 3, random), photo.width / size[0], photo.height / size[1]) * 0.999
    width, height = size[0] * scale, size[1] * scale
    left, top = random.uniform(0, photo.width - width), random.uniform(0, photo.height - height)
    crop = photo.resize(size, Image.Resampling.BILINEAR, (left, top, left + width, top + height))
    if mode == "RGB" and random.random() < 0.5:
        crop = Image.merge(mode, random.sample(crop.split(), 3))
    return crop.transpose(random.choice((Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM)))


def add_halftone(image: Image.Image, box: tuple[int, int, int, int], pitch: float, random: Random) -> None:
    """Shade `box` with a screen of dots that are `pitch` pixels apart."""
    y, x = np.ogrid[: box[3] - box[1], : box[2] - box[0]]
    angle = random.choice((0, math.pi / 4, math.pi / 4, random.random()))
    cosine, sine = np.array([math.cos(angle), math.sin(angle)], np.float32) * (2 * math.pi / pitch)
    screen = np.cos(x * cosine + y * sine, dtype=np.float32) + np.cos(y * cosine - x * sine, dtype=np.float32)
    dots = ((screen - random.uniform(0.5, 1.5)) * 400).clip(0, random.randint(120, 255)).astype(np.uint8)
    image.paste(choose_color(image.mode, random, (0, 40)), box[:2], Image.fromarray(dots))


def add_show_through(image: Image.Image, coverage: Array, random: Random) -> None:
    """Add the faint mirror image of `coverage`, as if it were printed on the reverse side."""
    reverse = np.roll(coverage[:, ::-1], random.randrange(len(coverage)), axis=0) // random.randint(6, 16)
    image.paste("black", mask=Image.fromarray(reverse))


def draw_stamp(image: Image.Image, cap_height: float, random: Random) -> None:
    """Overprint translucent rings, a solid shape or wide strokes, as a stamp, a signature or a watermark does."""
    layer = Image.new("L", image.size)
    draw, opacity = ImageDraw.Draw(layer), random.randint(50, 170)
    x, y = random.uniform(0, image.width), random.uniform(0, image.height)
    choice = random.random()
    if choice < 0.35:
        radius = cap_height * random.uniform(2, 7)
        x += random.choice((-radius, radius)) * random.random()
        for fraction in (1, 0.85):
            draw.circle((x, y), radius * fraction, None, opacity, max(round(cap_height * random.uniform(0.05, 0.2)), 1))
    elif choice < 0.5:
        draw.regular_polygon((x, y, cap_height * random.uniform(0.7, 2.5)), random.randint(3, 5), x, opacity * 2 // 3)
    else:
        is_watermark = choice < 0.8
        width = cap_height * (random.uniform(0.3, 1.2) if is_watermark else random.uniform(0.04, 0.1))
        points = [
            (random.gauss(x, 3 * cap_height), random.gauss(y, 2 * cap_height)) for _ in range(random.randint(2, 6))
        ]
        draw.line(points, opacity // 2 if is_watermark else opacity + 80, max(round(width), 1), "curve")
    image.paste(choose_color(image.mode, random, (0, 90)), mask=layer)


def draw_graphic(image: Image.Image, box: tuple[int, int, int, int], color: Color, random: Random) -> None:
    """Fill `box` with something that has the edges of text and is none: a bar code, a grid, a chart or icons."""
    left, top, right, bottom = box
    draw, step = ImageDraw.Draw(image), round(sample_log_uniform(5, 40, random))
    thickness = random.choice((1, 1, 2, 3))
    match random.choice(("bar code", "matrix code", "grid", "bars", "curve", "shapes", "shapes", "hatching")):
        case "bar code" | "matrix code" as kind:
            module = random.randint(1, 3) if kind == "bar code" else random.randint(2, 7)
            shape = 1 if kind == "bar code" else max((bottom - top) // module, 1), max((right - left) // module, 1)
            modules = Image.fromarray(sample_noise(shape, 1, random) > 0)
            image.paste(color, box, modules.resize((right - left, bottom - top), Image.Resampling.NEAREST))
        case "grid":
            row_step = round(step * sample_log_uniform(0.4, 2.5, random)) + 2
            for row, y in enumerate(range(top, bottom, row_step)):
                for x in range(left + row % 2 * random.choice((0, step // 2)), right, step):
                    inset = step // 3 * (step % 2)
                    draw.rectangle((x, y, x + step - inset, y + max(row_step - inset, 1)), None, color, thickness)
        case "bars":
            for x in range(left, right, step):
                draw.rectangle((x, random.randint(top, bottom), x + step * 2 // 3, bottom), color)
        case "curve":
            draw.line([(x, random.randint(top, bottom)) for x in range(left, right + step, step)], color, thickness)
        case "hatching":
            lean = random.choice((0, 0, bottom - top, random.randint(-20, 20)))
            for x in range(left, right, step):
                draw.line((x, top, x + lean, bottom), color, max(step * thickness // 8, 1))
        case _:
            for _ in range(random.randint(1, 8)):
                center = random.randint(left, right), random.randint(top, bottom)
                fill = random.choice((None, color, choose_color(image.mode, random)))
                side_count = random.choice((3, 4, 4, 6, 20))
                draw.regular_polygon((*center, step * random.uniform(0.4, 1.2)), side_count, 15 * step, fill, color)


@cache
def _load_photo(path: Path, mode: str) -> Image.Image:
    if mode == "L":
        return _load_photo(path, "RGB").convert(mode)
    photo = load_image(path).convert(mode)
    return photo.reduce(math.ceil(max(photo.size) / MAX_PHOTO_SIZE))
