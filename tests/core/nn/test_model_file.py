"""Model format 2, and the migration from format 1."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphtron import assets
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing
from glyphtron.core.imaging.line_preprocessing import LinePreprocessing
from glyphtron.core.imaging.tile_preprocessing import TilePreprocessing
from glyphtron.core.nn.architecture import Architecture, ConvolutionShape
from glyphtron.core.nn.header import ModelHeader
from glyphtron.core.nn.model import Model, is_model, load_model
from glyphtron.core.read import ReadSettings, read
from glyphtron.core.text.tokenizer import Tokenizer
from support import PAGE, ROOT, generate_shapes, render_text, save_shapes

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
PREPROCESSING = {"glyphs": GlyphPreprocessing(4), "lines": LinePreprocessing(4), "tiles": TilePreprocessing(4)}
CONVOLUTIONS = (ConvolutionShape(2), ConvolutionShape(3, stride=(2, 2)))
ARCHITECTURES = {
    "counting": ("glyphs", Architecture(counting=True)),
    "single layer": ("glyphs", Architecture(activation="step")),
    "sigmoid": ("glyphs", Architecture(hidden=(3, 3), activation="sigmoid")),
    "batch norm": ("tiles", Architecture(hidden=(3, 3), batch_norm=True)),
    "convolutions": ("glyphs", Architecture(convolutions=CONVOLUTIONS, hidden=(3,))),
    "unused context": ("glyphs", Architecture(convolutions=CONVOLUTIONS, context=(1,), batch_norm=True)),
    "context": ("lines", Architecture(convolutions=CONVOLUTIONS, hidden=(3,), context=(1, 2))),
    "context with batch norm": ("lines", Architecture(hidden=(3,) * 4, context=(1, 2), batch_norm=True)),
}


def build_model(kind, architecture):
    """Return a model whose tensors all have distinct values."""
    model, rng = Model(ModelHeader(kind, ("ж", "[b]"), PREPROCESSING[kind], architecture)), np.random.default_rng(0)
    for tensor in model.network.get_state().values():
        tensor[...] = rng.integers(1, 1000, tensor.shape)
    return model


MODEL = build_model("glyphs", Architecture(hidden=(3,)))


def write_archive(header, tensors):
    np.savez("m.npz", **tensors, header=np.frombuffer(json.dumps(header, sort_keys=True, indent=1).encode(), np.uint8))
    return Path("m.npz")


def save_modified(modify):
    header, tensors = MODEL.header.to_dict(), copy.deepcopy(MODEL.network.get_state())
    modify(header, tensors)
    return write_archive(header, tensors)


def assert_same_tensors(actual, expected):
    np.testing.assert_equal(actual.network.get_state(), expected.network.get_state())


def try_load_model(path):
    try:
        return load_model(path)
    except InputError as error:
        return error


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_saved_model_loads_unchanged(name):
    model = build_model(*ARCHITECTURES[name])
    model.save("m.npz")
    loaded = load_model("m.npz")
    assert loaded.header == model.header
    assert_same_tensors(loaded, model)


def test_stored_tensor_names_are_stable():
    build_model("lines", Architecture(convolutions=CONVOLUTIONS[:1], context=(1,), batch_norm=True)).save("m.npz")
    batch_norm = ["gamma", "beta", "running_mean", "running_variance"]
    block = ["0.weights", *(f"1.{name}" for name in batch_norm)]
    assert list(np.load("m.npz")) == ["header", *block, *(f"4.{name}" for name in block), "5.weights", "5.bias"]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_format_1_tensors_are_migrated_by_position(name):
    model = build_model(*ARCHITECTURES[name])
    header = json.loads(np.load(FIXTURES / "models" / "textbook.npz")["header"].tobytes())
    header |= {"kind": model.header.kind, "labels": model.labels, "architecture": model.header.architecture.to_dict()}
    header["preparation"]["size"] = 4
    tensors = {f"weights{index}": tensor for index, tensor in enumerate(model.network.get_state().values())}
    loaded = load_model(write_archive(header, tensors))
    assert (loaded.header.format, loaded.header.architecture) == (2, model.header.architecture)
    assert_same_tensors(loaded, model)


def test_format_1_line_model_gets_the_constants_of_its_release():
    header = load_model(FIXTURES / "models" / "taught-line.npz").header
    preprocessing = header.preprocessing
    assert (preprocessing.band_quantiles, preprocessing.band_scale) == ((0.1, 0.9), 2.6)
    assert (preprocessing.ink_threshold, preprocessing.margin) == (0.4, 8)
    assert header.tokenizer.normalize_text("Привет, Ёж") == "Пpивeт, Ëж"


def read_with_header(settings=None, **header_changes):
    model = load_model("print")
    model.header = copy.replace(model.header, **header_changes)
    model.save("m.npz")
    return read(render_text("copy"), "m.npz", settings or ReadSettings(layout="line")).text


def test_line_preprocessing_comes_from_the_header():
    preprocessing = load_model("print").header.preprocessing
    assert read_with_header(preprocessing=preprocessing) == "copy"
    assert read_with_header(preprocessing=copy.replace(preprocessing, band_scale=1)) != "copy"


def test_tokenizer_comes_from_the_header():
    settings = ReadSettings(layout="line", allowed="сору")  # Cyrillic homoglyphs, which have no labels of their own
    assert len(read_with_header(settings)) == len("copy")
    with pytest.raises(InputError, match="allow"):
        read_with_header(settings, tokenizer=Tokenizer())


@pytest.mark.parametrize(
    ("modify", "expected_cause"),
    [
        (lambda header, _: header.update(format=3, unknown=1), "upgrade glyphtron"),
        (lambda header, _: header.update(kind="lines"), "does not apply to a lines model"),
        (lambda header, _: header["architecture"].update(hidden=[4]), "architecture requires"),
        (lambda header, _: header["architecture"].update(hidden=[99999, 99999]), "limit"),
        (lambda _, tensors: tensors.pop("1.bias"), "1.bias"),
        (lambda _, tensors: tensors.update(extra=np.ones(1)), "extra"),
        (lambda _, tensors: tensors["1.weights"].fill(np.nan), "NaN"),
        (lambda _, tensors: tensors.update({"1.weights": np.array([print], object)}), "Python objects"),
    ],
)
def test_invalid_model_is_identified_and_rejected_with_its_cause(modify, expected_cause):
    path = save_modified(modify)
    assert is_model(path)
    with pytest.raises(InputError, match=f"^m.npz: .*{expected_cause}"):
        load_model(path)


def test_model_of_another_kind_is_rejected():
    with pytest.raises(InputError, match="is a tiles model; expected a lines or glyphs model"):
        load_model("tiles", "lines", "glyphs")


def test_is_model_accepts_only_models():
    images, labels = generate_shapes()
    np.savez("columns.npz", images=images, labels=labels, header=["label", "pixels"])
    np.savez("metadata.npz", images=images, labels=labels, header=np.frombuffer(b'{"kind":"digits"}', np.uint8))
    models = {*assets.MODELS.glob("*.npz"), *FIXTURES.glob("models/*"), *FIXTURES.glob("*/model.npz")}
    candidates = [
        *models,
        *FIXTURES.rglob("*.npz"),
        save_shapes(),
        *Path().glob("*.npz"),
        PAGE,
        Path(),
        Path("missing"),
    ]
    assert set(filter(is_model, candidates)) == models


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda items: st.lists(items, max_size=3), max_leaves=4
)


@given(st.sampled_from(ModelHeader.__struct_fields__), st.sampled_from(["", "hidden", "size", "shifts"]), VALUES)
def test_arbitrary_header_is_rejected_or_matches_the_tensors(field, subfield, value):
    path = save_modified(lambda header, _: header.update({field: {subfield: value} if subfield else value}))
    result = try_load_model(path)
    if isinstance(result, InputError):
        assert result.subject == "m.npz"
    else:
        assert (len(result.labels), is_model(path)) == (2, True)
        assert_same_tensors(result, MODEL)


@given(st.data())
def test_corrupt_file_is_rejected_or_loads_unchanged(data):
    path = save_modified(lambda *_: None)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[: data.draw(st.just(len(content)) | st.integers(0, len(content)))])
    result = try_load_model(path)
    if isinstance(result, InputError):
        assert result.subject == "m.npz"
    else:
        assert result.header == MODEL.header
        assert_same_tensors(result, MODEL)


def test_loading_a_model_imports_no_training_modules():
    script = "import sys; from glyphtron.core.nn.model import load_model; load_model('print'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy.random", "glyphtron.core.nn.optimizers", "glyphtron.core.validation"} & set(modules)


def test_bundled_models_are_within_their_size_limits():
    assert (assets.MODELS / "digits.npz").stat().st_size < 1e6
    assert (assets.MODELS / "print.npz").stat().st_size < 4e6
