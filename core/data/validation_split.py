"""The training/validation split. It is independent of the seed, so that runs are comparable."""

from typing import NamedTuple

import numpy as np

from glyphtron.core.arrays import Array

SMALL_VALIDATION_SIZE = 30
MAX_VALIDATION_SIZE = 20_000
MIN_SAMPLES_TO_HOLD_OUT = 5  # a label with fewer distinct samples needs all of them for training


class ValidationSplit(NamedTuple):
    training: Array  # sample indices
    validation: Array


def find_first_occurrences(checksums: Array, labels: Array) -> Array:
    """Return, for each sample, the index of the first sample with the same 32-bit checksum and label."""
    keys = labels.astype(np.int64) << 32 | checksums
    _, first_indices, key_indices = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first_indices[key_indices])


def split_samples(labels: Array, fraction: float, first_occurrences: Array, is_eligible: Array) -> ValidationSplit:
    """Hold out `fraction` of each label's distinct samples, among those where `is_eligible` is true.

    Duplicates of a held-out sample are in neither set. In a small data set, `fraction` is rounded up to one sample.
    """
    indices = np.arange(len(labels))
    is_candidate = (first_occurrences == indices) & is_eligible
    candidates, others = indices[is_candidate], indices[~is_candidate]
    label_counts = np.bincount(labels[candidates])
    validation_counts = _compute_validation_counts(label_counts, fraction)
    if fraction and validation_counts.sum() < SMALL_VALIDATION_SIZE:
        validation_counts = np.maximum(validation_counts, label_counts >= MIN_SAMPLES_TO_HOLD_OUT)
    training, validation = (candidates[part] for part in _draw_stratified(labels[candidates], validation_counts))
    others = others[~np.isin(first_occurrences[others], validation)]
    return ValidationSplit(np.concatenate([training, others]), validation)


def split_format_1_samples(labels: Array, fraction: float) -> ValidationSplit:
    """Return the original split of a format 1 run, because resuming must reproduce the same batches."""
    validation_counts = _compute_validation_counts(np.bincount(labels), fraction)
    if validation_counts.sum() < SMALL_VALIDATION_SIZE:
        validation_counts[:] = 0
    return _draw_stratified(labels, validation_counts)


def _compute_validation_counts(label_counts: Array, fraction: float) -> Array:
    return np.asarray(label_counts * min(fraction, MAX_VALIDATION_SIZE / max(label_counts.sum(), 1))).astype(int)


def _draw_stratified(labels: Array, validation_counts: Array) -> ValidationSplit:
    """Hold out `validation_counts[label]` random samples of each label."""
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(len(labels)), labels))
    label_counts = np.bincount(labels)
    rank_within_label = np.arange(len(labels)) - np.repeat(np.cumsum(label_counts) - label_counts, label_counts)
    is_held_out = rank_within_label < np.repeat(validation_counts, label_counts)
    return ValidationSplit(order[~is_held_out], rng.permutation(order[is_held_out]))
