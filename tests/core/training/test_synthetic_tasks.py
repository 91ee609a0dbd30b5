"""The tasks that train on synthesized pages and line crops."""

import copy
from pathlib import Path

import numpy as np
import pytest
from training_support import plan_synthetic_job

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.line_crops import CropPreprocessing
from glyphtron.core.imaging.text_maps import MapPreprocessing
from glyphtron.core.nn.detection import predict_maps
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import read
from glyphtron.core.runs.snapshots import load_snapshot, save_snapshot, take_snapshot
from glyphtron.core.training.trainer import Trainer
from support import MONO, PAGE, run_command, save_shapes

KINDS = ["detection", "lines"]


def train_job(job):
    trainer = Trainer(job.create_task())
    assert list(trainer.iter_events())[-1].outcome == "done"
    return trainer


def list_inputs(task, epoch=0):
    return [sample.tobytes() for batch in task.iter_batches(epoch, 0) for sample in batch.inputs]


def test_a_detector_learns_and_predicts_maps_of_any_size():
    trainer = train_job(plan_synthetic_job("detection", {"data.samples": 80, "stop.epochs": 4}))
    first, *_, last = trainer.state.history
    assert last.error < 0.8 * first.error
    trainer.build_best_model().save("detector.npz")
    model = load_model("detector.npz", "detection")
    assert model.header.preprocessing == MapPreprocessing(size=64, stride=2)
    assert model.header.recipe["data"]["sources"] == ""  # a private path
    assert predict_maps(model, np.zeros((37, 50, 3), np.float32)).shape == (19, 25, 4)

    snapshot = take_snapshot(trainer.task, trainer.validation)
    save_snapshot(snapshot, Path("snapshot.npz"))
    stored = load_snapshot(Path("snapshot.npz"))
    assert stored.weight_maps.shape == (8, 4, 4)
    assert stored.worst
    for example, expected in zip(stored.examples + stored.worst, snapshot.examples + snapshot.worst, strict=True):
        assert example.mask.shape == (32, 32)
        assert np.array_equal(example.mask, expected.mask)


def test_detection_accuracy_is_the_f_score_of_band_pixels():
    class Oracle:
        def __init__(self, bias):
            self.bias, self.targets = bias, (batch.targets for batch in task.validation_batches)

        def forward(self, inputs):
            return next(self.targets) + self.bias

    task = plan_synthetic_job("detection", {"data.samples": 80}).create_task()
    band_fraction = np.mean([batch.targets[..., 0] for batch in task.validation_batches])
    accuracies = [task.validate_network(Oracle(bias)).accuracy for bias in (-2, -0.5, 1)]
    assert accuracies == pytest.approx([0, 1, 2 * band_fraction / (1 + band_fraction)])


def test_a_crop_model_learns_and_stores_its_preprocessing_and_tokenizer():
    trainer = train_job(plan_synthetic_job("lines", {"data.samples": 80}))
    assert trainer.state.history[1].error < 0.9 * trainer.state.history[0].error
    trainer.build_best_model().save("recognizer.npz")
    header = load_model("recognizer.npz").header
    assert (header.preprocessing, header.tokenizer.homoglyphs) == (CropPreprocessing(size=16), {"о": "o"})
    assert {"", " ", "o", "о", "\ufffd"} - set(header.labels) == {"о"}


@pytest.mark.parametrize(("kind", "cause"), [("detection", "is a detection model"), ("lines", "gray line crops")])
def test_reading_and_teaching_refuse_the_model(kind, cause):
    model = plan_synthetic_job(kind).create_task().model
    model.save("model.npz")
    with pytest.raises(InputError, match=cause):
        read(PAGE, model)
    Path("lines").mkdir()
    Path("lines/a.png").write_bytes(PAGE.read_bytes())
    Path("lines/a.gt.txt").write_text("text")
    for arguments, expected in [
        (["read", PAGE, "--model", "model.npz"], cause),
        (["eval", "model.npz", "lines"], cause),
        (["train", "--from", "model.npz", "--font", MONO], "source list" if kind == "detection" else "different input"),
    ]:
        result = run_command(*arguments)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert expected in result.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_base_model_is_continued_on_new_samples(kind):
    trainer = train_job(plan_synthetic_job(kind, {"stop.epochs": 1}))
    trainer.build_best_model().save("milestone.npz")
    task = plan_synthetic_job(kind, base="milestone.npz").create_task()
    np.testing.assert_equal(task.model.network.get_state(), trainer.best_tensors)
    assert task.validate_network(task.model.inference).error == pytest.approx(trainer.validation.error)
    assert not {*list_inputs(task)} & {*list_inputs(trainer.task)}


def test_epochs_and_validation_data_have_different_samples():
    task = plan_synthetic_job("detection").create_task()
    validation_inputs = [sample.tobytes() for batch in task.validation_batches for sample in batch.inputs]
    samples = [*validation_inputs, *list_inputs(task, 0), *list_inputs(task, 1)]
    assert len(set(samples)) == len(samples) == 4 + 2 * 24


@pytest.mark.parametrize(
    ("kind", "overrides", "inputs", "cause"),
    [
        ("detection", {"data.sources": ""}, {}, "requires a source list"),
        ("detection", {"preparation.size": 36}, {}, "a multiple of the stride 8"),
        ("detection", {"network.pixel_shuffle": 3}, {}, "a multiple of pixel_shuffle"),
        ("detection", {"network.hidden": [8]}, {}, "no hidden layers"),
        ("detection", {"learning.batch": 0}, {}, "requires mini-batches"),
        ("detection", {"kind": "glyphs"}, {}, "does not apply to a glyphs model"),
        ("lines", {"data.alphabet": "abc"}, {}, "the source list sets"),
        ("lines", {"data.sources": "missing.toml"}, {}, "missing.toml"),
        ("lines", {}, {"base": "print"}, "different input"),
    ],
)
def test_invalid_settings_are_reported(kind, overrides, inputs, cause):
    with pytest.raises(InputError, match=cause):
        plan_synthetic_job(kind, overrides, **inputs).create_task()


def test_a_data_set_and_a_missing_font_are_reported():
    job = plan_synthetic_job("lines")
    with pytest.raises(InputError, match="takes none"):
        copy.replace(job, data=str(save_shapes())).create_task()
    sources = Path("sources.toml")
    sources.write_bytes(sources.read_bytes().replace(b"DejaVuSansMono", b"Missing"))
    with pytest.raises(InputError, match="Missing"):
        job.create_task()
