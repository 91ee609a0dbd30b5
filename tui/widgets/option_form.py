"""The settings form: one row for each option."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.strip import Strip

from glyphtron.tui.options import Option
from glyphtron.tui.widgets.cursor_list import CursorList
from glyphtron.tui.widgets.pane import truncate_start

LABEL_WIDTH = 13


class OptionForm(CursorList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step_value(-1)", show=False),
        Binding("right", "step_value(1)", "change", False, "←→", tooltip="change the selected setting; enter edits it"),
    ]

    def __init__(
        self,
        options: Sequence[Option],
        get_value: Callable[[Option], object],
        set_value: Callable[[Option, object], None],
        prompt_value: Callable[[Option], None],
        on_cursor_move: Callable[[], None],
    ) -> None:
        super().__init__(title="Settings", id="settings")
        self.options = options
        self._get_value = get_value
        self._set_value = set_value
        self._prompt_value = prompt_value
        self._notify_cursor_move = on_cursor_move

    @property
    def selected_option(self) -> Option:
        return self.options[self.cursor]

    def count_rows(self) -> int:
        return len(self.options)

    def render_row(self, index: int, width: int) -> Strip:
        option = self.options[index]
        value_width = max(width - LABEL_WIDTH - 3, 2)
        label = f" {option.label:{LABEL_WIDTH - 1}}"
        text = f"{truncate_start(self._format_value(option), value_width):^{value_width + 1}}"
        if index == self.cursor and self.has_focus:
            return self.color_theme.format_line((f"{label}‹{text}›", "cursor"))
        return self.color_theme.format_line((label, "muted"), f" {text}")

    def handle_cursor_move(self) -> None:
        self._notify_cursor_move()

    def on_focus(self) -> None:
        self.action_move_cursor(0)

    def on_blur(self) -> None:
        self.action_move_cursor(0)

    def action_step_value(self, step: int) -> None:
        self.step_option(self.selected_option, step)

    def action_activate_row(self) -> None:
        if self.selected_option.is_switch:
            self.step_option(self.selected_option, 1)
        else:
            self._prompt_value(self.selected_option)

    def step_option(self, option: Option, step: int) -> None:
        """Set `option` to its next (`step` 1) or previous (-1) value, or prompt for a value if it cannot be stepped."""
        value = self._get_value(option)
        if option.is_switch:
            self._set_value(option, not value)
        elif option.step and isinstance(value, int | float):
            self._set_value(option, option.format_value(max(round(value + step * option.step, 6), 0)))
        elif option.choices:
            choice = _get_adjacent_choice(option.choices, option.format_value(value), step)
            self._set_value(option, option.parse_value(choice))
        else:
            self._prompt_value(option)

    def _format_value(self, option: Option) -> str:
        value = self._get_value(option)
        if option.is_switch:
            return "on" if value else "off"
        return option.format_value(value) or "none"


def _get_adjacent_choice(choices: Sequence[str], current: str, step: int) -> str:
    """Return the next choice in the direction of `step`. `current` may be a number between two choices."""
    if current in choices:
        return choices[(choices.index(current) + step) % len(choices)]
    try:
        candidates = [choice for choice in choices[::step] if (float(choice) - float(current)) * step > 0]
    except ValueError:
        candidates = []
    return (candidates or choices)[0]
