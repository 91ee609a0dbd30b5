"""The state of the list of runs, without Textual."""

from collections.abc import Sequence
from contextlib import suppress

from glyphtron.core.errors import InputError
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.run import list_runs
from glyphtron.core.runs.sweep import rank_trials

MAX_RUNS = 200
DEFAULT_COMPARED_TRIALS = 3


class RunList:
    """The ranking of `trials`, or without any, the most recent runs."""

    def __init__(self, trials: Sequence[RunMonitor] = ()) -> None:
        self.is_ranked = bool(trials)
        self.monitors = [trial for trial in trials if trial.run.directory.exists()]
        self._marked: list[RunMonitor] = []
        if not trials:
            for run in list_runs()[:MAX_RUNS]:
                with suppress(InputError):  # one damaged run must not hide the others
                    self.monitors.append(RunMonitor(run))

    def update_statuses(self) -> bool:
        """Return whether any status may still change."""
        for monitor in self.monitors:
            monitor.update_status()
        if self.is_ranked:
            self.monitors = rank_trials(self.monitors)
        return any(monitor.is_active or (self.is_ranked and monitor.status == "waiting") for monitor in self.monitors)

    def list_compared(self, cursor: int, limit: int) -> list[RunMonitor]:
        """Return the marked runs, or else the best trials, and the run at `cursor`: at most `limit` in total."""
        others = self._marked or (self.monitors[:DEFAULT_COMPARED_TRIALS] if self.is_ranked else [])
        return list(dict.fromkeys([*others[1 - limit :], *self.monitors[cursor : cursor + 1]]))

    def toggle_mark(self, monitor: RunMonitor) -> None:
        if monitor in self._marked:
            self._marked.remove(monitor)
        else:
            self._marked.append(monitor)

    def delete_run(self, monitor: RunMonitor) -> None:
        monitor.run.delete_directory()
        self.monitors.remove(monitor)
        if monitor in self._marked:
            self._marked.remove(monitor)
