"""The options of `glyphtron art` and of the Art screen."""

from functools import partial

from glyphtron.core.art.charsets import CHARSETS, FONTS
from glyphtron.core.art.palettes import BUILT_IN_PALETTES
from glyphtron.core.art.settings import ArtSettings
from glyphtron.tui.options import create_option

_define_option = partial(create_option, ArtSettings)

PALETTE_OPTION = _define_option(
    "--palette",
    "palette",
    f"{', '.join(BUILT_IN_PALETTES)}, or a Windows Terminal scheme",
    "NAME|FILE",
    tuple(BUILT_IN_PALETTES),
    accepts_path=True,
)
ENCODING_OPTIONS = (
    PALETTE_OPTION,
    _define_option(
        "--glyphs", "glyphs", f"auto, {', '.join(CHARSETS)}, or custom characters", "SET", ("auto", *sorted(CHARSETS))
    ),
    _define_option(
        "--font",
        "font",
        f"glyph shapes: {', '.join(FONTS)}, or a font file",
        "NAME|FILE",
        tuple(FONTS),
        accepts_path=True,
    ),
    _define_option("--shades", "shades", "how the terminal draws ░▒▓: {choices}", "MODE"),
    _define_option("--color", "color", "color mode: {choices}", "MODE"),
    _define_option("--paper", "paper", "the terminal's background: {choices}", "TONE"),
    _define_option("--dither", "dither", "error diffusion between cells, 0 to 1", "N", step=0.25),
    _define_option("--matcher", "matcher", "cell matcher: {choices}; auto uses a network if one exists", "NAME"),
    _define_option("--model", "model", "a custom tiles model", "FILE", accepts_path=True),
    _define_option("--passes", "passes", "number of refinement passes", "N", step=1),
    _define_option("--no-ice", "ice", "bright background colors (iCE); without them there are 8"),
    _define_option("--stretch", "stretch", "fill the size, ignoring the image's aspect ratio"),
    _define_option("--cell-ratio", "cell_ratio", "cell width divided by cell height", "N", step=0.05),
)
IMAGE_OPTIONS = (
    _define_option("--brightness", "brightness", "brightness factor; 1 is unchanged", "N", step=0.1),
    _define_option("--contrast", "contrast", "contrast factor; 1 is unchanged", "N", step=0.1),
    _define_option("--gamma", "gamma", "gamma correction; above 1 brightens shadows", "N", step=0.1),
    _define_option("--saturation", "saturation", "saturation factor; 1 is unchanged", "N", step=0.2),
    _define_option("--sharpen", "sharpen", "sharpening strength; 0 is off", "N", step=0.5),
    _define_option("--gray", "gray", "convert to grayscale"),
    _define_option("--invert", "invert", "invert the colors"),
    _define_option("--edges", "edges", "apply edge detection"),
    _define_option(
        "--crop", "crop", "percent to crop from each side", "L,T,R,B", ("0,0,0,0", "10,10,10,10", "25,25,25,25")
    ),
    _define_option(
        "--remove-background",
        "remove_background",
        "the color to make transparent; auto uses the border color",
        "COLOR",
        ("", "auto"),
        short_label="color key",
    ),
    _define_option("--tolerance", "tolerance", "maximum CIELAB distance from the removed color", "N", step=2),
    _define_option(
        "--background", "background", "the color behind transparent pixels", "COLOR", ("", "black", "white")
    ),
)
ART_OPTIONS = (*ENCODING_OPTIONS, *IMAGE_OPTIONS)
# Not added to a parser: these only attribute an invalid column or row count to --size.
SIZE_OPTIONS = (_define_option("--size", "columns", ""), _define_option("--size", "rows", ""))
