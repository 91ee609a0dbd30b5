"""The Read screen's logic, without Textual."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops

from app_support import FakeServices, InlineTaskRunner
from glyphtron.core.data.samples import find_samples
from glyphtron.core.errors import InputError
from glyphtron.core.read import ReadSettings, read
from glyphtron.core.training import train
from glyphtron.tui.read.controller import ReadController
from glyphtron.tui.read.options import SCREEN_OPTIONS
from support import PROSE, render_text, run_command


@pytest.fixture
def services():
    return FakeServices()


@pytest.fixture
def controller(services):
    return ReadController(services, InlineTaskRunner(), lambda: None)


def open_image(controller, image):
    image.save("a.png")
    controller.open_path(Path("a.png"))


def set_option(controller, flag, value):
    controller.set_option_value(next(option for option in SCREEN_OPTIONS if option.flag == flag), value)


def render_photograph(text, seed):
    """Render colored text on a noisy background with a lighting gradient."""
    image = render_text(text, 60 + 4 * seed, ink="navy", paper="wheat", margin=40)
    noise = np.random.default_rng(seed).normal(0, 3, (image.height, image.width))
    lighting = (np.linspace(170, 240, image.width) + noise).clip(0, 255).astype(np.uint8)
    return ImageChops.multiply(image, Image.fromarray(lighting).convert("RGB"))


def test_the_controller_does_not_import_textual():
    script = "import sys, glyphtron.tui.read.controller; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_navigation_visits_each_page_and_then_the_next_file(controller, compression):
    render_text("Page 1").save("a.tif", save_all=True, append_images=[render_text("Page 2")], compression=compression)
    render_text("Page 3").save("b.png")
    controller.open_path(Path())
    for expected in ("Page 1", "Page 2", "Page 3", "Page 1"):
        assert controller.selection.page.text == expected
        controller.open_adjacent_page(1)


def test_the_selection_is_clamped_and_survives_a_settings_change(controller):
    open_image(controller, render_text(PROSE))
    controller.move_selection(99, 0)
    controller.move_selection(0, 99)
    set_option(controller, "--lang", ["en"])
    assert (controller.selection.line_index, controller.selection.character.text) == (3, ".")


@pytest.mark.parametrize("extension", [".txt", ".json", ".hocr"])
def test_a_saved_file_equals_the_output_of_the_command(controller, extension):
    open_image(controller, render_text("one      two\n    three four"))
    set_option(controller, "--keep-spacing", True)
    controller.create_save_callback()(Path(f"app{extension}"))
    run_command("read", "a.png", "--keep-spacing", "-o", f"command{extension}")
    assert Path(f"app{extension}").read_bytes() == Path(f"command{extension}").read_bytes()


@pytest.mark.parametrize("angle", [0, 8, 90, 180, 270])
def test_a_line_sample_is_upright(controller, angle):
    open_image(controller, render_text(PROSE).rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white"))
    controller.select_character(1)
    page = read(255 - controller.extract_sample().ink, settings=ReadSettings(layout="page"))
    assert (page.text, round(page.angle) % 360) == (PROSE.splitlines()[1], 0)


@pytest.mark.parametrize(("model", "text"), [("print", PROSE), ("digits", "4 7 2"), ("digits", "4")])
def test_a_sample_does_not_contain_the_perturbation(controller, model, text):
    set_option(controller, "--model", model)
    open_image(controller, render_text(text, 40))
    controller.add_noise()
    ink = controller.extract_sample().ink
    assert not ink[[0, 1, -2, -1]].any()
    assert read(255 - ink, model).text == (PROSE.splitlines()[0] if model == "print" else "4")


def test_a_character_sample_matches_the_selection_after_allow_drops_a_character(controller):
    set_option(controller, "--model", "digits")
    open_image(controller, render_text("4 - 7 2", 60))
    set_option(controller, "--allow", "0123456789")
    controller.select_character(0, 1)
    sample = controller.extract_sample()
    assert (sample.predicted_text, read(255 - sample.ink, "digits").text) == ("7", "7")


def test_a_model_trained_on_labeled_photographs_reads_them(controller):
    set_option(controller, "--model", "digits")
    texts = ["TXU", "UTX", "XUT", "T", "X", "U"]
    for seed, text in enumerate(texts):
        open_image(controller, render_photograph(" ".join(text), seed))
        for index, label in enumerate(text):
            controller.select_character(0, index)
            controller.label_sample(controller.extract_sample(), label)
    model = train(find_samples(is_line=False)[0], "fast", {"data.samples": 8000, "stop.epochs": 8})
    pages = [read(render_photograph(" ".join(text), seed), model) for seed, text in enumerate(texts)]
    assert [page.text.replace(" ", "") for page in pages] == texts


def test_digit_labels_fine_tune_the_model_and_other_labels_train_a_new_one(controller, services, monkeypatch):
    requests = []
    monkeypatch.setattr(services, "request_training", requests.append)
    controller.toggle_drawing()
    with pytest.raises(InputError, match="is blank"):
        controller.extract_sample()
    controller.set_drawing(255 - np.asarray(render_text("7", 60, mode="L")))
    for label in ("7", "hook"):
        controller.label_sample(controller.extract_sample(), label)
        controller.request_training()
    assert [(request.preset, request.base) for request in requests] == [("", "digits"), ("best", "")]


def test_only_a_glyph_model_has_a_threshold(controller):
    open_image(controller, render_text("7"))
    with pytest.raises(InputError, match="only a glyph model"):
        controller.adjust_threshold(0.05)
    controller.select_next_model()
    controller.adjust_threshold(2)
    assert (controller.model_name, controller.threshold) == ("digits", 1)
