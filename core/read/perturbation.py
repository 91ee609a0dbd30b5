"""Perturbation of the network input after preprocessing, for probing a model's robustness."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.settings import Fraction, Settings


class Perturbation(Settings, frozen=True):
    right: int = 0  # the horizontal shift in pixels
    down: int = 0
    noise: Fraction = 0.0  # the fraction of pixels that are replaced by random values
    invert: bool = False

    def perturb_bitmaps(self, bitmaps: Array) -> Array:
        """Perturb (..., height, width) uint8 `bitmaps`. The noise has a fixed seed."""
        if self == Perturbation():
            return bitmaps
        bitmaps = np.roll(bitmaps, (self.down, self.right), axis=(-2, -1))
        rng = np.random.default_rng(0)
        is_replaced = rng.random(bitmaps.shape) < self.noise
        bitmaps = np.where(is_replaced, rng.integers(0, 256, bitmaps.shape, np.uint8), bitmaps)
        return 255 - bitmaps if self.invert else bitmaps
