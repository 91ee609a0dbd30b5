"""Random fields, cut from precomputed tables because generating them for each sample is too slow."""

from functools import cache
from random import Random

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array

FIELD_HEIGHT, FIELD_WIDTH = 1024, 2048


def sample_noise(shape: tuple[int, ...], grain: int, random: Random) -> Array:
    """Return read-only float32 noise of deviation 1, correlated over about `grain` pixels."""
    height, width = shape[:2]
    field = _build_field(grain)
    if height > FIELD_HEIGHT or width > FIELD_WIDTH:
        return np.tile(field, (-(-height // FIELD_HEIGHT), -(-width // FIELD_WIDTH)))[:height, :width]
    top, left = random.randint(0, FIELD_HEIGHT - height), random.randint(0, FIELD_WIDTH - width)
    return field[top : top + height, left : left + width]


def sample_log_uniform(low: float, high: float, random: Random) -> float:
    return float(low * (high / low) ** random.random())


@cache
def _build_field(grain: int) -> Array:
    coarse = np.random.default_rng(grain).standard_normal((FIELD_HEIGHT // grain, FIELD_WIDTH // grain), np.float32)
    field = np.asarray(Image.fromarray(coarse).resize((FIELD_WIDTH, FIELD_HEIGHT), Image.Resampling.BICUBIC))
    return np.asarray(field / field.std())
