"""Dialogs that prompt for a line of text or a single-key choice."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from textwrap import wrap

from textual import events
from textual.widget import Widget
from textual.widgets import Input

from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.dialogs.dialog import Dialog
from glyphtron.tui.theme import TextPart
from glyphtron.tui.widgets.pane import Pane

type Answer = tuple[str, Callable[[], object]]  # description and callback

TEXT_WIDTH = 66


def create_text_pane(*rows: Iterable[TextPart]) -> Pane:
    pane = Pane(lambda theme, *_: [theme.format_line(*row) for row in rows])
    pane.styles.height = len(rows)
    return pane


class Prompt(Dialog):
    def __init__(self, title: str, explanation: str, initial_text: str, on_submit: Callable[[str], object]) -> None:
        super().__init__(title.capitalize(), "enter accepts · esc cancels")
        self._explanation = explanation
        self._initial_text = initial_text
        self._submit = on_submit

    def compose_contents(self) -> Iterable[Widget]:
        yield create_text_pane(*([(line, "muted")] for line in wrap(self._explanation, TEXT_WIDTH)))
        yield Input(escape_controls(self._initial_text))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss_and_call(partial(self._submit, event.value))


class Question(Dialog):
    def __init__(self, title: str, text: str, answers: Mapping[str, Answer]) -> None:
        """`answers` maps each key to its answer."""
        super().__init__(title, "esc cancels")
        self._text = text
        self._answers = answers

    def compose_contents(self) -> Iterable[Widget]:
        rows: list[list[TextPart]] = [[line] for line in wrap(self._text, TEXT_WIDTH)]
        rows.append([])
        for key, (description, _) in self._answers.items():
            rows.append([(f"  {key}  ", "key"), description])
        yield create_text_pane(*rows)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self._select_answer(event.key)

    def on_click(self, event: events.Click) -> None:
        # A negative index, because the answers are the last rows.
        index = event.screen_y - self.query_one(Pane).region.bottom
        if -len(self._answers) <= index < 0:
            self._select_answer(list(self._answers)[index])

    def _select_answer(self, key: str) -> None:
        _, callback = self._answers[key]
        self.dismiss_and_call(callback)
