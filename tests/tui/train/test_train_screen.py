"""The Train screen."""

import os
import shutil
from pathlib import Path

import pytest
from training_support import save_synthetic_recipe

from app_support import run_app
from glyphtron.core.nn.model import is_model, load_model
from glyphtron.core.runs.run import list_runs
from support import ROOT, save_shapes


async def test_a_run_is_stepped_paused_inspected_saved_and_used():
    async with run_app() as user:
        await user.wait_until("→")  # the untrained model's wrong predictions
        await user.set_option("epochs", "9999", then="--epochs 9999")  # so that it cannot finish before the pause
        await user.press_keys("n", then="paused")
        await user.press_keys("plus", "n", then="epoch 0.002")
        await user.wait_until("rate 0.015")
        await user.press_keys("space", then="%*")
        await user.press_keys("space", then="paused")
        for view in ("■ training", "of 9999", "Confusion", "Worst predictions", "weights"):
            await user.press_keys("v", then=view)
        await user.press_keys("s")
        await user.submit_text(save_shapes("mine.npz"), then="is not a glyphtron model")
        assert not is_model(Path("mine.npz"))
        await user.press_keys("y", then="Saved")
        assert load_model("mine.npz").labels[:2] == ("0", "1")
        await user.press_keys("u", then="Predicted: ")
        await user.press_keys("q", then="still training")


async def test_settings_diagnoses_and_the_list_of_runs():
    async with run_app(save_shapes(), size=(160, 50)) as user:
        await user.wait_until("fast on shapes.npz")
        await user.set_option("rate", "-1", then="expected a number")
        await user.set_option("rate", "1e9", then="--rate 1e+09")
        await user.press_keys("space", then="Divergence")
        await user.set_option("rate", ".1", then="ready")
        await user.press_keys("space", then="reached 3 epochs")
        await user.press_keys("plus", then="0.15")
        assert "reached 3 epochs" in user.text
        await user.press_keys("l", then="diverged")
        await user.press_keys("space", then="epoch 3")
        await user.press_keys("x", then="Delete?")
        await user.press_keys("y", then=lambda: "diverged" not in user.text)
        assert len(list_runs()) == 1


async def test_a_detection_run_shows_its_pages_and_cannot_be_used_for_reading():
    async with run_app(save_synthetic_recipe("detection")) as user:
        await user.press_keys("space", then="reached 2 epochs")
        await user.wait_until(lambda: user.text.count("F-score") == 2)
        await user.press_keys("u", then="is a detection model")


async def test_a_sweep_is_ranked_and_quitting_deletes_its_queued_trials(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    async with run_app(save_shapes()) as user:
        await user.set_option("epochs", "1", then="--epochs 1")
        await user.set_option("rate", "0.1", then="--rate 0.1")
        await user.press_keys(
            "w", then=lambda: user.text.count("done") == 6 and not user.app.screen_stack[0].controller.sweep
        )
        await user.press_keys("enter", then="reached 1 epoch")
        await user.set_option("epochs", "9999", then="starts a new run")
        await user.press_keys("w", then="running")
    assert len(list_runs()) == 6 + 2


@pytest.mark.parametrize(("name", "accuracy"), [("stopped-run", "93.70%"), ("stopped-data-run", "86.67%")])
async def test_a_format_1_run_is_displayed(name, accuracy):
    async with run_app(shutil.copytree(ROOT / "tests" / "fixtures" / "format-1" / name, name)) as user:
        await user.wait_until("space resumes")
        assert f"stopped  {accuracy}" in user.text
        assert "%)" in user.text  # the captions of the stored predictions
