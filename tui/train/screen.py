"""The Train screen, which connects keys, dialogs and the dashboard to its controller."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from textual.timer import Timer
from textual.widget import Widget

from glyphtron.core.nn.model import MODEL_OUTPUT
from glyphtron.core.runs.output import copy_model
from glyphtron.core.runs.run import Run, find_run
from glyphtron.tui.dialogs.files import FileDialog
from glyphtron.tui.dialogs.prompt import Question
from glyphtron.tui.dialogs.save import prompt_save
from glyphtron.tui.main_screen import MainScreen
from glyphtron.tui.options import Option
from glyphtron.tui.services import TrainingRequest
from glyphtron.tui.theme import TextPart
from glyphtron.tui.train.bindings import TRAIN_BINDINGS
from glyphtron.tui.train.controller import TrainController
from glyphtron.tui.train.dashboard import Dashboard
from glyphtron.tui.train.plan import DATA_OPTION, PLAN_OPTIONS
from glyphtron.tui.train.run_views import format_best_accuracy
lazy from glyphtron.tui.train.runs_dialog import RunsDialog

POLL_INTERVAL_SECONDS = 0.2
IDLE_TIMEOUT_SECONDS = 2  # polling continues this long after a change, to receive the result of a step
STATUS_ROLES = frozendict(running="good", done="good", diverged="bad", failed="bad")
STATUS_HINTS = frozendict(waiting="  space starts", stopped="  space resumes", done="  u uses the model")


class TrainScreen(MainScreen):
    NAME, OPTIONS = "train", PLAN_OPTIONS
    BINDINGS = TRAIN_BINDINGS

    def __init__(self) -> None:
        super().__init__()
        self.controller = TrainController(self.services, self.task_runner, self._handle_change)
        self.dashboard = Dashboard(self.controller)
        self._timer: Timer | None = None
        self._last_change_time = 0.0

    def compose_body(self) -> Iterable[Widget]:
        yield self.dashboard

    def on_mount(self) -> None:
        self._timer = self.set_interval(POLL_INTERVAL_SECONDS, self._poll_runs, pause=True)
        self.services.quit_guard = self._confirm_quit
        self.call_after_refresh(self.controller.restore_plan)

    def on_unmount(self) -> None:
        self.controller.stop_sweep()

    def on_screen_resume(self) -> None:
        self.controller.forget_deleted_run()
        self._handle_change()

    def get_status(self) -> Sequence[TextPart]:
        monitor, job = self.controller.monitor, self.controller.job
        status = monitor.status if monitor else "ready"
        sources = [job.data] if job.data else list(job.recipe.data.fonts)
        source = Path(sources[0]).name[:24] if len(sources) == 1 else "fonts"
        accuracy = format_best_accuracy(self.controller.history)
        return [
            (f"{job.preset} on {source}  ", "muted"),
            (status, STATUS_ROLES.get(status, "warn")),
            (f"  {accuracy}" if accuracy else "", "strong"),
        ]

    def get_detail(self) -> Sequence[TextPart]:
        monitor, sweep = self.controller.monitor, self.controller.sweep
        if sweep:
            progress = f"Sweep: {sweep.finished_count} of {len(sweep.trials)} trials done."
            return [(progress, "warn"), ("  w shows it, r stops it", "muted")]
        if monitor and not monitor.is_active:
            role = "bad" if STATUS_ROLES.get(monitor.status) == "bad" else "plain"
            return [(monitor.end_reason, role), (STATUS_HINTS.get(monitor.status, ""), "muted")]
        if monitor and monitor.history.progress:
            last = monitor.history.progress[-1]
            rates = f"rate {last.rate:.3g}  {last.speed:,.0f} samples/s"
            return [(f"epoch {last.epochs:.3f}  error {last.error:.4f}  {rates}", "muted")]
        return self.format_command_line(self.controller.plan.format_command(abbreviate=True))

    def get_option_value(self, option: Option) -> object:
        return self.controller.plan.get_option_value(option)

    def set_option_value(self, option: Option, value: object) -> None:
        self.controller.set_option_value(option, value)

    def open_path(self, path: Path) -> None:
        if run := find_run(path):
            self._open_run(run)
        else:
            self.controller.open_input(path)

    def handle_training_request(self, request: TrainingRequest) -> None:
        self._confirm_stop(partial(self.controller.start_requested_run, request))

    def handle_error(self, error: Exception) -> None:
        super().handle_error(error)
        self.controller.handle_preview_error(error)

    def action_toggle_run(self) -> None:
        self.controller.toggle_run()

    def action_step_run(self) -> None:
        self.controller.step_run()

    def action_reset_run(self) -> None:
        self.controller.reset_run()

    def action_scale_rate(self, factor: float) -> None:
        self.controller.scale_rate(factor)

    def action_cycle_view(self) -> None:
        self.dashboard.cycle_view()

    def action_toggle_log_scale(self) -> None:
        self.dashboard.toggle_log_scale()

    def action_open_input(self) -> None:
        self.services.show_dialog(FileDialog(DATA_OPTION.help.capitalize(), self.open_path, allow_directories=True))

    def action_copy_command(self) -> None:
        self.controller.copy_command()

    def action_save_model(self) -> None:
        job, save = self.controller.job, partial(copy_model, self.controller.request_best_model())
        prompt_save(
            self.services,
            "The best model so far.",
            f"{job.preset}-model.npz",
            save,
            job.list_inputs(),
            get_output_kind=lambda _: MODEL_OUTPUT,
        )

    def action_open_model(self) -> None:
        self.controller.open_model()

    def action_list_runs(self) -> None:
        sweep = self.controller.sweep
        self.services.show_dialog(RunsDialog(self._open_run, sweep.trials if sweep else ()))

    def action_start_sweep(self) -> None:
        self.controller.start_sweep()
        self.action_list_runs()

    def _open_run(self, run: Run) -> None:
        if not self.controller.is_monitoring(run):
            self._confirm_stop(partial(self.controller.open_run, run))

    def _confirm_stop(self, callback: Callable[[], None]) -> None:
        """Call `callback`, which replaces the current run, after a confirmation if that stops the run."""
        if self.controller.owns_active_run:
            answers = {"y": ("stop it with a checkpoint", callback)}
            self.services.show_dialog(Question("Stop the run?", "A run is still training.", answers))
        else:
            callback()

    def _confirm_quit(self) -> bool:
        has_sweep = self.controller.sweep is not None
        if not (has_sweep or self.controller.owns_active_run):
            return False
        answers = {"q": ("stop it with a checkpoint, and quit", partial(self._exit_app, detach=False))}
        if not has_sweep:
            answers["d"] = ("leave it running, and quit", partial(self._exit_app, detach=True))
        self.services.show_dialog(Question("Quit?", f"A {'sweep' if has_sweep else 'run'} is still training.", answers))
        return True

    def _exit_app(self, detach: bool) -> None:
        self.controller.prepare_exit(detach)
        self.app.exit()

    def _poll_runs(self) -> None:
        """The timer pauses when nothing can change, so that an idle app uses no CPU time."""
        with self.services.report_errors():
            self.controller.poll_runs()
        is_idle = time.monotonic() > self._last_change_time + IDLE_TIMEOUT_SECONDS
        if self._timer and is_idle and not self.controller.needs_polling:
            self._timer.pause()

    def _handle_change(self) -> None:
        self._last_change_time = time.monotonic()
        if self._timer and (self.controller.monitor or self.controller.sweep):
            self._timer.resume()
        if self.is_shown:
            self.dashboard.refresh_content()
            self.form.refresh_content()
            self.refresh_bars()
