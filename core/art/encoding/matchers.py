"""Selection of a matcher: an exhaustive search, or a network that proposes glyphs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.art.appearance import GlyphAppearance, build_appearances
from glyphtron.core.art.canvas import BLACK, BRIGHT, WHITE
from glyphtron.core.art.charsets import (
    ASCII,
    BRAILLE,
    CHARSETS,
    FONTS,
    THIN_BLOCKS,
    check_charset_name,
    compute_font_digest,
    is_geometric,
    resolve_charset,
)
from glyphtron.core.art.encoding.candidates import Candidates, list_distinct_triples
from glyphtron.core.art.encoding.metric import get_metric
from glyphtron.core.art.palettes import Palette, load_palette
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.art.shades import Shades
from glyphtron.core.errors import InputError
lazy from glyphtron.core.art.encoding.network_matcher import NetworkMatcher
lazy from glyphtron.core.nn.model import Model, load_model, resolve_model_path

SHAPE_WEIGHT = 0.5
MIN_EDGE_CONTRAST = 9.0  # in the metric's units
BUNDLED_MODELS = frozendict(modern="tiles", vga="tiles-vga")


class Matcher(Protocol):
    candidates: Candidates

    def match_queries(self, queries: Array) -> Array:
        """Return a candidate index for each of the (cells, features + 1) `queries`."""


class SearchMatcher:
    MAX_MODES = 12

    def __init__(
        self, appearances: Sequence[GlyphAppearance], allowed_pairs: Array, palette: Palette, grid: tuple[int, int]
    ) -> None:
        triples = list_distinct_triples(appearances, allowed_pairs)
        self.candidates = Candidates(appearances, triples, palette, get_metric(grid, self.MAX_MODES))

    def match_queries(self, queries: Array) -> Array:
        return self.candidates.find_nearest(queries)


class BlockMatcher(SearchMatcher):
    """Searches only the shades and solid colors for a smooth cell, which is faster and draws no stray lines."""

    MAX_MODES = 6  # enough to locate an edge

    def __init__(
        self, appearances: Sequence[GlyphAppearance], allowed_pairs: Array, palette: Palette, grid: tuple[int, int]
    ) -> None:
        super().__init__(appearances, allowed_pairs, palette, grid)
        is_uniform = np.ptp(self.candidates.coverage, axis=1) < 0.01
        self._uniform_indices = np.flatnonzero(is_uniform[self.candidates.glyphs])

    def match_queries(self, queries: Array) -> Array:
        is_smooth = self.candidates.metric.compute_contrast(queries[:, :-1]) < MIN_EDGE_CONTRAST
        selection = np.empty(len(queries), np.intp)
        selection[is_smooth] = self.candidates.find_nearest(queries[is_smooth], self._uniform_indices)
        selection[~is_smooth] = self.candidates.find_nearest(queries[~is_smooth])
        return selection


def select_matcher(settings: ArtSettings) -> tuple[Matcher, Model | None]:
    """Return the matcher, and the tiles model if one is in use."""
    if not settings.model:  # a model's labels confirm the characters
        check_charset_name(settings.glyphs)
    characters = resolve_charset(settings.glyphs)
    model = settings.model or (BUNDLED_MODELS[settings.font] if characters == ASCII and settings.font in FONTS else "")
    if settings.matcher == "search" and settings.model:
        raise InputError(settings.model, "--matcher search uses no model; omit --matcher or --model")
    if settings.matcher == "network" and not model:
        remedy = "train one with `glyphtron train --preset tiles`, and pass it as --model"
        raise InputError("matcher", f"these glyphs in this font have no tiles model; {remedy}")
    tiles_model = (
        _load_tiles_model(model, characters, settings.font) if model and settings.matcher != "search" else None
    )
    palette, light_background = load_palette(settings.palette), settings.paper == "light"
    matcher = _build_matcher(
        characters, settings.font, settings.shades, palette, settings.color, light_background, settings.ice, tiles_model
    )
    return matcher, tiles_model


def build_allowed_pairs(color: str, light_background: bool, ice: bool) -> Array:
    """Return the (16, 16) mask of permitted (foreground, background) pairs."""
    allowed_pairs = np.zeros((16, 16), bool)
    foreground, background = (BLACK, WHITE) if light_background else (WHITE, BLACK)
    if color == "full":
        allowed_pairs[:, : 16 if ice else BRIGHT] = True
    elif color == "foreground":
        allowed_pairs[np.arange(16) != background, background] = True
    else:
        allowed_pairs[foreground, background] = True
    return allowed_pairs


@lru_cache(maxsize=8)
def _build_matcher(
    characters: str,
    font: str,
    shades: Shades,
    palette: Palette,
    color: str,
    light_background: bool,
    ice: bool,
    tiles_model: Model | None,
) -> Matcher:
    grid = _select_grid(characters)
    appearances = build_appearances(characters, font, shades, grid)
    if color != "full" and not set(characters) <= {*CHARSETS["fine"], *BRAILLE}:
        appearances = [_emphasize_density(appearance) for appearance in appearances]
    arguments = appearances, build_allowed_pairs(color, light_background, ice), palette, grid
    if tiles_model is None and color == "full" and set(CHARSETS["blocks"]) <= set(characters) <= set(CHARSETS["fine"]):
        return BlockMatcher(*arguments)
    if tiles_model is None or color != "full":  # a fixed background leaves few enough candidates to search
        return SearchMatcher(*arguments)
    return NetworkMatcher(*arguments, tiles_model)


def _select_grid(characters: str) -> tuple[int, int]:
    """Return the fewest rows and columns of subcells that resolve the shapes of `characters`."""
    if is_geometric(characters):
        return 2, 2
    return (4, 2) if set(characters).isdisjoint(THIN_BLOCKS) else (8, 4)


def _emphasize_density(appearance: GlyphAppearance) -> GlyphAppearance:
    """With a fixed background, a letter's density is its only tone, so it is weighted more than its shape."""
    coverage = appearance.coverage
    density = coverage.mean(axis=1, keepdims=True)
    shape = coverage - density * coverage.mean(axis=0) / (coverage.mean() + 1e-9)
    return GlyphAppearance((density + SHAPE_WEIGHT * shape).clip(0, 1), np.ones_like(appearance.grain))


def _load_tiles_model(name: str, characters: str, font: str) -> Model:
    model = _load_model_version(name, resolve_model_path(name).stat().st_mtime_ns)
    if "".join(model.labels) != characters:
        raise InputError(name, "was trained for another glyph set; specify the same one with --glyphs")
    if model.header.font_digest != compute_font_digest(font):
        raise InputError(name, "was trained for another font; specify the same one with --font")
    return model


@lru_cache(maxsize=4)
def _load_model_version(name: str, modification_time: int) -> Model:
    """`modification_time` is only part of the cache key, so that a retrained model is reloaded."""
    return load_model(name, "tiles")
