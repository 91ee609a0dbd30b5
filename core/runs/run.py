"""A run's directory: its job, log, checkpoint, best model and control file."""

import shutil
import time
from functools import cached_property
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import get_data_directory, list_directory, read_bytes, write_bytes
from glyphtron.core.platform import retry_file_operation
from glyphtron.core.serialization import migrate_format
from glyphtron.core.settings import Count, NonNegative, Settings
lazy from glyphtron.core.training.job import MIGRATIONS, Job


class Control(Settings, frozen=True):
    """The content of control.json: requests from other processes to the one that trains."""

    paused: bool = False
    steps: Count = 0  # each increment lets a paused run train one batch
    saves: Count = 0  # each increment requests a checkpoint and the best model
    rate: NonNegative = 0.0  # overrides the recipe's peak rate unless it is 0
    stop: bool = False
    detached: bool = False  # continue after the parent process exits


class Run:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.job_path = directory / "run.json"
        self.log_path = directory / "log.jsonl"
        self.checkpoint_path = directory / "checkpoint.npz"
        self.model_path = directory / "model.npz"
        self.snapshot_path = directory / "snapshot.npz"
        self.stderr_path = directory / "errors.txt"
        self._control_path = directory / "control.json"

    @classmethod
    def from_job(cls, job: Job) -> Run:
        run = cls(_create_run_directory(f"{time.strftime('%Y%m%d-%H%M%S')}-{job.preset}"))
        run.save_job(job)
        return run

    @property
    def name(self) -> str:
        return self.directory.name

    @cached_property
    def start_time(self) -> float:
        """When the run was created, or last resumed from the command line."""
        return self.job_path.stat().st_mtime

    @cached_property
    def job(self) -> Job:
        with wrap_errors(self.job_path, "damaged", ValueError, KeyError, TypeError, RecursionError):
            fields = msgspec.json.decode(read_bytes(self.job_path))
            fields = migrate_format(fields, fields["format"], MIGRATIONS, self.directory, "run")
        return Job.parse(fields, self.job_path)

    def save_job(self, job: Job) -> None:
        with wrap_errors(self.job_path, "a file name is not valid Unicode", UnicodeError):
            write_bytes(self.job_path, msgspec.json.format(msgspec.json.encode(job)))
        self.job = job

    def create_lock(self, timeout: float = 0) -> FileLock:
        """The training process holds this lock. The operating system releases it even after a crash."""
        return FileLock(self.directory / "lock", timeout=timeout)

    def is_running(self) -> bool:
        if not self.directory.exists():  # acquiring the lock would recreate a deleted run's directory
            return False
        try:
            with self.create_lock():
                return False
        except Timeout:
            return True
        except OSError:  # a read-only copy of a run
            return False

    def read_control(self) -> Control:
        try:
            return msgspec.json.decode(read_bytes(self._control_path), type=Control)
        except OSError, ValueError:
            return Control()

    def write_control(self, control: Control) -> None:
        write_bytes(self._control_path, msgspec.json.encode(control))

    def update_control(self, **overrides: object) -> None:
        self.write_control(self.read_control().apply_overrides(overrides))

    def delete_directory(self) -> None:
        if self.is_running():
            raise InputError(self.name, "is still running; stop it first")
        with wrap_errors(self.directory):
            retry_file_operation(lambda: shutil.rmtree(self.directory))


def get_runs_directory() -> Path:
    return get_data_directory() / "runs"


def list_runs() -> list[Run]:
    """Return all runs, newest first. Their jobs are not loaded, so `job` may still raise."""
    directory = get_runs_directory()
    runs = map(Run, list_directory(directory) if directory.is_dir() else [])
    return sorted((run for run in runs if run.job_path.is_file()), key=lambda run: -run.start_time)


def find_run(name: Path | str) -> Run | None:
    """Find a run by its name, its directory, or the path of its job, log or checkpoint."""
    path = Path(name)
    directories = [path]
    if path.name == str(name):
        directories.append(get_runs_directory() / path.name)
    if path.name in ("run.json", "log.jsonl", "checkpoint.npz"):
        directories.append(path.parent)
    runs = (Run(directory.absolute()) for directory in directories)
    return next((run for run in runs if run.job_path.is_file()), None)


def _create_run_directory(stem: str) -> Path:
    parent = get_runs_directory()
    with wrap_errors(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            directory = parent / (stem if number == 1 else f"{stem}-{number}")
            try:
                directory.mkdir()
                break
            except FileExistsError:
                continue
    return directory
