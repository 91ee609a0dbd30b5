"""The settings of a banner's text."""

from typing import Annotated, Literal

from msgspec import Meta

from glyphtron.core.settings import Settings

MIN_TEXT_ROWS, MAX_TEXT_ROWS = 3, 40
BANNER_FONTS = frozendict(  # relative to the bundled fonts
    bold="banner/DejaVuSans-Bold.ttf",
    pixel="banner/pixel.txt",
    sans="LiberationSans-Regular.ttf",
    serif="LiberationSerif-Regular.ttf",
    mono="DejaVuSansMono.ttf",
)


class BannerSettings(Settings, frozen=True):
    text: Annotated[str, Meta(max_length=500)] = ""
    text_font: str = "auto"  # a name in BANNER_FONTS, or a path
    text_rows: Annotated[int, Meta(ge=MIN_TEXT_ROWS, le=MAX_TEXT_ROWS)] | None = None  # per line
    text_color: str = ""  # a color, or the comma-separated stops of a gradient; empty is the terminal's own
    gradient: Literal["horizontal", "vertical"] = "horizontal"
    text_position: Literal["auto", "right", "below"] = "auto"  # relative to the logo
