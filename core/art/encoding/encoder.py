"""The encoder from an image to a canvas."""

import numpy as np
from PIL import Image

from glyphtron.core.arrays import Array
from glyphtron.core.art.adjustments import adjust_image
from glyphtron.core.art.canvas import BLACK, BRIGHT, DEFAULT_COLOR, SPACE, WHITE, Canvas
from glyphtron.core.art.charsets import compute_coverage, resolve_charset
from glyphtron.core.art.encoding.cells import split_cells
from glyphtron.core.art.encoding.flat_regions import ImageKind, classify_image, flatten_regions
from glyphtron.core.art.encoding.line_art import LineArt, detect_line_art
from glyphtron.core.art.encoding.matchers import select_matcher
from glyphtron.core.art.encoding.refinement import refine_cells
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.art.shades import SHADE_CHARACTERS
from glyphtron.core.imaging.color import to_lab, to_linear, to_srgb
from glyphtron.core.imaging.grayscale import composite_on_color, flatten_alpha
from glyphtron.core.imaging.image_file import ImageFile
lazy from glyphtron.core.art.encoding.color_mapping import find_nearest_of_same_hue, map_colors
lazy from glyphtron.core.art.encoding.solid_cells import match_solid_cells
lazy from glyphtron.core.nn.model import Model

CELL_SAMPLES = (4, 8)  # width and height of a cell in the adjusted image
ANIMATION_CELL_SAMPLES = (2, 4)
EXCLUDED_SOLID_CHARACTERS = SHADE_CHARACTERS + "▏▍▋▉"  # odd eighths are finer than the samples
MIN_FRAME_CHANGE = 2.0  # an animation's cell is not encoded again below this CIELAB distance
MIN_OPAQUE_ALPHA, MIN_VISIBLE_ALPHA = 0.8, 0.1  # mean alpha of a cell


def load_for_encoding(file: ImageFile, settings: ArtSettings) -> Image.Image:
    """Decode the first image of `file` at no higher a resolution than the canvas needs."""
    width, height = file.size
    columns, rows = settings.compute_canvas_size(file.size)
    left, top, right, bottom = settings.compute_crop_box(file.size)
    min_width = columns * CELL_SAMPLES[0] * width / (right - left)
    min_height = rows * CELL_SAMPLES[1] * height / (bottom - top)
    return file.load_page(min_size=(round(min_width), round(min_height)))


class Encoder:
    """Encodes one image, or the consecutive frames of an animation, to `size` columns and rows."""

    def __init__(self, settings: ArtSettings, size: tuple[int, int], is_animation: bool = False) -> None:
        if is_animation and settings.glyphs.lower() == "fine":  # eighths take three times as long to match
            settings = settings.apply_overrides({"glyphs": "quadrants"})
        self.settings, self.size = settings, size
        self._matcher, self._tiles_model = select_matcher(settings)
        self._candidates = self._matcher.candidates
        self._palette = self._candidates.palette
        self._characters = resolve_charset(settings.glyphs)
        self._code_points = np.array([ord(character) for character in self._characters], np.uint32)
        self._background = WHITE if settings.paper == "light" else BLACK
        self._pass_count = 1 if is_animation else settings.passes
        is_coarse = is_animation and not self._tiles_model and self._candidates.metric.subcell_count <= 8
        cell_width, cell_height = ANIMATION_CELL_SAMPLES if is_coarse else CELL_SAMPLES
        self._sample_size = size[0] * cell_width, size[1] * cell_height
        self._selection = np.zeros(size[::-1], np.intp)  # each cell's candidate index
        self._encoded_targets: Array | None = None  # the features that `_selection` was matched to
        self._kind = ImageKind.SOLID
        self._lightness_range: tuple[float, float] | None = None

    @property
    def _is_graphic(self) -> bool:
        return self._kind != ImageKind.PHOTO

    def encode_image(self, image: Image.Image) -> Canvas:
        if self._is_graphic:  # a video may start with a blank frame or a title
            kind = classify_image(image)
            self._kind = self._kind if kind == ImageKind.SOLID else kind
        is_solid = self._kind == ImageKind.SOLID and self._can_draw_solid_colors()
        adjusted = adjust_image(image, self.settings, self._sample_size)
        if (self._is_graphic or self.settings.edges) and (line_art := detect_line_art(flatten_alpha(adjusted))):
            if self._tiles_model:
                return self._encode_line_art(line_art, self._tiles_model, has_alpha=adjusted.mode == "RGBA")
            # An enlarged image is pixel art, whose stroke widths are intentional.
            if adjusted.mode == "RGB" and image.width >= adjusted.width and image.height >= adjusted.height:
                adjusted = line_art.thicken_strokes()
                if self._can_draw_solid_colors():
                    return self._encode_solid_colors(adjusted)
                is_solid = False
        if is_solid and not self.settings.edges:  # interpolation would create colors that the image does not have
            return self._encode_solid_colors(
                adjust_image(image, self.settings, self._sample_size, Image.Resampling.NEAREST)
            )
        if adjusted.mode == "RGBA" and self.settings.color == "full":
            return self._encode_with_alpha(adjusted)
        opaque = composite_on_color(adjusted, self._palette.format_hex(self._background))
        return self._match_cells(self._split_cells(to_linear(np.asarray(opaque))))

    def _can_draw_solid_colors(self) -> bool:
        if self.settings.color == "full" and self.settings.ice:
            return " " in self._characters
        return self.settings.color != "none" and {" ", "█"} <= set(self._characters)

    def _encode_solid_colors(self, image: Image.Image) -> Canvas:
        colors = map_colors(np.asarray(image.convert("RGBA")), self._palette, self._background)
        if self.settings.color == "full":
            backgrounds = np.append(np.arange(16 if self.settings.ice else BRIGHT), DEFAULT_COLOR)
        else:
            colors[colors == self._background] = DEFAULT_COLOR
            backgrounds = np.array([DEFAULT_COLOR])
        glyph_indices = np.flatnonzero([character not in EXCLUDED_SOLID_CHARACTERS for character in self._characters])
        grid = image.height // self.size[1], image.width // self.size[0]
        coverage = compute_coverage(self._characters, self.settings.font, grid)[glyph_indices]
        glyphs, foreground, background = match_solid_cells(colors, self.size, coverage, backgrounds)
        return self._build_canvas(glyph_indices[glyphs], foreground, background)

    def _split_cells(self, pixels: Array) -> Array:
        return split_cells(pixels, self.size, self._candidates.metric.grid)

    def _match_cells(self, linear_rgb: Array) -> Canvas:
        candidates, selection = self._candidates, self._selection
        targets = candidates.metric.compute_features(self._compress_tones(linear_rgb)).reshape(*selection.shape, -1)
        is_flat = flatten_regions(targets, self._is_graphic)
        if not self._is_graphic:
            candidates.metric.sharpen_lightness(targets)
        dither = ~is_flat * np.float32(0 if self._is_graphic else self.settings.dither)
        if self._encoded_targets is None:
            self._encoded_targets, is_dirty = targets, np.ones_like(is_flat)
        else:
            change = targets - self._encoded_targets
            is_dirty = np.einsum("...t,...t->...", change, change) > (0 if self._is_graphic else MIN_FRAME_CHANGE**2)
            self._encoded_targets[is_dirty] = targets[is_dirty]
        refine_cells(self._matcher, targets, dither, selection, is_dirty, self._pass_count)
        return self._build_canvas(
            candidates.glyphs[selection], candidates.foreground[selection], candidates.background[selection]
        )

    def _compress_tones(self, linear_rgb: Array) -> Array:
        """With a fixed background, compress the tonal range to the maximum coverage of any glyph."""
        if self.settings.color == "full":
            return linear_rgb
        colors = to_linear(self._palette.rgb)
        background, max_coverage = colors[self._background], self._candidates.coverage.mean(axis=1).max()
        if self.settings.color == "foreground":
            gain = (0.35 + 0.65 * max_coverage) ** (2 if self._background == BLACK else 1)
            return np.asarray(background + (linear_rgb - background) * gain)
        lightness = to_lab(linear_rgb)[..., :1].clip(0) / 100
        if self._lightness_range is None:  # stretch the contrast, since monochrome has few tones
            low, high = np.quantile(lightness, [0.03, 0.97]).tolist()
            self._lightness_range = (0, 1) if self._is_graphic or high - low < 0.2 else (low, high)
        lightness = np.interp(lightness, self._lightness_range, (0, 1)).astype(np.float32)
        coverage = 1 - lightness if self._background == WHITE else lightness**2
        return np.asarray(background + (colors[WHITE - self._background] - background) * coverage * max_coverage)

    def _encode_with_alpha(self, image: Image.Image) -> Canvas:
        """A partly transparent cell gets the glyph that matches its alpha, in one color on the default background."""
        pixels = np.asarray(image)
        opacity = pixels[..., 3:] / np.float32(255)
        alpha, premultiplied = self._split_cells(opacity), self._split_cells(to_linear(pixels[..., :3]) * opacity)
        mean_color = premultiplied.sum(axis=1) / np.maximum(alpha.sum(axis=1), 1e-6)
        canvas = self._match_cells(premultiplied + (1 - alpha) * mean_color[:, None])
        edge_indices = np.flatnonzero(alpha.mean(axis=(1, 2)) < MIN_OPAQUE_ALPHA)
        coverage, alpha = self._candidates.coverage, alpha[edge_indices, :, 0]
        glyph_costs = np.square(coverage).sum(axis=1) + 0.5 * (coverage * (1 - coverage)).sum(axis=1)
        characters = self._code_points[(glyph_costs - 2 * alpha @ coverage.T).argmin(axis=1)]
        characters[alpha.mean(axis=1) < MIN_VISIBLE_ALPHA] = SPACE
        foreground = find_nearest_of_same_hue(to_srgb(mean_color[edge_indices]), self._palette)
        foreground[characters == SPACE] = DEFAULT_COLOR
        canvas.characters.put(edge_indices, characters)
        canvas.foreground.put(edge_indices, foreground)
        canvas.background.put(edge_indices, DEFAULT_COLOR)
        return canvas

    def _encode_line_art(self, line_art: LineArt, model: Model, has_alpha: bool) -> Canvas:
        glyphs, foreground, background = line_art.trace_strokes(self.size, model, self._palette.lab)
        if self.settings.color != "full" or has_alpha:
            foreground = np.where((foreground == BLACK) | (foreground == WHITE), DEFAULT_COLOR, foreground)
            background = DEFAULT_COLOR
        elif not self.settings.ice:
            background %= BRIGHT
        return self._build_canvas(glyphs, foreground, np.full_like(glyphs, background))

    def _build_canvas(self, glyphs: Array, foreground: Array, background: Array) -> Canvas:
        foreground, background = foreground.astype(np.uint8), background.astype(np.uint8)
        if self.settings.color != "full":
            background[...] = DEFAULT_COLOR
        if self.settings.color == "none":
            foreground[...] = DEFAULT_COLOR
        return Canvas(self._code_points[glyphs], foreground, background, self._palette, self._background == WHITE)
