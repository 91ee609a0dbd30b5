"""The model input and the predictions for the selected character."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from textual.strip import Strip

from glyphtron.core.arrays import Array
from glyphtron.core.read.document import UNRECOGNIZED, Predictions
from glyphtron.tui.read.selection import Selection
from glyphtron.tui.theme import Theme
from glyphtron.tui.widgets.bitmaps import quantize_levels, resize_bitmap, to_half_block_canvas
from glyphtron.tui.widgets.cell_grid import render_canvas
from glyphtron.tui.widgets.charts import render_bar
from glyphtron.tui.widgets.pane import center_lines, render_message

LABEL_NAMES = frozendict({"": "blank", " ": "space"})
MAX_LABEL_WIDTH = 10
FIXED_ROW_WIDTH = 10  # the width in cells of the padding and the percentage


def render_levels(theme: Theme, levels: Array, width: int, height: int) -> Sequence[Strip]:
    """Center a quantized bitmap in a pane, with two pixels per cell."""
    return center_lines(theme, render_canvas(theme, to_half_block_canvas(theme, levels)), width, height)


def render_model_input(theme: Theme, selection: Selection, width: int, height: int) -> Sequence[Strip]:
    if selection.page and selection.page.glyph and selection.page.glyph.model_input is not None:
        bitmap = resize_bitmap(selection.page.glyph.model_input, width, 2 * height)
    elif selection.line:
        position = (selection.character_index + 0.5) / selection.character_count
        bitmap = _crop_line_input(selection.line.model_input, position, width, 2 * height)
    else:
        return render_message(theme, "No input.", width, height)
    return render_levels(theme, quantize_levels(bitmap), width, height)


def _crop_line_input(bitmap: Array, position: float, max_width: int, max_height: int) -> Array:
    """Scale `bitmap` down to `max_height`, and return the columns around `position`, which is from 0 to 1."""
    height = min(max_height, len(bitmap))
    width = max(bitmap.shape[1] * height // len(bitmap), 1)
    scaled = np.asarray(Image.fromarray(bitmap).resize((width, height), Image.Resampling.HAMMING))
    left = max(min(round(position * width - max_width / 2), width - max_width), 0)
    return scaled[:, left : left + max_width]


def render_predictions(
    theme: Theme, selection: Selection, threshold: float, width: int, height: int
) -> Sequence[Strip]:
    predictions = _list_predictions(selection)
    if not predictions:
        return render_message(theme, "No predictions.", width, height)
    names = [LABEL_NAMES.get(label, label)[:MAX_LABEL_WIDTH] for label, _ in predictions]
    name_width = max(map(len, names))
    bar_width = max(width - name_width - FIXED_ROW_WIDTH, 1)
    rows = []
    for rank, (name, (_, probability)) in enumerate(zip(names, predictions, strict=True)):
        bar = render_bar(probability, bar_width, "good" if rank == 0 and probability >= threshold else "warn")
        rows.append(theme.format_line((f" {name:>{name_width}} ", "strong"), *bar, (f" {probability:6.1%}", "muted")))
    return rows


def _list_predictions(selection: Selection) -> Predictions:
    if selection.page and selection.page.guesses:
        return selection.page.guesses
    if (character := selection.character) is None:
        return ()
    if character.text == UNRECOGNIZED:
        return character.alternatives
    return (character.text, character.confidence), *character.alternatives
