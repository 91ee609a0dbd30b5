"""The prompt for a banner's text, which applies each keystroke."""

from collections.abc import Callable

from textual.widgets import Input

from glyphtron.tui.dialogs.prompt import Prompt


class TextPrompt(Prompt):
    DEFAULT_CSS = "TextPrompt > #box { dock: bottom; }"  # leaves the banner visible

    def __init__(self, explanation: str, initial_text: str, set_text: Callable[[str], None]) -> None:
        super().__init__("banner text", explanation, initial_text, set_text)
        self._set_text = set_text

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.is_active:
            with self.services.report_errors():
                self._set_text(event.value)

    def action_close_dialog(self) -> None:
        self.dismiss_and_call(lambda: self._set_text(self._initial_text))
