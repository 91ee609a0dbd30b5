"""Benchmark inputs, generated in the working directory from the bundled samples and fonts. Existing ones are reused."""

import codecs
import contextlib
import io
import random
import string
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from glyphtron import assets
from glyphtron.core.data.augmentation import MILD_AUGMENTATION, augment_bitmaps
from glyphtron.core.data.synthesis.glyphs import render_glyphs
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, preprocess_glyphs
from glyphtron.core.text.fonts import list_bundled_faces
from support import SERIF, render_text

ROCKET = assets.SAMPLES / "art" / "rocket.jpg"


def create_photo(name, size):
    Image.open(ROCKET).resize(size, Image.BICUBIC).save(name)
    return name


def create_panning_animation(name, frame_count):
    """Create a panning animation, in which every cell changes in every frame."""
    if not Path(name).exists():
        image = Image.open(assets.SAMPLES / "art" / "coffee.jpg")
        frames = [image.crop((4 * index % 120, 40, 4 * index % 120 + 480, 340)) for index in range(frame_count)]
        frames[0].save(name, save_all=True, append_images=frames[1:], duration=20, loop=0)
    return name


def generate_text_lines(count, width):
    with contextlib.redirect_stdout(io.StringIO()):
        import this  # prints the Zen of Python on import
    vocabulary = codecs.decode(this.s, "rot13").replace("*", "").split()
    words = random.Random(count).choices(vocabulary, k=count * width // 4)
    return textwrap.wrap(" ".join(words), width)[:count]


def save_samples(directory_name, samples):
    """Save (image, transcription) pairs, and return the image paths."""
    directory = Path(directory_name)
    if not directory.exists():
        directory.mkdir()
        for index, (image, text) in enumerate(samples):
            image.save(directory / f"{index:03}.png")
            (directory / f"{index:03}.gt.txt").write_text(text)
    return sorted(directory.glob("*.png"))


def create_lines(count):
    texts = generate_text_lines(count, 55)
    return save_samples(f"lines{count}", ((render_text(text, 36, SERIF, mode="L"), text) for text in texts))


def create_characters(count):
    texts = random.Random(count).choices(string.ascii_letters + string.digits, k=count)
    return save_samples(f"characters{count}", ((render_text(text, 32, SERIF, mode="L"), text) for text in texts))


def create_pages(count):
    """Create `count` grayscale A4 pages at 300 dpi."""
    text = "\n".join(generate_text_lines(48, 95))
    page = Image.new("L", (2480, 3508), 245)
    page.paste(render_text(text, 48, SERIF, paper=245, mode="L"), (230, 200))
    page = page.rotate(0.4, Image.BICUBIC, fillcolor=245).filter(ImageFilter.GaussianBlur(0.8))
    return save_samples(f"pages{count}", [(page, text)] * count)


def create_glyph_dataset(count):
    path = Path(f"glyphs{count}.npz")
    if not path.exists():
        glyphs, rng = render_glyphs(list_bundled_faces(), string.digits), np.random.default_rng(0)
        bitmaps = preprocess_glyphs(glyphs.images, GlyphPreprocessing()) / np.float32(255)
        indices = rng.integers(len(glyphs), size=count)
        batches = [
            (augment_bitmaps(bitmaps[batch_indices], MILD_AUGMENTATION, rng) * 255).astype(np.uint8)
            for batch_indices in np.array_split(indices, count // 500)
        ]
        np.savez(path, images=np.concatenate(batches), labels=glyphs.labels[indices])
    return path
