"""Validation accuracy and preprocessing of glyph training, end to end."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glyphtron.core.imaging.glyph_preprocessing import preprocess_glyphs
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import read
from glyphtron.core.training import train
from glyphtron.core.training.evaluation import evaluate_glyphs
from glyphtron.core.training.events import Epoch, Started
from support import generate_shapes, render_text

SHORT_RUN = {"data.samples": 3000, "stop.epochs": 2}


def collect_events(event_type, data, **options):
    events = []
    train(data, changes=SHORT_RUN, listener=events.append, **options)
    return [event for event in events if isinstance(event, event_type)]


def render_shaded_photo(character, size):
    pixels = np.array(render_text(character, size, ink="navy", paper="#ddccb0", margin=60), float)
    pixels[8:10, 8:10] = 0  # a noise component
    return Image.fromarray((pixels * np.linspace(1, 0.5, pixels.shape[1])[:, None]).astype(np.uint8))


@pytest.mark.parametrize("copy_count", [1, 4])
def test_random_labels_give_chance_accuracy(copy_count):
    rng = np.random.default_rng(0)
    images = np.pad(rng.integers(2, size=(250, 8, 8), dtype=np.uint8) * 255, ((0, 0), (2, 2), (2, 2)))
    data = images.repeat(copy_count, axis=0), rng.permutation(np.arange(250) % 10).repeat(copy_count)
    assert max(epoch.accuracy for epoch in collect_events(Epoch, data)) <= 0.35


def test_one_sample_per_label_reports_no_validation_samples():
    (started,) = collect_events(Started, generate_shapes(3))
    assert started.validation_samples == 0


def test_oversampled_corrections_and_rehearsal_samples_are_not_held_out():
    Path("corrections/7").mkdir(parents=True)
    render_text("Z", 50).save("corrections/7/1.png")
    events = []
    train("corrections", changes={"data.samples": 64, "stop.epochs": 1}, base="digits", listener=events.append)
    assert events[0].validation_samples == 0


def test_training_evaluation_and_reading_agree_on_shaded_photos():
    paths = []
    for character in "AKO":
        Path("photos", character).mkdir(parents=True)
        for size in (80, 100, 120):
            paths.append(Path("photos", character, f"{size}.png"))
            render_shaded_photo(character, size).save(paths[-1])
    model = train("photos", changes=SHORT_RUN)
    report = evaluate_glyphs(model, Path("photos"))
    assert (report.accuracy, report.rejected) == (1, 0)
    assert "".join(read(path, model).text for path in paths) == "AAAKKKOOO"


@pytest.mark.parametrize("size", [(28, 28), (150, 150)])
def test_shaded_arrays_are_preprocessed_like_image_files(size):
    image = render_shaded_photo("K", 200).resize(size)
    image.save("a.png")
    from_file, from_array = preprocess_glyphs(
        [Path("a.png"), np.asarray(image)], load_model("digits").header.preprocessing
    )
    np.testing.assert_array_equal(from_file, from_array)
    assert not from_array[:, [0, -1]].any()


def test_colored_arrays_with_equal_channel_means_are_classified():
    images = [render_text(digit, 40, ink="#ffff00", paper="#78a0e6").resize((28, 28)) for digit in "2358"]
    np.savez("colored.npz", images=np.stack(images), labels=list("2358"))
    assert evaluate_glyphs(load_model("digits"), Path("colored.npz")).accuracy == 1
