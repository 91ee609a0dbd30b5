"""Training in a run's directory, with a log, checkpoints and control from other processes."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
from filelock import Timeout

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.outputs import check_writable
from glyphtron.core.platform import get_retry_timeout, open_file
from glyphtron.core.runs.checkpoints import compute_fingerprints, restore_checkpoint, save_checkpoint
from glyphtron.core.runs.output import verify_output, write_output
from glyphtron.core.runs.run import Run
from glyphtron.core.runs.snapshots import save_snapshot, take_snapshot
from glyphtron.core.training.events import Event, Finished
from glyphtron.core.training.job import Job
from glyphtron.core.training.threads import limit_blas_threads
from glyphtron.core.training.trainer import REPORT_INTERVAL_SECONDS, Trainer

CHECKPOINT_INTERVAL_SECONDS = 20
MIN_SNAPSHOT_INTERVAL_SECONDS = 0.5
MAX_SNAPSHOT_OVERHEAD = 0.02  # as a fraction of the training time
LOCK_TIMEOUT_SECONDS = 1  # `Run.is_running` in another process holds the lock briefly


class Session:
    """Trains a run, from its start or its checkpoint, until it ends or is stopped.

    `updated_job` replaces the run's job once the checkpoint has been restored with it. If that fails, the run is left
    unchanged. With `force`, the model replaces whatever is at the output path.
    """

    def __init__(self, run: Run, updated_job: Job | None = None, force: bool = False) -> None:
        self.run = run
        self._updated_job, self._force = updated_job, force
        self._fingerprints: dict[str, str] = {}
        self._stop_reason = ""
        self._step_count = self._save_count = 0
        self._next_snapshot_time = 0.0
        self._next_checkpoint_time = time.monotonic() + CHECKPOINT_INTERVAL_SECONDS

    def request_stop(self, reason: str) -> None:
        """Stop with a checkpoint after the next event. A signal handler or another thread may call this."""
        self._stop_reason = reason

    def iter_events(self) -> Iterator[Event]:
        """Train and log. The job's output is written only if a stop rule ends the run."""
        try:
            lock = self.run.create_lock(LOCK_TIMEOUT_SECONDS + get_retry_timeout()).acquire()
        except Timeout as error:
            raise InputError(self.run.name, "is already running") from error
        log_path = self.run.log_path
        with lock, limit_blas_threads(), wrap_errors(log_path), open_file(log_path, "ab", buffering=0) as log:
            if log.tell():
                log.write(b"\n")  # terminates a line that a crash may have truncated
            try:
                for event in self._run_trainer(self._load_trainer()):
                    _append_event(log, event)
                    yield event
            except InputError as error:
                if self._updated_job is None:
                    _append_event(log, Finished("failed", str(error)))
                raise

    def _load_trainer(self) -> Trainer:
        job = self._updated_job or self.run.job
        if job.output:
            verify_output(job, self._force)
        trainer = Trainer(job.create_task())
        byte_count = sum(tensor.nbytes for tensor in trainer.get_tensors().values())
        check_writable(self.run.checkpoint_path, 3 * byte_count)
        if job.output:
            check_writable(Path(job.output), byte_count // 3)
        self._fingerprints = compute_fingerprints(job, trainer.task)
        if self.run.checkpoint_path.exists():
            restore_checkpoint(trainer, self.run.checkpoint_path, self._fingerprints)
        if self._updated_job:
            self.run.save_job(job)
            self._updated_job = None
        return trainer

    def _run_trainer(self, trainer: Trainer) -> Iterator[Event]:
        for event in trainer.iter_events():
            if isinstance(event, Finished):
                yield self._finish_run(trainer, event)
                return
            self._save_periodically(trainer)
            yield event
            self._apply_control(trainer)
            if self._stop_reason:
                yield self._finish_run(trainer, Finished("stopped", self._stop_reason))
                return

    def _save_periodically(self, trainer: Trainer) -> None:
        now = time.monotonic()
        if now >= self._next_snapshot_time or not trainer.report_interval:
            self._save_snapshot(trainer)
            duration = time.monotonic() - now
            self._next_snapshot_time = now + max(duration / MAX_SNAPSHOT_OVERHEAD, MIN_SNAPSHOT_INTERVAL_SECONDS)
        if now >= self._next_checkpoint_time:
            self._save_progress(trainer)

    def _apply_control(self, trainer: Trainer) -> None:
        """Apply control.json, and block while the run is paused."""
        is_saved = False
        while not self._stop_reason:
            control = self.run.read_control()
            trainer.state.rate = control.rate or trainer.state.rate
            trainer.report_interval = 0 if control.paused else REPORT_INTERVAL_SECONDS
            if control.saves > self._save_count:
                self._save_count = control.saves
                self._save_progress(trainer)
            if control.stop:
                self.request_stop("stopped on request")
            elif not control.paused or control.steps > self._step_count:
                self._step_count = min(self._step_count + 1, control.steps)
                return
            elif not is_saved:
                self._save_progress(trainer)
                is_saved = True
            else:
                time.sleep(REPORT_INTERVAL_SECONDS)

    def _finish_run(self, trainer: Trainer, finished: Finished) -> Finished:
        if finished.outcome == "diverged":  # the previous checkpoint is the last usable one
            self._save_best_model(trainer)
            return finished
        self._save_progress(trainer)
        self._save_snapshot(trainer)
        if finished.outcome == "done" and self.run.job.output:
            write_output(self.run.job, self.run.model_path, self._force)
        return finished

    def _save_progress(self, trainer: Trainer) -> None:
        save_checkpoint(trainer, self.run.checkpoint_path, self._fingerprints)
        self._save_best_model(trainer)
        self._next_checkpoint_time = time.monotonic() + CHECKPOINT_INTERVAL_SECONDS

    def _save_best_model(self, trainer: Trainer) -> None:
        if trainer.state.history:
            trainer.build_best_model().save(self.run.model_path, trainer.recipe.half)

    def _save_snapshot(self, trainer: Trainer) -> None:
        snapshot = take_snapshot(trainer.task, trainer.validation)
        with suppress(InputError):  # only monitors read it, so a failed write must not fail the run
            save_snapshot(snapshot, self.run.snapshot_path)


def _append_event(log: IO[bytes], event: Event) -> None:
    log.write(msgspec.json.encode(event) + b"\n")
