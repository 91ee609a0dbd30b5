"""Grid search: one run for each combination of settings, ranked by accuracy."""

import copy
import math
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from glyphtron.core.errors import InputError
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.run import Run
from glyphtron.core.training.job import Job
from glyphtron.core.training.recipe import Recipe

MAX_TRIALS = 500

type Grid = Mapping[str, Sequence[object]]  # values by dotted recipe key


class Sweep:
    """An empty `grid` selects the default one. `entry_module` is passed to `launch_worker`."""

    def __init__(self, job: Job, grid: Grid, entry_module: str) -> None:
        grid = grid or _build_default_grid(job.recipe)
        if (trial_count := math.prod(map(len, grid.values()))) > MAX_TRIALS:
            raise InputError("sweep", f"has {trial_count:,} trials; the limit is {MAX_TRIALS}")
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        template = copy.replace(job, output="", output_digest="", sweep=time.strftime("%Y%m%d-%H%M%S"))
        jobs = [
            copy.replace(template, recipe=job.recipe.apply_overrides(point), note=_format_point(point))
            for point in points
        ]
        self.trials = [RunMonitor(Run.from_job(trial_job)) for trial_job in jobs]
        self._entry_module = entry_module
        self._queue = list(self.trials)
        self._active: list[RunMonitor] = []

    @property
    def finished_count(self) -> int:
        return len(self.trials) - len(self._queue) - len(self._active)

    def poll_trials(self) -> bool:
        """Update the active trials and start queued ones, one per core. Return False once all have ended."""
        for trial in list(self._active):
            if not trial.owns_worker:
                self._active.remove(trial)
            trial.update_status()
        while self._queue and len(self._active) < (os.process_cpu_count() or 1):
            trial = self._queue.pop(0)
            if trial.run.directory.exists():  # the user may have deleted it
                trial.start_worker(self._entry_module)
                self._active.append(trial)
        return bool(self._active)

    def stop_trials(self) -> None:
        """Stop the active trials with a checkpoint, and delete the queued ones."""
        for trial in self._active:
            if trial.is_active and trial.run.directory.exists():
                trial.run.update_control(stop=True)
        while self._queue:
            if (run := self._queue.pop().run).directory.exists():
                run.delete_directory()


def rank_trials(trials: Iterable[RunMonitor]) -> list[RunMonitor]:
    """Sort by accuracy and then by error, best first. Scores on training samples rank below all validation scores."""

    def get_sort_key(trial: RunMonitor) -> tuple[float, ...]:
        best = trial.history.best
        if best is None:
            return (math.inf,)
        return not trial.history.has_validation_data, -best.accuracy, best.validation_error

    return sorted(trials, key=get_sort_key)


def _build_default_grid(recipe: Recipe) -> Grid:
    if recipe.network.counting:  # it uses neither a rate nor a seed
        return {"preparation.size": [16, 28, 50, 100]}
    rates = [float(f"{recipe.learning.rate * factor:.3g}") for factor in (1 / 3, 1, 3)]
    return {"learning.rate": rates, "seed": [recipe.seed, recipe.seed + 1]}


def _format_point(point: Mapping[str, object]) -> str:
    return " ".join(f"{key.rpartition('.')[2]}={_format_value(value)}" for key, value in point.items())


def _format_value(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "none"
    return str(value)
