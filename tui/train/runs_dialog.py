"""The dialog that compares, opens and deletes earlier runs or the trials of a sweep."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget

from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.run import Run
from glyphtron.tui.dialogs.dialog import Dialog
from glyphtron.tui.dialogs.prompt import Question, create_text_pane
from glyphtron.tui.theme import SERIES_ROLES, Theme
from glyphtron.tui.train.run_list import RunList
from glyphtron.tui.train.run_views import format_best_accuracy
from glyphtron.tui.widgets.charts import Series, render_chart
from glyphtron.tui.widgets.cursor_list import CursorList
from glyphtron.tui.widgets.pane import Pane, render_message

POLL_INTERVAL_SECONDS = 0.3
TABLE_HEADER = "  started          accuracy epochs  status   description"


class RunTable(CursorList):
    def __init__(self, runs: RunList, on_move: Callable[[], object], on_select: Callable[[Run], object]) -> None:
        super().__init__()
        self._runs, self._on_move, self._on_select = runs, on_move, on_select

    @property
    def selected(self) -> RunMonitor | None:
        return self._runs.monitors[self.cursor] if self._runs.monitors else None

    @property
    def compared(self) -> list[RunMonitor]:
        return self._runs.list_compared(self.cursor, len(SERIES_ROLES))

    def count_rows(self) -> int:
        return len(self._runs.monitors)

    def render_row(self, index: int, width: int) -> Strip:
        monitor, compared = self._runs.monitors[index], self.compared
        job, history = monitor.job, monitor.history
        description = job.note or f"{job.preset} on {Path(job.data).name or 'fonts'}"
        start_time = time.strftime("%m-%d %H:%M", time.localtime(monitor.run.start_time))
        results = f"{format_best_accuracy(history):>13} {len(history.epochs):6}"
        text = f" {start_time} {results}  {monitor.status:9}{description}"
        marker = ("■", SERIES_ROLES[compared.index(monitor)]) if monitor in compared else " "
        return self.color_theme.format_line(marker, (f"{text:{width}}", "cursor" if index == self.cursor else "plain"))

    def handle_cursor_move(self) -> None:
        self._on_move()

    def action_activate_row(self) -> None:
        if self.selected:
            self._on_select(self.selected.run)


class RunsDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_mark", show=False),
        Binding("x", "delete_run", show=False),
        Binding("q,l", "close_dialog", show=False),
    ]

    def __init__(self, on_select: Callable[[Run], object], trials: Sequence[RunMonitor] = ()) -> None:
        title = "Sweep, best first" if trials else "Runs"
        super().__init__(title, "space compares · enter opens · x deletes · esc", large=True)
        self._runs = RunList(trials)
        self._chart = Pane(self._render_chart, id="chart", title="Error rate")
        self._table = RunTable(
            self._runs, self._chart.refresh_content, lambda run: self.dismiss_and_call(partial(on_select, run))
        )

    def compose_contents(self) -> Iterable[Widget]:
        yield create_text_pane([(TABLE_HEADER, "muted")])
        yield self._table
        yield self._chart

    def on_mount(self) -> None:
        self._poll_runs()

    def action_toggle_mark(self) -> None:
        if self._table.selected:
            self._runs.toggle_mark(self._table.selected)
            self._table.action_move_cursor(1)

    def action_delete_run(self) -> None:
        if monitor := self._table.selected:
            text = f"This deletes the run {monitor.run.name}, with its checkpoint and its model."
            answers = {"y": ("delete it", partial(self._delete_run, monitor))}
            self.services.show_dialog(Question("Delete?", text, answers))

    def _delete_run(self, monitor: RunMonitor) -> None:
        self._runs.delete_run(monitor)
        self._table.action_move_cursor(0)

    def _poll_runs(self) -> None:
        if self._runs.update_statuses():
            self.set_timer(POLL_INTERVAL_SECONDS, self._poll_runs)
        self._table.action_move_cursor(0)

    def _render_chart(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        series = []
        for monitor, role in zip(self._table.compared, SERIES_ROLES, strict=False):
            name, epochs = monitor.job.note or monitor.job.preset, monitor.history.epochs
            if not monitor.history.has_validation_data:
                name += " (train)"
            series.append(
                Series(name, [epoch.number for epoch in epochs], [1 - epoch.accuracy for epoch in epochs], role)
            )
        message = "No epoch has ended yet." if self._runs.monitors else "There are no runs yet."
        return render_chart(theme, series, width, height, percent=True) or render_message(theme, message, width, height)
