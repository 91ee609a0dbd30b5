"""Sessions, checkpoints, monitors and run outputs."""

import os
import random
import shutil
import signal
import time
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from training_support import plan_synthetic_job

from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import load_model
from glyphtron.core.runs import session
from glyphtron.core.runs.checkpoints import compute_fingerprints, restore_checkpoint
from glyphtron.core.runs.history import History
from glyphtron.core.runs.monitor import RunMonitor
from glyphtron.core.runs.output import reserve_output
from glyphtron.core.runs.run import Control, Run
from glyphtron.core.runs.session import Session
from glyphtron.core.training.events import Epoch, Progress
from glyphtron.core.training.job import plan_job
from glyphtron.core.training.trainer import Trainer
from glyphtron.tui.worker import WORKER_MODULE
from support import MONO, SANS, render_text, save_shapes, wait_until

EVENTS = [Progress(0.5, 1, 1, 1, 1), Epoch(1, 1, 1, 0.5, 0, 1, 1, True), Epoch(2, 1, 1, 0.5, 0, 1, 2)]


def create_run(preset="best", overrides=frozendict(), data=None, **inputs):
    overrides = {"data.samples": 0, "stop.epochs": 2, "learning.batch": 64, **overrides}
    return Run.from_job(reserve_output(plan_job(data or save_shapes(), preset, overrides, output="out.npz", **inputs)))


def create_lines_run():
    render_text("one line").save("a.png")
    Path("a.gt.txt").write_text("one line")
    return create_run("teach", {"data.samples": 10, "learning.batch": 2, "stop.epochs": 1}, ".")


def create_detection_run():
    return Run.from_job(reserve_output(plan_synthetic_job("detection", output="out.npz")))


def create_crops_run():
    return Run.from_job(reserve_output(plan_synthetic_job("lines", output="out.npz")))


def finish_run(run):
    run.write_control(Control())
    return list(Session(run).iter_events())[-1]


def stop_after_three_batches(run):
    run.update_control(paused=True, steps=3)
    stopped_session = Session(run)
    events = stopped_session.iter_events()
    assert 0 < list(islice(events, 4))[-1].epochs < 1
    stopped_session.request_stop("requested")
    assert [event.outcome for event in events] == ["stopped"]
    return run


def wait_for_monitor(monitor, condition):
    def poll_condition():
        monitor.update_status()
        monitor.update_snapshot()
        return condition()

    return wait_until(poll_condition)


@pytest.mark.parametrize("create", [create_run, create_lines_run, create_detection_run, create_crops_run])
def test_a_run_stopped_within_an_epoch_resumes_to_an_identical_model(create):
    finish_run(create())
    expected = load_model("out.npz").network.get_state()
    Path("out.npz").unlink()
    assert finish_run(stop_after_three_batches(create())).outcome == "done"
    np.testing.assert_equal(load_model("out.npz").network.get_state(), expected)


def test_a_diverged_run_does_not_replace_the_output():
    load_model("digits").save("out.npz")
    content = Path("out.npz").read_bytes()
    assert finish_run(create_run("fast", {"learning.rate": 1e9})).outcome == "diverged"
    assert Path("out.npz").read_bytes() == content


def test_a_file_created_at_the_output_during_training_is_not_replaced():
    run = create_run("fast")
    events = Session(run).iter_events()
    next(events)
    content = save_shapes("out.npz").read_bytes()
    with pytest.raises(InputError, match=r"not a glyphtron model.*the trained model is in"):
        list(events)
    assert Path("out.npz").read_bytes() == content
    assert load_model(run.model_path).labels == ("0", "1", "2")


def test_resuming_detects_changed_labels_in_a_data_set_of_the_same_size():
    run = stop_after_three_batches(create_run("fast"))
    arrays = dict(np.load("shapes.npz"))
    np.savez("shapes.npz", images=arrays["images"], labels=np.roll(arrays["labels"], 1))
    with pytest.raises(InputError, match="the data set has changed"):
        finish_run(run)


def test_resuming_detects_a_changed_transcription():
    run = stop_after_three_batches(create_lines_run())
    Path("a.gt.txt").write_text("one lime")
    with pytest.raises(InputError, match="the data set has changed"):
        finish_run(run)


def test_resuming_detects_a_changed_font():
    shutil.copy(MONO, "font.ttf")
    run = stop_after_three_batches(create_run("fast", {"data.samples": 400}, "font.ttf"))
    shutil.copy(SANS, "font.ttf")
    with pytest.raises(InputError, match="the font data has changed"):
        finish_run(run)


def test_resuming_detects_a_changed_base_model():
    finish_run(create_run("fast"))
    Path("out.npz").rename("base.npz")
    run = stop_after_three_batches(create_run("fast", base="base.npz"))
    base = load_model("base.npz")
    next(iter(base.network.get_state().values()))[0] += 1
    base.save("base.npz")
    with pytest.raises(InputError, match="the base model has changed"):
        finish_run(run)


def test_a_session_installs_no_signal_handler():
    handler = signal.getsignal(signal.SIGTERM)
    assert {signal.getsignal(signal.SIGTERM) for _ in Session(create_run("fast")).iter_events()} == {handler}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_sigkill_at_random_times_leaves_a_loadable_checkpoint_and_model(monkeypatch):
    monkeypatch.setattr(session, "CHECKPOINT_INTERVAL_SECONDS", 0)  # so that the run is nearly always writing
    run, rng = create_run("fast", {"stop.epochs": 10**6}), random.Random(0)
    trainer = Trainer(run.job.create_task())
    fingerprints = compute_fingerprints(run.job, trainer.task)
    for _ in range(50):
        size = run.log_path.stat().st_size if run.log_path.exists() else 0
        if not (child := os.fork()):
            try:
                finish_run(run)
            finally:
                os._exit(1)
        wait_until(lambda size=size: run.model_path.exists() and run.log_path.read_bytes()[size:].count(b"\n") > 2)
        time.sleep(rng.uniform(0, 0.04))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        restore_checkpoint(trainer, run.checkpoint_path, fingerprints)
        assert load_model(run.model_path).labels == ("0", "1", "2")
    assert len(trainer.state.history) > 1  # each process resumed from the previous one's checkpoint


def test_resuming_refuses_a_changed_source_list():
    run = stop_after_three_batches(create_detection_run())
    sources = Path("sources.toml")
    sources.write_bytes(sources.read_bytes().replace(b'.ttf" = 1', b'.ttf" = 2', 1))
    with pytest.raises(InputError, match="the source list has changed"):
        finish_run(run)


def test_a_monitor_steps_changes_the_rate_and_stops_a_worker():
    Path("signal.py").write_text("raise SystemExit(1)")  # a worker must not import from the working directory
    monitor = RunMonitor(create_run("textbook", {"stop.epochs": 10**6, "stop.patience": 0}))
    assert monitor.status == "waiting"
    monitor.start_worker(WORKER_MODULE, paused=True)
    wait_for_monitor(monitor, lambda: monitor.status == "paused" and monitor.snapshot)
    monitor.update_control(rate=0.007)
    monitor.request_step()
    (progress,) = wait_for_monitor(monitor, lambda: monitor.history.progress)
    assert (progress.rate, progress.epochs) == (0.007, 1 / 9)
    monitor.update_control(paused=False)
    wait_for_monitor(monitor, lambda: monitor.history.epochs)
    assert load_model(monitor.request_best_model()).header.scores["epoch"] >= 1
    monitor.update_control(stop=True)
    assert wait_for_monitor(monitor, lambda: monitor.status == "stopped")


def test_a_crashed_worker_is_reported_with_its_exit_status():
    monitor = RunMonitor(create_run())
    monitor.start_worker("missing_module")
    wait_for_monitor(monitor, lambda: not monitor.is_active)
    assert (monitor.status, monitor.end_reason) == ("failed", "the worker exited with status 1 and logged no result")


@given(st.binary(max_size=30), st.integers(0, 400))
def test_a_log_is_read_incrementally_despite_corrupt_lines(garbage, offset):
    content = b"".join(garbage + b"\n" + msgspec.json.encode(event) + b"\n" for event in EVENTS)
    Path("log").write_bytes(content[:offset])
    history = History(Path("log"))
    Path("log").write_bytes(content)
    history.read_new_events()
    assert history.progress + history.epochs == EVENTS
