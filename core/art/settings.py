"""The settings for converting an image to art."""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta

from glyphtron.core.art.canvas import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from glyphtron.core.art.shades import Shades
from glyphtron.core.errors import InputError
from glyphtron.core.settings import Fraction, Settings

type Factor = Annotated[float, Meta(ge=0, le=10)]
type Percent = Annotated[float, Meta(ge=0, lt=100)]


class ArtSettings(Settings, frozen=True):
    columns: Annotated[int, Meta(ge=1, le=MAX_COLUMNS)] = 80
    rows: Annotated[int, Meta(ge=0, le=MAX_ROWS)] = 0  # 0 derives it from the aspect ratio
    stretch: bool = False
    cell_ratio: Annotated[float, Meta(ge=0.1, le=2)] = 0.5  # cell width divided by cell height

    palette: str = "campbell"
    glyphs: str = "auto"  # blocks, unless the destination is known to have more
    font: str = "modern"
    color: Literal["full", "foreground", "none"] = "full"
    paper: Literal["dark", "light"] = "dark"
    ice: bool = True  # whether the bright colors may be backgrounds
    matcher: Literal["auto", "network", "search"] = "auto"
    model: str = ""  # path of a tiles model; empty selects the bundled one
    dither: Fraction = 0.3
    passes: Annotated[int, Meta(ge=1, le=20)] = 1

    crop: tuple[Percent, Percent, Percent, Percent] = (0, 0, 0, 0)  # removed from the left, top, right and bottom
    remove_background: str = ""  # "auto" for the dominant border color, or a color
    tolerance: Annotated[float, Meta(ge=0, le=100)] = 10.0  # a CIELAB distance
    background: str = ""  # the color behind transparent pixels
    gray: bool = False
    invert: bool = False
    edges: bool = False
    brightness: Factor = 1.0
    contrast: Factor = 1.0
    gamma: Annotated[float, Meta(ge=0.1, le=10)] = 1.0
    saturation: Factor = 1.0
    sharpen: Factor = 0.0

    shades: Shades = "auto"  # how the viewer draws ░▒▓; "auto" is a compromise for an unknown one

    def __post_init__(self) -> None:
        left, top, right, bottom = self.crop
        if left + right >= 100 or top + bottom >= 100:
            raise ValueError("the crop removes the whole image: opposite sides must total less than 100%")

    def apply_defaults(self, defaults: Mapping[str, object], explicit_keys: Collection[str] = ()) -> Self:
        """Apply `defaults` to the fields that have their default value and are "auto" or not in `explicit_keys`."""
        unset_keys = {key for key in defaults if self.get_value(key) == ArtSettings().get_value(key)}
        unset_keys -= {key for key in defaults if key in explicit_keys and self.get_value(key) != "auto"}
        return self.apply_overrides({key: defaults[key] for key in unset_keys})

    def compute_crop_box(self, image_size: tuple[int, int]) -> tuple[float, float, float, float]:
        width, height = image_size
        left, top, right, bottom = (percent / 100 for percent in self.crop)
        return left * width, top * height, (1 - right) * width, (1 - bottom) * height

    def compute_canvas_size(self, image_size: tuple[int, int]) -> tuple[int, int]:
        """Return the columns and rows for an image of `image_size` pixels."""
        left, top, right, bottom = self.compute_crop_box(image_size)
        rows_per_column = (bottom - top) / (right - left) * self.cell_ratio
        columns, rows = self.columns, self.rows
        if not (self.stretch and rows):
            exact_columns = min(columns, (rows or MAX_ROWS) / rows_per_column)
            columns, rows = max(round(exact_columns), 1), max(round(exact_columns * rows_per_column), 1)
        if columns * rows > MAX_CELLS:
            raise InputError(f"size {columns}x{rows}", f"exceeds the limit of {MAX_CELLS:,} cells")
        return columns, rows
