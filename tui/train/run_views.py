"""The views of a run. Each renders the data reported so far, or a placeholder."""

from collections.abc import Sequence

import numpy as np
from textual.strip import Strip

from glyphtron.core.runs.history import History
from glyphtron.core.training.stopping import LIMIT_RULES, compute_rule_progress
from glyphtron.core.training.tasks.registry import TASKS
from glyphtron.tui.theme import Theme
from glyphtron.tui.train.controller import TrainController
from glyphtron.tui.train.gallery import render_examples, render_weight_maps
from glyphtron.tui.widgets.charts import Series, render_bar, render_chart, render_sparkline
from glyphtron.tui.widgets.pane import center_lines, render_message

RULE_LABELS = frozendict(
    epochs="epochs", seconds="time", error="target error", change="min change", patience="patience"
)
FIRST_EPOCH_MESSAGE = "Available after the first epoch."


class RunViews:
    def __init__(self, controller: TrainController) -> None:
        self._controller = controller
        self.log_scale = True

    def render_error(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        errors = [progress.error for progress in self._controller.history.progress]
        sparkline = render_sparkline(theme, errors, width, height)
        return sparkline or render_message(theme, "Press space to train", width, height, "key")

    def render_epochs(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        history = self._controller.history
        columns = " validation accuracy" if history.has_validation_data else "train eval train acc"
        lines = [theme.format_line((f"epoch   error {columns} samples/s   time", "muted"))]
        if not history.epochs:
            return lines + render_message(theme, self._controller.job.recipe.about, width, height - 1)
        best = history.best
        for epoch in history.epochs[-max(height - 1, 1) :]:
            marker, role = ("*", "good") if epoch is best else (" ", "plain")
            lines.append(
                theme.format_line(
                    f"{epoch.number:5}",
                    (f" {_format_error(epoch.error):>7}", "accent"),
                    (f" {_format_error(epoch.validation_error):>11}", "warn"),
                    (f" {epoch.accuracy:7.2%}{marker}", role),
                    (f" {epoch.speed:9,.0f} {_format_duration(epoch.seconds):>5}", "muted"),
                )
            )
        return lines

    def render_predictions(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        if snapshot := self._controller.snapshot:
            return render_examples(theme, snapshot.examples, width, height)
        return render_message(theme, self._controller.placeholder, width, height)

    def render_curves(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        history = self._controller.history
        points = [(progress.epochs, progress.error) for progress in history.progress]
        means = [group.mean(axis=0) for group in np.array_split(points, width) if len(group)]
        x, y = np.reshape(means, (-1, 2)).T.tolist()
        evaluation = Series(
            "validation" if history.has_validation_data else "train eval",
            [epoch.number for epoch in history.epochs],
            [epoch.validation_error for epoch in history.epochs],
            "warn",
        )
        chart = render_chart(theme, [Series("training", x, y, "accent"), evaluation], width, height, self.log_scale)
        return chart or render_message(theme, "The training and validation errors are plotted here.", width, height)

    def render_stop_rules(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        history, recipe = self._controller.history, self._controller.job.recipe
        epochs, seconds = (history.progress[-1].epochs, history.progress[-1].seconds) if history.progress else (0, 0)
        bar_width = max(width - 30, 4)
        lines, remaining_seconds = [], []
        for rule, fraction, _ in compute_rule_progress(recipe.stop, history.epochs, epochs, seconds):
            target = (f" {fraction:4.0%} of {getattr(recipe.stop, rule):g}", "muted")
            lines.append(
                theme.format_line(f" {RULE_LABELS[rule]:13}", *render_bar(fraction, bar_width, "accent"), target)
            )
            if rule in LIMIT_RULES and fraction:
                remaining_seconds.append(seconds / fraction - seconds)
        if history.finished:
            lines.append(theme.format_line((f" ended: {history.finished.reason}", "muted")))
        elif remaining_seconds:
            lines.append(theme.format_line((f" at most {_format_duration(min(remaining_seconds))} left", "muted")))
        saturation = history.epochs[-1].saturation if history.epochs else 0
        label = "dead units" if recipe.network.activation == "relu" else "saturation"
        bar = render_bar(saturation, bar_width, "bad" if saturation > 0.6 else "good")
        return [*lines, Strip([]), theme.format_line(f" {label:13}", *bar, (f" {saturation:4.0%}", "muted"))]

    def render_confusion(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        snapshot, kind = self._controller.snapshot, self._controller.job.recipe.kind
        if not TASKS[kind].has_confusion_matrix:
            return render_message(theme, f"Not defined for a {kind} model; see the worst predictions.", width, height)
        if not (snapshot and snapshot.confusion.size):
            return render_message(theme, FIRST_EPOCH_MESSAGE, width, height)
        counts, labels = snapshot.confusion, snapshot.labels
        errors = counts - np.diag(counts.diagonal())
        cell_width = max(len(str(counts.max())), 2) + 1
        # If not all labels fit, those with the most errors are shown.
        label_count = max(min(height - 1, (width - 4) // cell_width), 1)
        indices = np.sort(np.argsort(-(errors.sum(axis=0) + errors.sum(axis=1)), kind="stable")[:label_count])
        header = [(f"{labels[index][: cell_width - 1]:>{cell_width}}", "strong") for index in indices]
        lines, max_errors = [theme.format_line("   ", *header)], errors.max()
        for row in indices:
            cells = [
                (
                    f"{counts[row, column] or '·':>{cell_width}}",
                    "good" if column == row else _get_error_role(errors[row, column], max_errors),
                )
                for column in indices
            ]
            lines.append(theme.format_line((f"{labels[row][:3]:>3}", "strong"), *cells))
        return center_lines(theme, lines, width, height)

    def render_worst_predictions(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        snapshot = self._controller.snapshot
        if snapshot and snapshot.worst:
            return render_examples(theme, snapshot.worst, width, height)
        message = "No wrong predictions." if self._controller.history.epochs else FIRST_EPOCH_MESSAGE
        return render_message(theme, message, width, height)

    def render_weights(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        if snapshot := self._controller.snapshot:
            labels = snapshot.labels if snapshot.has_map_per_label else []
            return render_weight_maps(theme, snapshot.weight_maps, labels, width, height)
        return render_message(theme, self._controller.placeholder, width, height)


def format_best_accuracy(history: History) -> str:
    """Return "" before the first epoch. An accuracy on training samples is marked as such."""
    if history.best is None:
        return ""
    return f"{history.best.accuracy:.2%}" if history.has_validation_data else f"train {history.best.accuracy:.2%}"


def _format_duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f}s"
    return f"{seconds / 60:.0f}min" if seconds < 6000 else f"{seconds / 3600:.1f}h"


def _format_error(error: float) -> str:
    return f"{error:.4f}" if 0.001 <= error < 10 else f"{error:.2g}"


def _get_error_role(count: int, max_count: int) -> str:
    if not count:
        return "muted"
    return "bad" if 2 * count > max_count else "warn"
