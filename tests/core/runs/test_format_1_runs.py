"""Runs that release 0.1.0 stored."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import read
from glyphtron.core.runs.history import History
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.run import Run, get_runs_directory, list_runs
from support import ROOT, render_text, run_command

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"


def copy_run(name):
    run = Run(shutil.copytree(FIXTURES / name, get_runs_directory() / name))
    shutil.copy(FIXTURES / "symbols.npz", ".")
    run.job_path.write_bytes(run.job_path.read_bytes().replace(b"/home/user/data", Path.cwd().as_posix().encode()))
    return run


@pytest.mark.parametrize(
    ("name", "status", "epoch_count", "labels"),
    [
        ("run", "done", 2, "7AЖ"),
        ("stopped-run", "stopped", 1, "7+AXř"),
        ("stopped-data-run", "stopped", 1, "7+AXř"),
        ("sweep-run", "done", 1, "7+AXř"),
    ],
)
def test_a_run_is_listed_with_its_status_and_snapshot(name, status, epoch_count, labels):
    copy_run(name)
    (monitor,) = map(RunMonitor, list_runs())
    assert monitor.update_snapshot()
    assert (monitor.status, len(monitor.history.epochs), monitor.snapshot.labels) == (status, epoch_count, list(labels))


@pytest.mark.parametrize("name", ["stopped-run", "stopped-data-run"])
def test_a_stopped_run_resumes_to_the_results_of_the_release(name):
    run, expected = copy_run(name), json.loads((FIXTURES / "expected.json").read_bytes())["resume"][name]
    assert run_command("train", "--resume", name).returncode == 0
    history = History(run.log_path)
    assert history.started.epochs == expected["resumed_at_epochs"]
    for epoch, fields in zip(history.epochs, expected["epochs"], strict=True):
        assert {key: getattr(epoch, key) for key in fields} == pytest.approx(fields, abs=2e-3)
    assert {"header", "network.0.weights", "optimizer.steps"} <= set(np.load(run.checkpoint_path))
    assert load_model(run.job.output or run.model_path).header.scores["epoch"] == 3


@pytest.mark.parametrize("name", ["run", "sweep-run"])
def test_a_finished_run_resumes_with_more_epochs(name):
    run = copy_run(name)
    epochs = History(run.log_path).epochs
    assert run_command("train", "--resume", name, "--epochs", len(epochs) + 1).returncode == 0
    assert History(run.log_path).epochs[:-1] == epochs


def test_the_model_of_a_run_recognizes_its_labels():
    assert [read(render_text(letter, 40), FIXTURES / "run" / "model.npz").text for letter in "AЖ7"] == list("AЖ7")


def test_a_newer_format_is_refused():
    run = copy_run("run")
    run.job_path.write_text('{"format": 3}')
    with pytest.raises(InputError, match="has run format 3"):
        RunMonitor(run)
