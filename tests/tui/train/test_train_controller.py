"""The Train screen's controller and plan."""

import os
import subprocess
import sys

import pytest

from app_support import FakeServices, InlineTaskRunner
from glyphtron.core.errors import InputError
from glyphtron.core.runs.run import list_runs
from glyphtron.tui.preferences import Preferences
from glyphtron.tui.services import TrainingRequest
from glyphtron.tui.train.controller import RATE_OPTION, TrainController
from glyphtron.tui.train.plan import TrainPlan
from support import save_shapes, wait_until


def create_controller(preferences=None):
    services = FakeServices(preferences)
    return TrainController(services, InlineTaskRunner(), lambda: None), services


def wait_for_status(controller, status):
    def has_status():
        controller.poll_runs()
        return controller.monitor.status == status

    wait_until(has_status)


def test_the_controller_does_not_import_textual():
    script = "import sys, glyphtron.tui.train.controller; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_plan_is_restored_without_invalid_overrides():
    overrides = {"stop.epochs": 7, "unknown": 1, "learning.rate": -1}
    controller, _ = create_controller(Preferences(preset="textbook", data=str(save_shapes()), train=overrides))
    controller.restore_plan()
    assert controller.plan.overrides == {"stop.epochs": 7}
    assert controller.snapshot.labels == ["0", "1", "2"]


def test_an_invalid_value_leaves_the_plan_unchanged():
    controller, _ = create_controller()
    with pytest.raises(InputError, match="--rate"):
        controller.set_option_value(RATE_OPTION, "-1")
    assert controller.plan == TrainPlan()


@pytest.mark.parametrize(("preset", "screen_name"), [("demo", "read"), ("tiles", "art")])
def test_a_requested_run_opens_its_model_once(preset, screen_name):
    controller, services = create_controller()
    controller.start_requested_run(TrainingRequest(preset, overrides={"stop.epochs": 1, "data.samples": 512}))
    wait_for_status(controller, "done")
    controller.poll_runs()
    assert services.open_requests == [(controller.monitor.run.model_path, screen_name)]
    assert (controller.needs_polling, services.preferences) == (False, Preferences())


def test_a_stopped_run_is_resumed_rather_than_recreated():
    controller, _ = create_controller()
    controller.open_input(save_shapes())
    controller.step_run()
    wait_for_status(controller, "paused")
    controller.prepare_exit(detach=False)
    wait_for_status(controller, "stopped")
    controller.toggle_run()
    wait_for_status(controller, "done")
    assert len(list_runs()) == 1


def test_stopping_a_sweep_deletes_its_queued_trials(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    controller, _ = create_controller()
    controller.start_sweep()
    controller.poll_runs()
    controller.stop_sweep()
    (run,) = list_runs()
    assert run.read_control().stop


def test_the_command_quotes_flag_like_names_and_control_codes():
    command = TrainPlan(data=str(save_shapes("-a\x1b.npz"))).format_command()
    assert command == "glyphtron train $'./-a\\033.npz' -o model.npz"
