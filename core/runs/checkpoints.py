"""Checkpoints: a trainer's complete state, with fingerprints of the inputs that it was trained on."""

import glob
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.nn.model import MAX_BYTES, load_model
from glyphtron.core.serialization import migrate_format, read_arrays, write_arrays
from glyphtron.core.training.fingerprints import hash_files, hash_weights
from glyphtron.core.training.job import BUNDLED_CELL_FONTS, Job
from glyphtron.core.training.tasks.base import Task
from glyphtron.core.training.trainer import Trainer, TrainerState
lazy from glyphtron.core.text.fonts import find_faces

FORMAT = 2


class CheckpointHeader(msgspec.Struct):
    state: TrainerState
    labels: tuple[str, ...]
    sample_count: int
    fingerprints: dict[str, str]
    format: int = FORMAT


class StoredCheckpoint(NamedTuple):
    header: dict[str, Any]
    tensors: dict[str, Array]


def compute_fingerprints(job: Job, task: Task) -> dict[str, str]:
    """Return a content hash for each input of `job`, by its description."""
    fingerprints = dict(task.compute_fingerprints())
    if patterns := [pattern for pattern in job.recipe.data.fonts if pattern not in BUNDLED_CELL_FONTS]:
        fingerprints["font data"] = hash_files(face.path for pattern in patterns for face in find_faces(pattern))
    if patterns := [pattern for source in job.recipe.data.texts for pattern in source.files]:
        names = (name for pattern in patterns for name in sorted(glob.glob(pattern)))  # noqa: PTH207 - absolute
        fingerprints["text corpus"] = hash_files(map(Path, names))
    if job.base:  # the tensors rather than the file, which a format upgrade changes
        fingerprints["base model"] = hash_weights(load_model(job.base))
    return fingerprints


def save_checkpoint(trainer: Trainer, path: Path, fingerprints: Mapping[str, str]) -> None:
    header = CheckpointHeader(trainer.state, trainer.task.model.labels, trainer.task.sample_count, dict(fingerprints))
    write_arrays(path, {"header": np.frombuffer(msgspec.json.encode(header), np.uint8), **trainer.get_tensors()})


def restore_checkpoint(trainer: Trainer, path: Path, fingerprints: Mapping[str, str]) -> None:
    """Load the checkpoint into `trainer`, unless `fingerprints` differ from the stored ones."""
    arrays, targets = read_arrays(path, 4 * MAX_BYTES), trainer.get_tensors()
    with wrap_errors(path, "the checkpoint does not match its run", ValueError, KeyError, TypeError, AttributeError):
        fields = msgspec.json.decode(arrays.pop("header" if "header" in arrays else "bookmark").tobytes())
        migrations = [partial(_migrate_format_1, tensor_names=list(targets))]
        stored = migrate_format(
            StoredCheckpoint(fields, arrays), fields.get("format", 1), migrations, path, "checkpoint"
        )
        header = msgspec.convert(stored.header, CheckpointHeader)
        changed = [name for name, digest in header.fingerprints.items() if fingerprints.get(name) != digest]
        if changed or (header.labels, header.sample_count) != (trainer.task.model.labels, trainer.task.sample_count):
            subject = changed[0] if changed else "data set"
            raise InputError(path, f"the {subject} has changed since this checkpoint; restore it or start a new run")
        for name, target in targets.items():
            target[...] = stored.tensors[name].reshape(target.shape)
    trainer.state = header.state


def _migrate_format_1(stored: StoredCheckpoint, tensor_names: Sequence[str]) -> StoredCheckpoint:
    """Format 1 has no version field and no fingerprints, and stores its tensors in the order of `tensor_names`."""
    fields = stored.header
    header = {
        "state": fields["position"],
        "labels": fields["labels"],
        "sample_count": fields["samples"],
        "fingerprints": {},
    }
    return StoredCheckpoint(header, {name: stored.tensors[f"state{index}"] for index, name in enumerate(tensor_names)})
