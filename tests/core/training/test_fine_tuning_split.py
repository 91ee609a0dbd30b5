"""Fine-tuning must not validate on samples that the base model was trained on."""

from pathlib import Path

import numpy as np

from glyphtron.core.nn.model import load_model
from glyphtron.core.training import train
from glyphtron.core.training.recipe import DataSettings
from glyphtron.core.training.tasks.line_sources import LineSource
from support import render_text


def test_memorized_random_labels_are_not_reported_as_accuracy():
    rng = np.random.default_rng(0)
    images, labels = np.pad(rng.integers(0, 2, (700, 10, 10), np.uint8) * 255, 1)[1:-1], rng.integers(0, 4, 700)
    base = train((images[:300], labels[:300]), "fast", {"data.samples": 0, "stop.epochs": 30, "stop.keep": "error"})
    base.save("base.npz")
    events = []
    train((images[:300], labels[:300]), changes={"data.validation": 0.5}, base="base.npz", listener=events.append)
    assert 0 < events[0].validation_samples <= 30 / 2  # half of the base model's validation samples
    model = train((images, labels), changes={"data.validation": 0.5}, base="base.npz")
    assert model.header.scores["accuracy"] < 0.4
    assert len(model.header.training_filters) == 2


def test_lines_of_the_base_model_are_not_held_out():
    directory = Path("lines")
    directory.mkdir()
    for index in range(10):
        render_text(f"line {index}").save(directory / f"{index}.png")
        (directory / f"{index}.gt.txt").write_text(f"line {index}")
    base = load_model("print")
    first = LineSource(DataSettings(validation=0), directory, base)
    assert LineSource(DataSettings(), directory, base).has_validation_data
    base.header = base.header.apply_overrides({"training_filters": first.training_filters})
    assert not LineSource(DataSettings(), directory, base).has_validation_data
