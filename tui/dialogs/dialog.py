"""The base class of all dialogs."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.services import AppServices, get_services


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close_dialog", show=False)]

    def __init__(self, title: str, hint: str, large: bool = False) -> None:
        super().__init__(classes="large" if large else None)
        self._heading = title
        self._hint = hint

    @property
    def services(self) -> AppServices:
        return get_services(self)

    def compose_contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        box = Vertical(*self.compose_contents(), id="box")
        box.border_title = Content(escape_controls(self._heading))
        box.border_subtitle = Content(self._hint)
        yield box

    def action_close_dialog(self) -> None:
        if self.is_active:
            self.dismiss()

    def dismiss_and_call(self, callback: Callable[[], object]) -> None:
        """Dismiss the dialog and call `callback`. Repeated calls, caused by queued key events, are ignored."""
        if self.is_active:
            self.dismiss()
            with self.services.report_errors():
                callback()
