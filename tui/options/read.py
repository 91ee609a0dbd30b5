"""The options of `glyphtron read` and of the Read screen."""

from functools import partial

from glyphtron.core.read.settings import ReadSettings
from glyphtron.tui.options import create_option

_define_option = partial(create_option, ReadSettings)

READ_OPTIONS = (
    _define_option("--layout", "layout", "what the image contains: {choices}", "NAME"),
    _define_option("--lang", "languages", "language hint: one or more of {choices}", "LANG[,LANG]"),
    _define_option(
        "--allow", "allowed", "restrict the output to these characters, including space", "TEXT", ("", "0123456789")
    ),
    _define_option("--no-words", "words", "language model rescoring of low-confidence characters"),
    _define_option(
        "--threshold",
        "threshold",
        "glyph models: reject predictions below this confidence",
        "N",
        ("auto", "0", "0.5", "0.8", "0.9", "0.99"),
    ),
    _define_option("--shifts", "shifts", "glyph models: maximum shift to try, in pixels", "N", ("auto", "0", "1", "2")),
)
