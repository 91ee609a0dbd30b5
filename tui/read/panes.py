"""The layout of the Read screen: the image or the drawing pad, the text, the model input and the predictions."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.strip import Strip

from glyphtron.tui.read.character_views import render_model_input, render_predictions
from glyphtron.tui.read.controller import ReadController
from glyphtron.tui.read.drawing_pad import DrawingPad
from glyphtron.tui.read.page_view import PageView
from glyphtron.tui.read.text_view import TextView
from glyphtron.tui.theme import Theme
from glyphtron.tui.widgets.pane import Pane

MODEL_INPUT_TITLE = "Model input"


class ReadPanes(Horizontal):
    def __init__(self, controller: ReadController) -> None:
        super().__init__()
        self._controller = controller
        self.page_view = PageView()
        self.text_view = TextView(controller.select_character)
        self.drawing_pad = DrawingPad(controller.set_drawing)
        self._predictions = Pane(self._render_predictions, title="Predictions", id="predictions")

    def compose(self) -> ComposeResult:
        line_input = Pane(self._render_model_input, title=MODEL_INPUT_TITLE, id="line-input")
        glyph_input = Pane(self._render_model_input, title=MODEL_INPUT_TITLE, id="glyph-input")
        yield Vertical(self.page_view, self.drawing_pad, line_input)
        yield Vertical(self.text_view, glyph_input, self._predictions)

    def refresh_content(self) -> None:
        controller = self._controller
        source, selection = controller.source, controller.selection
        self.set_class(controller.is_drawing, "drawing")
        self.set_class(controller.is_drawing or selection.is_single_glyph, "single-glyph")
        self.page_view.set_ink(controller.loaded_page.ink if controller.loaded_page else None)
        self.page_view.set_selection(selection)
        page_number = f"page {source.page_index + 1} of {source.page_count}" if source.page_count > 1 else ""
        self.page_view.set_caption(source.path.name, page_number)
        self.text_view.selection = selection
        self.page_view.placeholder = self.text_view.placeholder = controller.placeholder
        threshold = "" if controller.threshold is None else f"threshold {controller.threshold:.0%} [ ]"
        self._predictions.set_caption(self._format_prediction_title(), threshold)
        for pane in self.query(Pane):
            pane.refresh_content()

    def _format_prediction_title(self) -> str:
        page = self._controller.selection.page
        if not (page and page.guesses):
            return "Predictions"
        return f"Predicted: {page.text}" if page.lines else "Not recognized"

    def _render_model_input(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        return render_model_input(theme, self._controller.selection, width, height)

    def _render_predictions(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        return render_predictions(theme, self._controller.selection, self._controller.threshold or 0, width, height)
