"""The `glyphtron sweep` command."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from glyphtron.core.errors import InputError
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.output import write_output
from glyphtron.core.runs.sweep import Sweep, rank_trials
from glyphtron.core.text.escaping import escape_controls
from glyphtron.core.training.threads import limit_blas_threads
from glyphtron.tui.cli.jobs import add_job_arguments, build_job
from glyphtron.tui.options import apply_arguments, get_overrides
from glyphtron.tui.options.train import TRAIN_OPTIONS
from glyphtron.tui.terminal.status_line import StatusLine
from glyphtron.tui.worker import WORKER_MODULE

POLL_INTERVAL_SECONDS = 0.05


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "After the data, give flags several values, as in --hidden 100 300. By default: 3 rates, 2 seeds."
    add_job_arguments(parser, multiple_values=True)


def run_command(arguments: Namespace) -> int:
    overrides = get_overrides(arguments, TRAIN_OPTIONS)
    value_lists = {key: value if isinstance(value, list) else [value] for key, value in overrides.items()}
    job = build_job(arguments, {key: values[0] for key, values in value_lists.items()})
    grid = {
        key: [apply_arguments(job.recipe, {key: value}, TRAIN_OPTIONS).get_value(key) for value in values]
        for key, values in value_lists.items()
        if len(values) > 1
    }
    with limit_blas_threads():
        job.create_task()  # reports invalid data once, before any trial starts
    sweep = Sweep(job, grid, WORKER_MODULE)
    with StatusLine() as status:
        _wait_for_trials(sweep, status)
        trials = rank_trials(sweep.trials)
        _print_ranking(trials)
        best = next((trial for trial in trials if trial.status == "done"), None)
        if best is None:
            raise InputError("sweep", f"none of the {len(trials)} trials completed")
        if not best.history.has_validation_data:
            status.print_message("no validation data: the ranking is measured on training samples")
        if job.output:
            write_output(job, best.run.model_path, arguments.force)
        status.print_message(f"the best model is {job.output or best.run.model_path}")
    return 0


def _wait_for_trials(sweep: Sweep, status: StatusLine) -> None:
    trial_count = len(sweep.trials)
    try:
        while sweep.poll_trials():
            status.show_progress(sweep.finished_count / trial_count, f"{sweep.finished_count} of {trial_count} trials")
            time.sleep(POLL_INTERVAL_SECONDS)
    except KeyboardInterrupt:
        sweep.stop_trials()
        raise
    status.clear_progress()


def _print_ranking(trials: Sequence[RunMonitor]) -> None:
    split = "validation" if trials[0].history.has_validation_data else "training"
    print(f"rank  accuracy  {split:>10} error  settings")
    for rank, trial in enumerate(trials, 1):
        best = trial.history.best
        scores = f"{best.accuracy:9.2%} {best.validation_error:17.4f}" if best else ""
        description = trial.job.note
        if not trial.history.has_validation_data:
            description += "  (on training samples)"
        if trial.status != "done":
            description += f"  ({trial.end_reason})"
        print(f"{rank:4} {scores:27}  {escape_controls(description)}")
