"""The status of a run that trains in another process, and control of that process."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from glyphtron.core.errors import InputError
from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import Run
from glyphtron.core.runs.snapshots import Snapshot, load_snapshot
from glyphtron.core.runs.worker import launch_worker
from glyphtron.core.training.events import Outcome

type RunStatus = Literal["waiting", "loading", "running", "paused"] | Outcome

ACTIVE_STATUSES = ("loading", "running", "paused")
SAVE_TIMEOUT_SECONDS = 2


class RunMonitor:
    """The constructor raises InputError if the run's job cannot be loaded."""

    def __init__(self, run: Run) -> None:
        self.run, self.job = run, run.job
        self.history = History(run.log_path)
        self.status: RunStatus = "waiting"
        self.snapshot: Snapshot | None = None
        self._worker: subprocess.Popen[bytes] | None = None
        self._snapshot_mtime = 0
        self.update_status()

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE_STATUSES

    @property
    def is_resumable(self) -> bool:
        return self.status in ("waiting", "stopped")

    @property
    def owns_worker(self) -> bool:
        """Whether the run trains in a child of this process, and so stops when this process exits."""
        return self._worker is not None and self._worker.poll() is None

    @property
    def end_reason(self) -> str:
        if self.history.finished:
            return self.history.finished.reason
        if self._worker:
            return f"the worker exited with status {self._worker.returncode} and logged no result"
        return "the training process logged no result" if self.history.started else "not started"

    def start_worker(self, entry_module: str, paused: bool = False) -> None:
        """Start the run, or resume it from its checkpoint."""
        self._worker = launch_worker(self.run, entry_module, paused)
        self.history.finished = None
        self.status = "loading"

    def update_control(self, **overrides: object) -> None:
        self.run.update_control(**overrides)
        self.update_status()

    def request_step(self) -> None:
        self.update_control(paused=True, steps=self.run.read_control().steps + 1)

    def request_best_model(self) -> Path:
        """Return the path of the best model so far, after asking an active run to write it."""
        path = self.run.model_path
        if self.is_active:
            mtime, deadline = _get_mtime(path), time.monotonic() + SAVE_TIMEOUT_SECONDS
            self.run.update_control(saves=self.run.read_control().saves + 1)
            while _get_mtime(path) == mtime and self.run.is_running():
                if path.exists() and time.monotonic() > deadline:  # use the previous save rather than block
                    break
                time.sleep(0.02)
        return path

    def update_status(self) -> bool:
        """Read the log, and return whether the history or the status has changed."""
        # Liveness is checked first, or a worker that finishes in between would appear to have crashed.
        is_alive = self.owns_worker or self.run.is_running()
        has_new_events = self.history.read_new_events()
        previous, self.status = self.status, self._compute_status(is_alive)
        return has_new_events or self.status != previous

    def update_snapshot(self) -> bool:
        """Load the snapshot if it has changed, and return whether it has."""
        with suppress(InputError, OSError):
            if (mtime := _get_mtime(self.run.snapshot_path)) != self._snapshot_mtime:
                self.snapshot, self._snapshot_mtime = load_snapshot(self.run.snapshot_path), mtime
                return True
        return False

    def _compute_status(self, is_alive: bool) -> RunStatus:
        if self.history.finished:
            return self.history.finished.outcome
        if is_alive:
            if not self.history.started:
                return "loading"
            return "paused" if self.run.read_control().paused else "running"
        if self._worker:
            return "failed"
        return "stopped" if self.history.started else "waiting"


def _get_mtime(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
