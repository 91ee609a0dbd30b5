"""The layout of a run's panes. The views that do not fit share one pane, which cycles through them."""

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.strip import Strip

from glyphtron.core.runs.diagnostics import diagnose_run
from glyphtron.tui.theme import Theme
from glyphtron.tui.train.controller import TrainController
from glyphtron.tui.train.run_views import RunViews
from glyphtron.tui.widgets.pane import Pane


class View(NamedTuple):
    title: str
    render: Callable[[Theme, int, int], Sequence[Strip]]


class Dashboard(Vertical):
    def __init__(self, controller: TrainController) -> None:
        super().__init__()
        self._controller = controller
        self._run_views = views = RunViews(controller)
        self._views = {
            "error": View("Error", views.render_error),
            "epochs": View("Epochs", views.render_epochs),
            "examples": View("Predictions", views.render_predictions),
            "curves": View("Curves", views.render_curves),
            "rules": View("Stop rules", views.render_stop_rules),
            "confusion": View("Confusion: label by row, prediction by column", views.render_confusion),
            "worst": View("Worst predictions", views.render_worst_predictions),
            "weights": View("First layer's weights", views.render_weights),
        }
        self._view_index = 0
        self._cycling_pane = Pane(self._render_current_view, title="Predictions")
        self._diagnosis_pane = Pane(self._render_diagnosis, id="diagnosis")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._create_pane("error"), self._create_pane("epochs"), id="metrics")
        yield Horizontal(self._create_pane("curves"), self._create_pane("rules"), id="trends")
        yield Horizontal(self._create_pane("examples"), self._cycling_pane, id="images")
        yield self._diagnosis_pane

    def on_resize(self) -> None:
        self.refresh_content()

    def cycle_view(self) -> None:
        self._view_index += 1
        self._update_caption()
        self._cycling_pane.refresh_content()

    def toggle_log_scale(self) -> None:
        self._run_views.log_scale = not self._run_views.log_scale
        self.refresh_content()

    def refresh_content(self) -> None:
        line_count = len(self._wrap_diagnosis(self.size.width))
        self._diagnosis_pane.display, self._diagnosis_pane.styles.height = line_count > 0, line_count
        self._update_caption()
        for pane in self.query(Pane):
            pane.refresh_content()

    def _create_pane(self, name: str) -> Pane:
        return Pane(self._views[name].render, title=self._views[name].title, id=name)

    def _update_caption(self) -> None:
        name = self._get_current_view_name()
        is_counting_map = name == "weights" and self._controller.job.recipe.network.counting
        scale = f"{'log' if self._run_views.log_scale else 'linear'} scale (g) · " if name == "curves" else ""
        self._cycling_pane.set_caption(
            "Counting maps" if is_counting_map else self._views[name].title, f"{scale}v next"
        )

    def _get_current_view_name(self) -> str:
        fixed_names, index = ["error", "epochs"], self._view_index
        if self.screen.has_class("tall"):
            fixed_names += ["curves", "rules"]
            if self.screen.has_class("wide"):
                fixed_names.append("examples")
                index -= 1  # start with the weights, beside the predictions
        names = [name for name in self._views if name not in fixed_names]
        return names[index % len(names)]

    def _render_current_view(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        return self._views[self._get_current_view_name()].render(theme, width, height)

    def _wrap_diagnosis(self, width: int) -> list[str]:
        diagnosis = diagnose_run(self._controller.history, self._controller.job.recipe)
        return wrap(str(diagnosis), max(width - 2, 1)) if diagnosis else []

    def _render_diagnosis(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        return [theme.format_line((f" {line}", "warn")) for line in self._wrap_diagnosis(width)]
