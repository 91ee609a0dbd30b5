"""The interface of the app, for screens, controllers, dialogs and widgets. Importing it does not import Textual."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol, cast, runtime_checkable

lazy from textual.dom import DOMNode
lazy from textual.screen import Screen

from glyphtron.tui.preferences import Preferences
lazy from glyphtron.tui.theme import Theme


class TrainingRequest(NamedTuple):
    """The arguments of a run, as `glyphtron train` takes them. An empty string selects the default."""

    preset: str = ""
    data: str = ""
    base: str = ""
    overrides: Mapping[str, object] = frozendict()  # by dotted recipe key


@runtime_checkable
class TrainingRequestHandler(Protocol):
    def handle_training_request(self, request: TrainingRequest) -> None:
        """Start the run, and open its model when it completes."""


class ControllerServices(Protocol):
    """The subset of the app services that does not depend on Textual types."""

    preferences: Preferences

    def update_preferences(self, **changes: object) -> None:
        """Replace and save the given fields of `preferences`."""

    def show_notification(self, message: str) -> None: ...

    def show_error(self, error: Exception) -> None: ...

    def report_errors(self) -> AbstractContextManager[None]:
        """Catch any exception in the block, and pass it to `show_error`."""

    def copy_text(self, text: str, description: str) -> None:
        """Copy `text` to the clipboard. `description` is inserted into the notification "Copied ..."."""

    def request_open(self, path: Path, screen_name: str = "") -> None:
        """Schedule opening `path` on the screen `screen_name`, or by default on the screen for its file type."""

    def request_training(self, request: TrainingRequest) -> None:
        """Schedule a run on the Train screen, which opens the model when the run completes."""


class AppServices(ControllerServices, Protocol):
    quit_guard: Callable[[], bool]  # called on `q`; returns True if it opened a confirmation dialog

    @property
    def color_theme(self) -> Theme:
        """The active theme. It is a property because Protocol evaluates attribute annotations, importing Textual."""

    def show_dialog(self, dialog: Screen[None]) -> None: ...

    async def open_file(self, path: Path, screen_name: str = "") -> None:
        """Like `request_open`, but return when the file is open."""


def get_services(node: DOMNode) -> AppServices:
    return cast(AppServices, node.app)
