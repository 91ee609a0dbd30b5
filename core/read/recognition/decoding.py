"""CTC decoding: from a line's frames to character positions, each with its alternatives."""

from collections.abc import Sequence

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.ctc import BLANK, decode_best_path
from glyphtron.core.read.document import MAX_ALTERNATIVES, Predictions

UNAMBIGUOUS_PROBABILITY = 0.99  # at or above this probability, no alternatives are listed
MIN_ALTERNATIVE_PROBABILITY = 0.004
MIN_INSERTION_PROBABILITY = 0.04  # the minimum probability of a character inserted at a blank frame
MAX_GAP_FRAMES = 14  # a space is inserted where the gap between characters exceeds this many frames


def find_positions(probabilities: Array, space_label: int) -> tuple[Array, Array]:
    """Reduce (frames, labels) probabilities to (positions, labels) ones, and return the frame of each position."""
    labels, starts, ends = decode_best_path(probabilities)
    second_frames = np.minimum(starts + 1, ends - 1)
    peaks = np.where(probabilities[second_frames, labels] > probabilities[starts, labels], second_frames, starts)
    positions = probabilities[peaks]
    # A character's probability may be split between adjacent frames, so those frames are included.
    adjacent = probabilities[peaks - 1, labels] * (peaks > 0) + probabilities[(peaks + 1) % len(probabilities), labels]
    transferred = np.minimum(adjacent, positions[:, BLANK])
    positions[np.arange(len(positions)), labels] += transferred
    positions[:, BLANK] -= transferred

    insertions = _find_insertion_frames(probabilities)
    is_wide_gap = peaks[1:] - peaks[:-1] > MAX_GAP_FRAMES
    (gaps,) = (is_wide_gap & (labels[1:] != space_label) & (labels[:-1] != space_label)).nonzero()
    if not len(insertions) and not len(gaps):
        return positions, peaks
    spaces = np.zeros((len(gaps), positions.shape[1]), positions.dtype)
    spaces[:, space_label] = 1
    frames = np.concatenate([peaks, insertions, (peaks[gaps] + peaks[gaps + 1]) // 2])
    order = frames.argsort(kind="stable")
    return np.concatenate([positions, probabilities[insertions], spaces])[order], frames[order]


def list_predictions(probabilities: Array, labels: Sequence[str]) -> list[Predictions]:
    """Return the most probable labels for each row of (positions, labels) probabilities."""
    best_labels = probabilities.argmax(axis=1)
    best_probabilities = np.minimum(probabilities[np.arange(len(probabilities)), best_labels], 1)
    predictions: list[Predictions] = [
        ((labels[index], probability),)
        for index, probability in zip(best_labels.tolist(), best_probabilities.tolist(), strict=True)
    ]
    (ambiguous,) = (best_probabilities < UNAMBIGUOUS_PROBABILITY).nonzero()
    rankings = rank_labels(probabilities[ambiguous], labels, 1 + MAX_ALTERNATIVES, MIN_ALTERNATIVE_PROBABILITY)
    for index, ranking in zip(ambiguous.tolist(), rankings, strict=True):
        predictions[index] = ranking
    return predictions


def rank_labels(scores: Array, labels: Sequence[str], max_count: int, min_score: float) -> list[Predictions]:
    """Return, for each row of `scores`, the top `max_count` labels whose score exceeds `min_score`."""
    order = (-scores).argsort(axis=1)[:, :max_count]
    top_scores = scores[np.arange(len(scores))[:, None], order]
    return [
        tuple([(labels[index], score) for index, score in zip(indices, row, strict=True) if score > min_score])
        for indices, row in zip(order.tolist(), top_scores.tolist(), strict=True)
    ]


def _find_insertion_frames(probabilities: Array) -> Array:
    """Return the blank frames with a local maximum for a character that differs from those of adjacent frames."""
    best_path, best_characters = probabilities.argmax(axis=1), probabilities[:, 1:].argmax(axis=1) + 1
    scores: Array = probabilities[np.arange(len(probabilities)), best_characters] * (best_path == BLANK)
    is_insertion: Array = scores > MIN_INSERTION_PROBABILITY
    is_insertion[1:] &= (best_characters[1:] != best_path[:-1]) & (scores[1:] >= scores[:-1])
    is_insertion[:-1] &= (best_characters[:-1] != best_path[1:]) & (scores[:-1] > scores[1:])
    return np.flatnonzero(is_insertion)
