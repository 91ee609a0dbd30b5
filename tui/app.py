"""The app: its three screens, the global key bindings, and the implementation of AppServices."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import ActiveBinding, Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen

from glyphtron.core.errors import InputError
from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.classic import ClassicGlyphFilter
from glyphtron.tui.main_screen import SCREEN_NAMES, MainScreen
from glyphtron.tui.options.stored import is_valid_stored_option
from glyphtron.tui.paths import parse_pasted_path
from glyphtron.tui.preferences import Preferences, load_preferences, save_preferences
from glyphtron.tui.services import TrainingRequest, TrainingRequestHandler
from glyphtron.tui.theme import THEME_NAME, Theme
lazy from glyphtron.tui.art.screen import ArtScreen
lazy from glyphtron.tui.dialogs.command_palette import SingleUseCommandPalette
lazy from glyphtron.tui.dialogs.help import HelpDialog
lazy from glyphtron.tui.read.screen import ReadScreen
lazy from glyphtron.tui.routing import choose_screen
lazy from glyphtron.tui.train.screen import TrainScreen

NOTIFICATION_SECONDS = 4
ERROR_SECONDS = 8
MAX_ERROR_PATH_LENGTH = 60


def _create_screen(name: str) -> MainScreen:
    """Create the screen `name`. Lazy imports defer loading it until it is first shown, which reduces startup time."""
    if name == "train":
        return TrainScreen()
    return ReadScreen() if name == "read" else ArtScreen()


class GlyphtronApp(App[None]):
    TITLE = "glyphtron"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {
        name: partial(_create_screen, name) for name in SCREEN_NAMES
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(
                str(number), f"show_screen('{name}')", name.title(), False, tooltip=f"show the {name.title()} screen"
            )
            for number, name in enumerate(SCREEN_NAMES, 1)
        ),
        Binding("question_mark", "show_help", "help", tooltip="list the key bindings"),
        Binding("colon", "command_palette", "commands", False, tooltip="search all commands (also Ctrl+P)"),
        Binding(
            "C",
            "toggle_classic",
            "classic console",
            False,
            tooltip="use only the glyphs of the classic Windows console",
        ),
        Binding("q", "request_quit", "quit", tooltip="quit; asks for confirmation during a run"),
        Binding(
            "ctrl+c,ctrl+q",
            "quit",
            "quit immediately",
            False,
            priority=True,
            tooltip="quit; a run stops with a checkpoint",
        ),
    ]

    def __init__(self, theme: Theme, initial_path: Path | None = None) -> None:
        # Textual selects its NO_COLOR filter here, before the theme is set. The RGB filter renders black on black.
        super().__init__(ansi_color=theme.indexed)
        self.animation_level = "none"
        self.unexpected_errors: list[Exception] = []  # tests assert that this list is empty
        self.quit_guard: Callable[[], bool] = lambda: False
        self._initial_path = initial_path
        self._preferences_error: InputError | None = None
        try:
            self.preferences = load_preferences()
        except InputError as error:
            self.preferences = Preferences()
            self._preferences_error = error
        self.color_theme = copy.replace(theme, classic=theme.classic or self.preferences.classic)
        self._classic_filter = ClassicGlyphFilter()
        self.register_theme(theme.to_textual_theme())
        self.theme = THEME_NAME

    def get_line_filters(self) -> list[LineFilter]:
        filters = list(super().get_line_filters())
        if self.color_theme.classic:
            filters.append(self._classic_filter)
        return filters

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"frame": "gray"}

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for active in _list_documented_bindings(screen):
            binding = active.binding
            title = f"{binding.description.capitalize()}  ({self.get_key_display(binding)})"
            yield SystemCommand(title, binding.tooltip, partial(self.run_action, binding.action, active.node))

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        with self.report_errors():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    async def on_mount(self) -> None:
        if self._initial_path:
            await self.open_file(self._initial_path)
        if self.current_mode not in SCREEN_NAMES:
            await self.show_screen("train")
        if self._preferences_error:
            self.show_error(self._preferences_error)

    async def on_paste(self, event: events.Paste) -> None:
        if isinstance(self.screen, MainScreen) and event.text.strip():
            with self.report_errors():
                await self.open_file(parse_pasted_path(event.text))

    async def show_screen(self, name: str) -> MainScreen:
        if name != self.current_mode:
            await self.switch_mode(name)
        screen = self.screen_stack[0]
        assert isinstance(screen, MainScreen)
        return screen

    def show_dialog(self, dialog: Screen[None]) -> None:
        self.push_screen(dialog)

    async def open_file(self, path: Path, screen_name: str = "") -> None:
        with self.report_errors():
            screen = await self.show_screen(screen_name or choose_screen(path, self.current_mode))
            screen.open_path(path)

    def request_open(self, path: Path, screen_name: str = "") -> None:
        self.call_later(self.open_file, path, screen_name)

    def request_training(self, request: TrainingRequest) -> None:
        self.call_later(self._start_training, request)

    async def _start_training(self, request: TrainingRequest) -> None:
        with self.report_errors():
            screen = await self.show_screen("train")
            assert isinstance(screen, TrainingRequestHandler)
            screen.handle_training_request(request)

    def update_preferences(self, **changes: Any) -> None:
        """Update and save the preferences. After a load or save failure, changes are kept only in memory."""
        previous = self.preferences
        self.preferences = copy.replace(previous, **changes)
        if self._preferences_error is None:
            try:
                save_preferences(self.preferences, previous, is_valid_stored_option)
            except InputError as error:
                self._preferences_error = error
                self.show_error(error)

    def show_notification(self, message: str) -> None:
        self.clear_notifications()
        self.notify(escape_controls(message), markup=False, timeout=NOTIFICATION_SECONDS)

    def show_error(self, error: Exception) -> None:
        if isinstance(error, InputError):
            message = str(error)
        elif isinstance(error, OSError) and error.strerror:
            message = f"{str(error.filename or 'system error')[-MAX_ERROR_PATH_LENGTH:]}: {error.strerror}"
        else:
            message = repr(error)
            self.unexpected_errors.append(error)
        self.clear_notifications()
        self.notify(escape_controls(message), severity="error", markup=False, timeout=ERROR_SECONDS)

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.show_error(error)

    def copy_text(self, text: str, description: str) -> None:
        self.copy_to_clipboard(text.encode(errors="replace").decode())
        self.show_notification(f"Copied {description}, if this terminal supports OSC 52; s saves to a file")

    async def action_show_screen(self, name: str) -> None:
        await self.show_screen(name)

    def action_show_help(self) -> None:
        bindings = [active.binding for active in _list_documented_bindings(self.screen)]
        rows = [(self.get_key_display(binding), binding.tooltip) for binding in bindings]
        self.show_dialog(HelpDialog(f"Key bindings: {self.current_mode.title()}", rows))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, SingleUseCommandPalette):
            self.show_dialog(SingleUseCommandPalette())

    def action_toggle_classic(self) -> None:
        classic = not self.color_theme.classic
        self.color_theme = copy.replace(self.color_theme, classic=classic)
        self.update_preferences(classic=classic)
        for widget in self.screen.query("*"):
            widget.refresh()
        self.show_notification(f"Classic console glyphs are {'on' if classic else 'off'}")

    def action_request_quit(self) -> None:
        if not self.quit_guard():
            self.exit()


def _list_documented_bindings(screen: Screen[Any]) -> list[ActiveBinding]:
    """Return the enabled bindings that have a tooltip, one for each distinct tooltip."""
    by_tooltip: dict[str, ActiveBinding] = {}
    for active in screen.active_bindings.values():
        if active.enabled and active.binding.tooltip:
            by_tooltip.setdefault(active.binding.tooltip, active)
    return list(by_tooltip.values())
