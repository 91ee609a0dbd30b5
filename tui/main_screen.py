"""The base class of the three screens: the bars, the settings form and the responsive layout."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.geometry import Size
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from glyphtron.tui.options import Option
from glyphtron.tui.services import AppServices, get_services
from glyphtron.tui.task_runner import LatestTaskRunner
from glyphtron.tui.theme import TextPart, Theme
from glyphtron.tui.widgets.bars import KeyBar, TabBar
from glyphtron.tui.widgets.option_form import OptionForm
from glyphtron.tui.widgets.pane import Pane, render_message, truncate_start
lazy from glyphtron.tui.dialogs.files import FileDialog
lazy from glyphtron.tui.dialogs.prompt import Prompt

SCREEN_NAMES = ("train", "read", "art")
MIN_SIZE = Size(60, 16)
WIDE_MIN_WIDTH = 140
TALL_MIN_HEIGHT = 38


class MainScreen(Screen[None]):
    NAME: ClassVar[str]
    OPTIONS: ClassVar[Sequence[Option]]
    FORM_MIN_WIDTH: ClassVar[int] = WIDE_MIN_WIDTH  # the minimum terminal width at which the form is visible by default
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave_settings", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.task_runner = LatestTaskRunner(self, self.handle_error)
        self.form = OptionForm(
            self.OPTIONS, self.get_option_value, self.set_option_value, self._prompt_option_value, self.refresh_bars
        )
        self._form_visible: bool | None = None  # None: the terminal width determines visibility

    @property
    def services(self) -> AppServices:
        return get_services(self)

    @property
    def is_shown(self) -> bool:
        """Whether this screen is on the screen stack. Unlike `is_current`, this is safe to read during shutdown."""
        return self in self.app.screen_stack

    def compose_body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def get_status(self) -> Sequence[TextPart]:
        """Return the text at the right of the tab bar."""
        raise NotImplementedError

    def get_detail(self) -> Sequence[TextPart]:
        """Return the text above the key bar. The help of the selected option takes precedence."""
        raise NotImplementedError

    def open_path(self, path: Path) -> None:
        raise NotImplementedError

    def get_option_value(self, option: Option) -> object:
        raise NotImplementedError

    def set_option_value(self, option: Option, value: object) -> None:
        raise NotImplementedError

    def handle_error(self, error: Exception) -> None:
        """Called when a task of `task_runner` raises."""
        self.services.show_error(error)

    def get_default_focus(self) -> Widget | None:
        """Return the widget to focus when the settings form loses focus."""
        return None

    def is_showing_option_help(self) -> bool:
        return self.form.has_focus

    def compose(self) -> ComposeResult:
        yield TabBar(SCREEN_NAMES, self.NAME, self.get_status)
        yield Horizontal(*self.compose_body(), self.form, id="body")
        yield Pane(self._render_detail, id="detail", classes="bar")
        yield KeyBar()
        yield Pane(_render_size_warning, id="too-small")

    def on_mount(self) -> None:
        self._apply_size(self.app.size)

    def on_resize(self, event: events.Resize) -> None:
        self._apply_size(event.size)

    def on_descendant_focus(self) -> None:
        self.refresh_bars()

    def refresh_bars(self) -> None:
        for bar in self.query(".bar").results(Pane):
            bar.refresh_content()

    def format_command_line(self, command: str) -> Sequence[TextPart]:
        """Truncate the start of a long command, because the changed flags are at its end."""
        return [(truncate_start(command, max(self.size.width - 2, 2)), "muted")]

    def action_toggle_settings(self) -> None:
        self._form_visible = not self.form.has_focus
        self.form.display = self._form_visible
        self.set_focus(self.form if self._form_visible else self.get_default_focus())
        self.refresh_bars()

    def action_leave_settings(self) -> None:
        if self.form.has_focus:
            self._form_visible = None
            self.set_focus(self.get_default_focus())
            self._apply_size(self.app.size)

    def _prompt_option_value(self, option: Option) -> None:
        def submit_text(text: str) -> None:
            self.set_option_value(option, option.parse_value(text))

        def select_path(path: Path) -> None:
            self.set_option_value(option, str(path))

        if option.is_path:
            self.services.show_dialog(FileDialog(option.help.capitalize(), select_path, allow_directories=True))
        else:
            current_text = option.format_value(self.get_option_value(option))
            self.services.show_dialog(Prompt(option.label, option.help, current_text, submit_text))

    def _apply_size(self, size: Size) -> None:
        self.set_class(size.width < MIN_SIZE.width or size.height < MIN_SIZE.height, "tiny")
        self.set_class(size.width >= WIDE_MIN_WIDTH, "wide")
        self.set_class(size.height >= TALL_MIN_HEIGHT, "tall")
        self.form.display = size.width >= self.FORM_MIN_WIDTH if self._form_visible is None else self._form_visible

    def _render_detail(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        if self.is_showing_option_help():
            option = self.form.selected_option
            return [theme.format_line(" ", (f"{option.label}: ", "strong"), (option.help, "muted"))]
        return [theme.format_line(" ", *self.get_detail())]


def _render_size_warning(theme: Theme, width: int, height: int) -> Sequence[Strip]:
    message = f"Window too small: the minimum is {MIN_SIZE.width}x{MIN_SIZE.height}"
    return render_message(theme, message, width, height, "warn")
