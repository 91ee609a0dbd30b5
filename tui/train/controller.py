"""The state and logic of the Train screen, without Textual."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.runs.history import History
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.run import Run
from glyphtron.core.runs.snapshots import Snapshot, take_snapshot
from glyphtron.core.runs.sweep import Sweep
from glyphtron.core.training.job import Job
from glyphtron.core.training.tasks.registry import TASKS
from glyphtron.tui.options import Option
from glyphtron.tui.task_runner import TaskRunner
from glyphtron.tui.train.plan import PLAN_OPTIONS, TrainPlan
from glyphtron.tui.worker import WORKER_MODULE
lazy from glyphtron.tui.services import ControllerServices, TrainingRequest

RATE_OPTION = next(option for option in PLAN_OPTIONS if option.key == "learning.rate")
LOADING_MESSAGE = "Loading the data…"


class TrainController:
    """`plan` describes the next run, and `monitor` is the displayed one. `on_change` is called after each change."""

    def __init__(self, services: ControllerServices, task_runner: TaskRunner, on_change: Callable[[], None]) -> None:
        self.plan = TrainPlan()
        self.monitor: RunMonitor | None = None
        self.sweep: Sweep | None = None
        self.placeholder = LOADING_MESSAGE  # displayed while there is no snapshot
        self._services, self._task_runner, self._on_change = services, task_runner, on_change
        self._preview: Snapshot | None = None
        self._open_model_when_done = False
        self._is_plan_modified = False  # since the displayed run ended

    @property
    def job(self) -> Job:
        return self.monitor.job if self.monitor else self.plan.job

    @property
    def history(self) -> History:
        return self.monitor.history if self.monitor else History()

    @property
    def snapshot(self) -> Snapshot | None:
        return (self.monitor.snapshot if self.monitor else None) or self._preview

    @property
    def owns_active_run(self) -> bool:
        return self.monitor is not None and self.monitor.is_active and self.monitor.owns_worker

    @property
    def needs_polling(self) -> bool:
        """Whether a sweep or the monitored run is active, unless this process has paused its own worker."""
        if self.sweep:
            return True
        monitor = self.monitor
        return monitor is not None and monitor.is_active and not (monitor.status == "paused" and monitor.owns_worker)

    def restore_plan(self) -> None:
        """Load the plan from the preferences, unless a file or a run has been opened."""
        if self.monitor is None and self.plan == TrainPlan():
            try:
                self.plan = TrainPlan.from_preferences(self._services.preferences)
            except InputError as error:
                self._services.show_error(error)
            self._set_plan(self.plan)

    def set_option_value(self, option: Option, value: object) -> None:
        plan = self.plan.apply_option(option, value)
        if option is RATE_OPTION and self.monitor and self.monitor.is_active:
            self.plan = plan
            self.monitor.update_control(rate=plan.job.recipe.learning.rate)
            self._on_change()
        else:
            self._save_plan(plan)

    def scale_rate(self, factor: float) -> None:
        self.set_option_value(RATE_OPTION, f"{self.plan.job.recipe.learning.rate * factor:.2g}")
        self._services.show_notification(f"The peak learning rate is now {self.plan.job.recipe.learning.rate:g}")

    def open_input(self, path: Path) -> None:
        self._save_plan(self.plan.apply_path(path))

    def is_monitoring(self, run: Run) -> bool:
        return self.monitor is not None and self.monitor.run.directory == run.directory

    def open_run(self, run: Run) -> None:
        monitor = RunMonitor(run)
        monitor.update_snapshot()
        self._release_run()
        self._task_runner.cancel_task()
        self.monitor, self.plan, self._preview = monitor, TrainPlan.from_job(run.job), None
        self._on_change()

    def start_requested_run(self, request: TrainingRequest) -> None:
        """Start a run, and open its model when it completes."""
        plan = TrainPlan(request.preset, request.data, request.base, request.overrides).validate_job()
        self._release_run()
        self._set_plan(plan)
        self._start_run()
        self._open_model_when_done = True
        self._on_change()

    def toggle_run(self) -> None:
        """Start, pause or resume."""
        monitor = self.monitor
        if monitor and monitor.is_active:
            monitor.update_control(paused=not monitor.run.read_control().paused)
        elif monitor and monitor.is_resumable and not self._is_plan_modified:
            monitor.start_worker(WORKER_MODULE)
        else:
            self._start_run()
        self._on_change()

    def step_run(self) -> None:
        if self.monitor is None:
            self._start_run(paused=True)
        elif self.monitor.is_resumable:
            self.monitor.start_worker(WORKER_MODULE, paused=True)
        elif self.monitor.is_active:
            self.monitor.request_step()
        self._on_change()

    def reset_run(self) -> None:
        self.stop_sweep()
        self._release_run()
        self._set_plan(self.plan)

    def forget_deleted_run(self) -> None:
        if self.monitor and not self.monitor.run.directory.exists():
            self.monitor = None
            self._set_plan(self.plan)

    def prepare_exit(self, detach: bool) -> None:
        """Let this app's run continue in the background, or stop it with a checkpoint."""
        if self.monitor and self.monitor.owns_worker:
            self.monitor.update_control(detached=detach, paused=False, stop=not detach)

    def start_sweep(self) -> None:
        self.sweep = self.sweep or Sweep(self.plan.job, {}, WORKER_MODULE)
        self._on_change()

    def stop_sweep(self) -> None:
        sweep, self.sweep = self.sweep, None
        if sweep:
            sweep.stop_trials()

    def request_best_model(self) -> Path:
        if not (self.monitor and self.monitor.history.epochs):
            raise InputError("the model", "is not available before the first epoch ends")
        return self.monitor.request_best_model()

    def open_model(self) -> None:
        self._services.request_open(self.request_best_model(), TASKS[self.job.recipe.kind].consumer)

    def copy_command(self) -> None:
        self._services.copy_text(self.plan.format_command(), "the command")

    def poll_runs(self) -> None:
        if sweep := self.sweep:
            finished_count = sweep.finished_count
            if not sweep.poll_trials():
                self.sweep = None
            if self.sweep is None or sweep.finished_count != finished_count:
                self._on_change()
        if monitor := self.monitor:
            if any([monitor.update_status(), monitor.update_snapshot()]):
                self._on_change()
            if monitor.status == "done" and self._open_model_when_done:
                self._open_model_when_done = False
                self.open_model()

    def handle_preview_error(self, error: Exception) -> None:
        self.placeholder = str(error)
        self._on_change()

    def _save_plan(self, plan: TrainPlan) -> None:
        self._services.update_preferences(**plan.to_preferences())
        self._set_plan(plan)

    def _set_plan(self, plan: TrainPlan) -> None:
        """An active run is unaffected, and results stay visible. New inputs show an untrained model's preview."""
        self.plan = plan
        if self.monitor and self.monitor.is_active:
            self._services.show_notification("This applies to the next run; r resets")
        elif self.monitor and self.monitor.history.epochs and _have_same_inputs(self.monitor.job, plan.job):
            self._services.show_notification("Space starts a new run with this setting")
            self._is_plan_modified = True
        else:
            self.monitor, self._preview, self.placeholder = None, None, LOADING_MESSAGE
            self._task_runner.submit_task(partial(_create_preview, plan.job), self._set_preview)
        self._on_change()

    def _set_preview(self, snapshot: Snapshot) -> None:
        self._preview = snapshot
        self._on_change()

    def _start_run(self, paused: bool = False) -> None:
        self._preview = self.snapshot
        self._release_run()
        self.monitor = RunMonitor(Run.from_job(self.plan.job))
        self.monitor.start_worker(WORKER_MODULE, paused)

    def _release_run(self) -> None:
        """Stop monitoring the run. If it is this app's, stop it with a checkpoint."""
        if self.monitor and self.owns_active_run:
            self.monitor.update_control(stop=True)
        self.monitor = None
        self._open_model_when_done = self._is_plan_modified = False


def _create_preview(job: Job) -> Snapshot:
    return take_snapshot(job.create_task())


def _have_same_inputs(first: Job, second: Job) -> bool:
    return (first.preset, first.data, first.base) == (second.preset, second.data, second.base)
