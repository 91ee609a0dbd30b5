"""The options of a banner's text, in `glyphtron art` and on the Art screen."""

from functools import partial

from glyphtron.core.art.banner.settings import BANNER_FONTS, BannerSettings
from glyphtron.tui.options import create_option

_define_option = partial(create_option, BannerSettings)

TEXT_OPTION = _define_option("--text", "text", r"the text of a banner; \n starts a new line", "TEXT")
BANNER_OPTIONS = (
    TEXT_OPTION,
    _define_option(
        "--text-rows", "text_rows", "rows per line of text, from 3", "N", ("auto", "3", "4", "5", "6", "8", "10", "12")
    ),
    _define_option(
        "--text-color",
        "text_color",
        "a color, a gradient such as red,yellow, or rainbow, fire or ocean",
        "COLORS",
        ("", "rainbow", "fire", "ocean", "bright-white", "bright-red", "bright-green", "bright-cyan"),
    ),
    _define_option("--gradient", "gradient", "the gradient's direction: {choices}", "NAME"),
    _define_option(
        "--text-font",
        "text_font",
        f"{', '.join(BANNER_FONTS)}, or a font file",
        "NAME|FILE",
        ("auto", *BANNER_FONTS),
        accepts_path=True,
    ),
    _define_option(
        "--text-position", "text_position", "relative to the image: {choices}", "NAME", short_label="position"
    ),
)
