"""Snapshots: the example predictions, confusion matrix and weight images that a monitor displays."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import wrap_errors
from glyphtron.core.nn.convolution import Convolution
from glyphtron.core.nn.counting import CountingPerceptron
from glyphtron.core.nn.layers import Dense
from glyphtron.core.nn.model import MAX_BYTES, Model
from glyphtron.core.nn.normalization import fold_batch_norm
from glyphtron.core.serialization import migrate_format, read_arrays, write_arrays
from glyphtron.core.training.tasks.base import Example, Task, Validation

FORMAT = 2
MAX_WEIGHT_MAPS = 48
SNAPSHOT_TIMEOUT_SECONDS = 0.05  # a snapshot is disposable, so a locked one must not stall training or the app


class Snapshot(NamedTuple):
    labels: list[str]
    examples: list[Example]
    worst: list[Example]
    confusion: Array  # (labels, labels), or empty
    weight_maps: Array  # (units, height, width) from -1 to 1
    has_map_per_label: bool


class SnapshotHeader(msgspec.Struct):
    labels: list[str]
    captions: list[tuple[tuple[int, int], str, str, float]]  # bitmap shape, label, prediction and confidence
    example_count: int  # the remaining captions belong to `Snapshot.worst`
    has_map_per_label: bool
    format: int = FORMAT


def take_snapshot(task: Task, validation: Validation | None = None) -> Snapshot:
    model = task.model
    with np.errstate(all="ignore"):
        examples = task.predict_examples(fold_batch_norm(model.network))
    confusion = np.zeros((0, 0), int) if validation is None or validation.confusion is None else validation.confusion
    architecture = model.header.architecture
    is_single_layer = architecture.counting or not (architecture.hidden or architecture.convolutions)
    worst = validation.worst if validation else []
    return Snapshot(list(model.labels), examples, worst, confusion, _compute_weight_maps(model), is_single_layer)


def save_snapshot(snapshot: Snapshot, path: Path) -> None:
    examples = snapshot.examples + snapshot.worst
    captions = [
        (example.bitmap.shape, example.label, example.prediction, float(np.nan_to_num(example.confidence)))
        for example in examples
    ]
    header = SnapshotHeader(snapshot.labels, captions, len(snapshot.examples), snapshot.has_map_per_label)
    arrays = {
        "text": np.frombuffer(msgspec.json.encode(header), np.uint8),
        "pixels": np.concatenate([example.bitmap.ravel() for example in examples]),
        "confusion": snapshot.confusion,
        "maps": (snapshot.weight_maps * 127).astype(np.int8),
    }
    if masks := [example.mask.ravel() for example in examples if example.mask is not None]:
        arrays["masks"] = np.concatenate(masks)
    write_arrays(path, arrays, SNAPSHOT_TIMEOUT_SECONDS, durable=False)


def load_snapshot(path: Path) -> Snapshot:
    arrays = read_arrays(path, MAX_BYTES, SNAPSHOT_TIMEOUT_SECONDS)
    with wrap_errors(path, "damaged", ValueError, KeyError, TypeError):
        fields = msgspec.json.decode(arrays["text"].tobytes())
        version = 1 if isinstance(fields, list) else fields["format"]
        fields = migrate_format(fields, version, [_migrate_format_1], path, "snapshot")
        header = msgspec.convert(fields, SnapshotHeader)
        offsets = np.cumsum([height * width for (height, width), *_ in header.captions])[:-1]
        bitmaps = np.split(arrays["pixels"], offsets)
        examples = [
            Example(pixels.reshape(shape), label, prediction, confidence)
            for pixels, (shape, label, prediction, confidence) in zip(bitmaps, header.captions, strict=True)
        ]
        if "masks" in arrays:
            examples = [
                example._replace(mask=mask.reshape(example.bitmap.shape))
                for example, mask in zip(examples, np.split(arrays["masks"], offsets), strict=True)
            ]
        return Snapshot(
            labels=header.labels,
            examples=examples[: header.example_count],
            worst=examples[header.example_count :],
            confusion=arrays["confusion"],
            weight_maps=arrays["maps"] / 127,
            has_map_per_label=header.has_map_per_label,
        )


def _migrate_format_1(values: Any) -> Any:
    """The header of format 1 is a JSON array without a version."""
    return dict(zip(("labels", "captions", "example_count", "has_map_per_label"), values, strict=True))


def _compute_weight_maps(model: Model) -> Array:
    """Return the first layer's weights as images, each divided by its maximum absolute value."""
    layer = next(layer for layer in model.network.iter_leaves() if isinstance(layer, Dense | CountingPerceptron))
    rows = (layer.weights.value.T if isinstance(layer, Dense) else layer.maps)[:MAX_WEIGHT_MAPS].astype(np.float32)
    if isinstance(layer, Convolution):  # only the first input channel, which is the luma of a color image
        rows = rows.reshape(len(rows), math.prod(layer.kernel), -1)[..., 0]
    height = layer.kernel[0] if isinstance(layer, Convolution) else model.header.preprocessing.size
    if rows.shape[1] % height:
        height = 1
    normalized: Array = np.nan_to_num(rows / (np.abs(rows).max(axis=1, keepdims=True) + 1e-12))
    return normalized.reshape(len(rows), height, -1)
