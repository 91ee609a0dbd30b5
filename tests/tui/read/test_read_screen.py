"""The Read screen."""

from pathlib import Path

import pytest
from textual import events

from app_support import run_app
from glyphtron.core.files import get_data_directory
from glyphtron.core.training import train
from support import render_text


async def test_a_page_can_be_selected_copied_saved_and_labeled():
    async with run_app() as user:
        await user.press_keys("2", then="eading by machine")
        await user.press_keys("down", "right", "plus", then=" n █")
        await user.press_keys("c")
        assert user.app.clipboard.startswith("Reading by machine\n\nA network")
        await user.press_keys("s")
        await user.submit_text("a.txt", then="Saved")
        assert Path("a.txt").read_text(encoding="utf-8") == user.app.clipboard + "\n"
        await user.press_keys("a")
        await user.submit_text("My words", then="Saved sample 1")
        assert (get_data_directory() / "samples" / "lines" / "0001.gt.txt").read_text() == "My words\n"
        await user.press_keys("n", then="05 8347")


async def test_drawn_symbols_train_a_model_that_recognizes_them():
    symbols = {"vee": ["pagedown", "pageup"], "hook": ["down", "left"]}

    async def draw_symbol(name, length):
        user.app.screen.panes.drawing_pad.pen_position = (40, 30)
        await user.press_keys("space", *[key for key in symbols[name] for _ in range(length)], "space")

    async with run_app() as user:
        await user.press_keys("2", "t", then="label a sample first")
        await user.press_keys("d", "e", "e", then="x clear")
        for name in symbols:
            for length in (3, 4, 5):
                await draw_symbol(name, length)
                await user.press_keys("a")
                await user.submit_text(name, then=f"Saved sample {length - 2}")
        await user.press_keys("t", then="Epochs")
        await user.wait_until("Drawing pad")
        await draw_symbol("hook", 4)
        await user.wait_until("Predicted: hook")
        await user.press_keys(*"z" * 12, then="Not recognized")
        await user.press_keys("r", then="Predicted: hook")


async def test_a_mouse_drag_draws_a_stroke():
    async with run_app() as user:
        await user.press_keys("2", "d", then="Drawing pad")
        await user.pilot.mouse_down("DrawingPad", (20, 4))
        user.app.screen.panes.drawing_pad.post_message(
            events.MouseMove(None, 19, 17, 0, 0, 1, False, False, False, 19, 18)
        )
        await user.wait_until("Predicted: 1")


async def test_a_glyph_model_opens_on_the_read_screen():
    train(changes={"data.alphabet": "[/]", "stop.epochs": 2}).save("m.npz")
    render_text("]", 60).save("a.png")
    async with run_app("m.npz") as user:
        user.app.post_message(events.Paste("a.png"))
        await user.wait_until("Predicted: ]")


@pytest.mark.parametrize(("size", "expected_height"), [((80, 24), 8), ((150, 42), 14)])
async def test_the_lower_panes_have_a_fixed_height(size, expected_height):
    async with run_app(size=size) as user:
        await user.press_keys("2", then="eading by machine")
        heights = {pane.outer_size.height for pane in user.app.screen.query("#line-input, #predictions")}
        assert heights == {expected_height}
