"""The model and its file: one .npz archive with named tensors and a JSON header."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import resolve_asset
from glyphtron.core.nn.architecture import MAX_WEIGHTS, build_network
from glyphtron.core.nn.header import ModelHeader, ModelKind
from glyphtron.core.nn.layers import Layer, load_state
from glyphtron.core.nn.migrations import MIGRATIONS, StoredModel
from glyphtron.core.nn.normalization import fold_batch_norm
from glyphtron.core.outputs import OutputKind
from glyphtron.core.serialization import migrate_format, read_arrays, write_arrays

MAX_BYTES = 5 * MAX_WEIGHTS
IDENTIFYING_FIELDS = frozenset({"format", "kind", "labels", "architecture"})  # in the header of every format


class Model:
    """A network with its header. The weights are random, or zero without `rng`."""

    def __init__(self, header: ModelHeader, rng: np.random.Generator | None = None) -> None:
        self.header = header
        self.network = build_network(header.architecture, header.preprocessing.input_shape, len(header.labels), rng)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.header.labels

    @cached_property
    def inference(self) -> Layer:
        """The network with batch normalization folded. Later weight updates are not reflected."""
        return fold_batch_norm(self.network)

    def copy_with_state(self, state: Mapping[str, Array]) -> Model:
        model = Model(self.header)
        load_state(model.network, state)
        return model

    def save(self, path: Path | str, half: bool = False) -> None:
        """With `half`, matrices are stored as float16."""
        tensors = {
            name: tensor.astype(np.float16) if half and tensor.ndim > 1 else tensor
            for name, tensor in self.network.get_state().items()
        }
        write_arrays(Path(path), {"header": np.frombuffer(msgspec.json.encode(self.header), np.uint8), **tensors})


def list_bundled_models() -> list[str]:
    return sorted(path.stem for path in assets.MODELS.glob("*.npz"))


def resolve_model_path(name: Path | str) -> Path:
    return resolve_asset(name, assets.MODELS, ".npz", "bundled models")


def is_model(path: Path) -> bool:
    """Whether `path` is an archive with a model header of any format. The tensors are not read."""
    if not path.is_file():  # reading a pipe would consume it
        return False
    try:
        fields = msgspec.json.decode(read_arrays(path, MAX_BYTES, names={"header"})["header"].tobytes())
    except InputError, KeyError, ValueError, RecursionError:
        return False
    return isinstance(fields, dict) and fields.keys() >= IDENTIFYING_FIELDS


MODEL_OUTPUT = OutputKind("a glyphtron model", is_model)


def load_model(name: Path | str, *kinds: ModelKind) -> Model:
    """Load a model file of any format, or a bundled model. It must be one of `kinds`, if any are given."""
    tensors = read_arrays(resolve_model_path(name), MAX_BYTES)
    if "header" not in tensors:
        raise InputError(name, "not a glyphtron model: it has no header")
    with wrap_errors(name, "the model is damaged", ValueError, KeyError, TypeError, RecursionError):
        fields = msgspec.json.decode(tensors.pop("header").tobytes())
        stored = migrate_format(StoredModel(fields, tensors), fields["format"], MIGRATIONS, name, "model")
        header = ModelHeader.parse(stored.header, name)
        if kinds and header.kind not in kinds:
            raise InputError(name, f"is a {header.kind} model; expected a {' or '.join(kinds)} model")
        try:
            model = Model(header)
        except InputError as error:
            raise InputError(name, f"its network {error.cause}") from error
        load_state(model.network, stored.tensors)
        if not all(np.isfinite(tensor).all() for tensor in model.network.get_state().values()):
            raise ValueError("it contains NaN or infinite weights")
    return model
