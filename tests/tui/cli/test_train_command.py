"""The train and sweep commands."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from glyphtron.core.nn.model import is_model, load_model
from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import list_runs
from glyphtron.core.training.recipe import resolve_recipe_path
from support import COMMAND, MONO, run_command, save_shapes, wait_until

TINY = ("--preset", "textbook", "--hidden", "3", "--batch", "32", "--epochs", "1")


def train_run(*arguments):
    assert run_command("train", save_shapes(), *TINY, *arguments).returncode == 0
    return list_runs()[0]


def test_flags_override_the_recipe_and_the_model_evaluates():
    flags = ["--hidden", "9,5", "--initial", "-.5,.5", "--rate", ".5", "--epochs", "4", "--seed", "3"]
    result = run_command("train", save_shapes(), "--preset", "textbook", *flags, "-o", "m.npz")
    assert ("reached 4 epochs" in result.stderr, result.stdout.count("\n")) == (True, 1)
    header = load_model("m.npz").header
    assert (header.architecture.hidden, header.architecture.initial, header.recipe["seed"]) == ((9, 5), (-0.5, 0.5), 3)
    data = dict(np.load("shapes.npz"))
    data["labels"][:6] = 2
    np.savez("test.npz", **data)
    report = json.loads(run_command("eval", "m.npz", "test.npz", "--json").stdout)
    assert (report["accuracy"], sorted(report["confusions"])) == (596 / 600, [["2", "0", 2], ["2", "1", 2]])
    assert "█" in run_command("eval", "m.npz", "test.npz").stdout


@pytest.mark.parametrize("command", [["train"], ["sweep", "--seed", "1", "2"]], ids=["train", "sweep"])
def test_only_force_replaces_a_data_set(command):
    content = save_shapes("test.npz").read_bytes()
    arguments = [command[0], save_shapes(), *TINY, *command[1:], "-o"]
    assert "--force" in run_command(*arguments, "test.npz").stderr
    assert "standard output" in run_command(*arguments, "-").stderr
    assert (Path("test.npz").read_bytes(), Path("-").exists(), list_runs()) == (content, False, [])
    assert run_command(*arguments, "test.npz", "--force").returncode == 0
    assert is_model(Path("test.npz"))


def test_resume_replaces_its_own_model_but_not_a_newer_one():
    run = train_run("-o", "out.npz")
    assert run_command("train", "--resume", "--epochs", 2).returncode == 0
    load_model("digits").save("out.npz")
    content, job = Path("out.npz").read_bytes(), run.job_path.read_bytes()
    assert "was written after this run started" in run_command("train", "--resume", run.name, "--epochs", 3).stderr
    assert (Path("out.npz").read_bytes(), run.job_path.read_bytes()) == (content, job)
    assert History(run.log_path).finished.outcome == "done"
    assert run_command("train", "--resume", run.name, "--epochs", 3, "--force").returncode == 0
    assert load_model("out.npz").labels == ("0", "1", "2")


def test_resume_accepts_the_same_inputs_and_refuses_different_ones():
    run = train_run()
    Path("textbook.toml").write_text(resolve_recipe_path("textbook").read_text().replace("0.2", "0.3"))
    for arguments, name in [
        ([shutil.copy("shapes.npz", "other.npz")], "the data set"),
        (["--preset", "fast"], "--preset"),
        (["--preset", "textbook.toml"], "--preset"),
        (["--font", MONO], "--font"),
        (["--from", "digits"], "--from"),
        (["--seed", "5"], "--seed"),
    ]:
        result = run_command("train", *arguments, "--resume", run.name)
        assert (result.returncode, f"{name} differs" in result.stderr) == (2, True)
    assert "no such run with these inputs" in run_command("train", "other.npz", "--resume").stderr
    assert run_command("train", "./shapes.npz", *TINY, "--resume").returncode == 0


def test_a_damaged_run_does_not_block_resuming_the_others():
    run = train_run()
    (shutil.copytree(run.directory, run.directory.with_name("damaged")) / "run.json").write_text("{")
    result = run_command("train", "shapes.npz", "--resume", "--epochs", 2)
    assert "skipping a run" in result.stderr
    assert len(History(run.log_path).epochs) == 2


def test_control_codes_in_the_output_name_are_escaped():
    result = run_command("train", save_shapes(), *TINY, "-o", "a\x1b[31m.npz")
    assert (result.returncode, "\x1b" in result.stdout + result.stderr) == (0, False)


def test_scores_on_training_samples_are_not_reported_as_validation():
    result = run_command("train", save_shapes(), *TINY, "--validation", 0, "-o", "out.npz")
    assert result.stdout.endswith("out.npz: no validation data, epoch 1\n")
    assert set(load_model("out.npz").header.scores) == {"epoch", "training_accuracy", "training_error"}
    rows = run_command("sweep", "shapes.npz", *TINY, "--validation", 0, 0.1).stdout.splitlines()[1:]
    assert ["on training samples" in row for row in rows] == [False, True]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_run_with_a_checkpoint(number):
    arguments = [COMMAND, "train", "--epochs", "999999", "-o", "out.npz"]
    process = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
    (run,) = wait_until(list_runs)
    wait_until(lambda: History(run.log_path).epochs)
    assert "already running" in run_command("train", "--resume").stderr
    process.send_signal(number)
    assert f"--resume {run.name}" in process.communicate()[1]
    assert (process.returncode, Path("out.npz").exists()) == (128 + number, False)
    epoch_count = len(History(run.log_path).epochs)
    assert run_command("train", "--resume", "--epochs", epoch_count + 1).returncode == 0
    assert [epoch.number for epoch in History(run.log_path).epochs] == list(range(1, epoch_count + 2))
    assert load_model("out.npz").header.kind == "glyphs"


def test_a_sweep_ranks_its_trials_and_saves_the_best():
    grid = ["--rate", 1e-6, 0.2, "--hidden", 5, "none"]
    result = run_command("sweep", save_shapes(), "--preset", "textbook", "--epochs", 1, *grid, "-o", "out.npz")
    rows = result.stdout.splitlines()[1:]
    assert ["rate=0.2" in row for row in rows] == [True, True, False, False]
    assert f"{load_model('out.npz').header.scores['accuracy']:.2%}" == rows[0].split()[1]
