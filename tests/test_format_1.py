"""Backward compatibility with models and samples from release 0.1.0. Runs and settings are tested separately."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from glyphtron.core.data.datasets.directories import read_directory_dataset
from glyphtron.core.data.datasets.lines import list_transcribed_images
from glyphtron.core.nn.model import load_model
from support import MONO, ROOT, run_command

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_bytes())
TOLERANCE = 0.002  # confidences depend on the BLAS kernels


def get_stdout(*arguments):
    result = run_command(*arguments, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_images(model_path, image_names):
    stdout = get_stdout("read", *(FIXTURES / name for name in image_names), "--model", model_path, "--json")
    return [json.loads(line) for line in stdout.splitlines()]


def train_model(*arguments):
    get_stdout("train", *arguments, "-o", "new.npz")
    return load_model("new.npz")


def write_short_recipe(preset):
    """Write a copy of `preset` that is reduced to one epoch and a small sample count."""
    recipe = get_stdout("train", "--preset", preset, "--show-recipe")
    recipe = re.sub(r"(?m)^epochs = .*", "epochs = 1", re.sub(r"(?m)^samples = .*", "samples = 64", recipe))
    Path("short.toml").write_text(recipe, encoding="utf-8")
    return "short.toml"


def test_every_model_fixture_has_expected_results():
    assert {f"models/{path.name}" for path in (FIXTURES / "models").iterdir()} <= {*EXPECTED["read"], *EXPECTED["art"]}


@pytest.mark.parametrize("model_name", EXPECTED["read"])
def test_model_reproduces_the_released_read_results(model_name):
    expected_pages = EXPECTED["read"][model_name]
    for page, expected in zip(read_images(FIXTURES / model_name, expected_pages), expected_pages.values(), strict=True):
        assert page["text"] == expected["text"]
        assert page["confidence"] == pytest.approx(expected["confidence"], abs=TOLERANCE)
        if "guesses" in expected:
            assert page["guesses"] == pytest.approx(expected["guesses"], abs=TOLERANCE)
        else:
            confidences = {word["text"]: word["confidence"] for line in page["lines"] for word in line["words"]}
            expected_confidences = {word["text"]: word["confidence"] for word in expected["words"]}
            assert confidences == pytest.approx(expected_confidences, abs=TOLERANCE)


@pytest.mark.parametrize("model_name", EXPECTED["art"])
def test_model_approximates_the_released_art(model_name):
    expected = EXPECTED["art"][model_name]
    stdout = get_stdout("art", FIXTURES / expected["input"], "--model", FIXTURES / model_name, *expected["arguments"])
    rows = re.sub(r"\x1b\[[\d;]*m", "", stdout).splitlines()
    # The model only proposes characters, and the metric that selects among them has changed since the release.
    assert list(map(len, rows)) == list(map(len, expected["rows"]))
    matches = [actual == released for actual, released in zip("".join(rows), "".join(expected["rows"]), strict=True)]
    assert sum(matches) > 0.5 * len(matches)
    # With so few characters, the network matcher is exact.
    assert stdout == get_stdout("art", FIXTURES / expected["input"], "--matcher", "search", *expected["arguments"])


def test_tiles_model_reproduces_the_released_logits():
    model = load_model(FIXTURES / "models" / "tiles.npz")
    shape = model.header.preprocessing.input_shape
    ramp = np.linspace(0, 1, np.prod(shape), dtype=np.float32).reshape(1, *shape)
    expected = [-8.8097, -9.4036, -3.639, 1.0496, 4.3633, 2.3576, -6.7985, 2.1555, 3.677]
    np.testing.assert_allclose(model.inference.forward(ramp)[0], expected, atol=1e-3)


@pytest.mark.parametrize("name", ["counting", "textbook", "convolutional", "unaligned", "taught-line", "tiles"])
def test_model_can_be_trained_further(name):
    base_path = FIXTURES / "models" / f"{name}.npz"
    base = load_model(base_path)
    if base.header.kind == "glyphs":
        model = train_model(FIXTURES / "symbols.npz", "--from", base_path, "--epochs", 1)
    elif base.header.kind == "lines":
        model = train_model("--from", base_path, "--font", MONO, "--preset", write_short_recipe("teach"))
    else:
        alphabet = "".join(base.labels)
        model = train_model("--from", base_path, "--alphabet", alphabet, "--font", "vga", "--epochs", 1)
    assert set(model.labels) >= set(base.labels)
    assert model.header.architecture == base.header.architecture
    assert model.header.preprocessing == base.header.preprocessing
    assert model.header.tokenizer == base.header.tokenizer


def test_character_samples_load_and_train():
    directory, expected_counts = FIXTURES / "samples" / "characters", EXPECTED["samples"]["characters"]
    dataset = read_directory_dataset(directory)
    assert Counter(dataset.names[label] for label in dataset.labels) == expected_counts
    assert set(train_model(directory, "--epochs", 1).labels) == set(expected_counts)


def test_line_samples_load_and_train():
    directory, expected_texts = FIXTURES / "samples" / "lines", EXPECTED["samples"]["lines"]
    assert {path.name: text for path, text in list_transcribed_images(directory)} == expected_texts
    train_model(directory, "--from", "print", "--preset", write_short_recipe("teach"))
    pages = read_images("new.npz", [f"samples/lines/{name}" for name in expected_texts])
    assert [page["text"] for page in pages] == list(expected_texts.values())
