"""The `glyphtron train` command."""

import signal
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.runs.diagnostics import diagnose_run
from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import Control, Run
from glyphtron.core.runs.session import Session
from glyphtron.core.text.escaping import escape_controls
from glyphtron.core.training.events import Epoch, Event, Progress, Started
from glyphtron.core.training.recipe import resolve_recipe_path
from glyphtron.core.training.stopping import compute_rule_progress
from glyphtron.tui.arguments import parse_name_or_path
from glyphtron.tui.cli.jobs import add_job_arguments, build_job
from glyphtron.tui.command_line import format_command
from glyphtron.tui.options import get_overrides
from glyphtron.tui.options.train import TRAIN_OPTIONS
from glyphtron.tui.terminal.signals import StopSignals
from glyphtron.tui.terminal.status_line import StatusLine
lazy from glyphtron.tui.cli.resume import build_resumed_job, select_run


def add_arguments(parser: ArgumentParser) -> None:
    add_job_arguments(parser)
    parser.add_argument(
        "--resume",
        nargs="?",
        const="",
        type=parse_name_or_path,
        metavar="RUN",
        help="resume a run; by default the latest",
    )
    parser.add_argument("--show-recipe", action="store_true", help="print the preset's recipe, to copy and edit")


def run_command(arguments: Namespace) -> int:
    overrides = get_overrides(arguments, TRAIN_OPTIONS)
    if arguments.show_recipe:
        if overrides:
            raise ArgumentTypeError("--show-recipe prints a preset without overrides; edit the printed recipe instead")
        print(resolve_recipe_path(arguments.preset or "fast").read_text(encoding="utf-8"), end="")
        return 0
    with StatusLine() as status:
        if arguments.resume is not None:
            resumed_run = select_run(arguments, status)
            job = build_resumed_job(resumed_run, arguments)
            resumed_run.write_control(Control(rate=job.recipe.learning.rate if "learning.rate" in overrides else 0))
            return _run_session(Session(resumed_run, job, arguments.force), status)
        new_run = Run.from_job(build_job(arguments, overrides))
        try:
            return _run_session(Session(new_run, force=arguments.force), status)
        finally:
            if not History(new_run.log_path).started:
                new_run.delete_directory()


def _run_session(session: Session, status: StatusLine) -> int:
    run, history = session.run, History(session.run.log_path)
    with StopSignals(session) as signals:
        for event in session.iter_events():
            signals.install_handlers()
            history.add_event(event)
            _report_event(event, history, run, status)
    finished = history.finished
    assert finished
    if diagnosis := diagnose_run(history, run.job.recipe):
        status.print_message(diagnosis)
    if finished.outcome == "stopped":
        command = format_command("train", "--resume", Path(run.name))
        status.print_message(f"{finished.reason}; resume with: {command}")
        return 128 + (signals.received_signal or signal.SIGINT)
    if finished.outcome == "diverged":
        location = f"; the best weights are in {run.model_path}" if run.model_path.exists() else ""
        raise InputError(run.name, finished.reason + location)
    status.print_message(f"stopped: {finished.reason}")
    print(f"{escape_controls(run.job.output or run.model_path)}: {_format_result(history)}")
    return 0


def _format_result(history: History) -> str:
    best = history.best
    assert best
    assert history.started
    if history.has_validation_data:
        count = history.started.validation_samples
        return f"{best.accuracy:.2%} on validation data, epoch {best.number} ({count:,} held out)"
    return f"no validation data, epoch {best.number}"


def _report_event(event: Event, history: History, run: Run, status: StatusLine) -> None:
    match event:
        case Started():
            status.print_message(f"run {run.name}: {event.samples:,} samples per epoch, {event.weights:,} weights")
            labels = textwrap.shorten(" ".join(event.labels), 64, placeholder=" …")
            status.print_message(f"{len(event.labels):,} labels: {labels}")
            if history.has_validation_data:
                status.print_message("epoch     error  validation  accuracy  samples/s     time")
            else:
                status.print_message("no validation data: the scores below are measured on training samples")
                status.print_message("epoch     error  eval error  accuracy  samples/s     time")
        case Progress():
            rules = compute_rule_progress(run.job.recipe.stop, history.epochs, event.epochs, event.seconds)
            text = f"epoch {event.epochs:.2f}, error {event.error:.4f}, {event.speed:,.0f} samples/s"
            status.show_progress(max(rule.fraction for rule in rules), text)
        case Epoch():
            scores = f"{event.error:9.4f} {event.validation_error:11.4f} {event.accuracy:9.2%}"
            status.print_message(f"{event.number:5} {scores} {event.speed:10,.0f} {event.seconds:7.1f}s")
