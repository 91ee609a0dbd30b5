"""The entries of the Read screen's settings form."""

from glyphtron.tui.options import Option
from glyphtron.tui.options.read import READ_OPTIONS

LINE_MODEL, GLYPH_MODEL = DEFAULT_MODELS = ("print", "digits")

MODEL_OPTION = Option("--model", "model", "print, digits or a model file", "NAME", suggestions=DEFAULT_MODELS)
EXPORT_OPTIONS = (
    Option(
        "--keep-spacing",
        "keep_spacing",
        "preserve indentation and wide spaces in copied and saved text",
        value_type=bool,
    ),
    Option("--mark-doubts", "mark_doubts", "mark low-confidence characters in copied and saved text", value_type=bool),
)
SCREEN_OPTIONS = (MODEL_OPTION, *READ_OPTIONS, *EXPORT_OPTIONS)
