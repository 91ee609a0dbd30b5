"""Evaluation of a model on labeled data. The field names of the reports are the keys of `eval --json`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy from rapidfuzz.distance import Levenshtein

from glyphtron.core.data.datasets.loading import load_glyph_dataset
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing, preprocess_glyphs
from glyphtron.core.nn.classification import classify_glyphs
from glyphtron.core.nn.header import ModelKind
from glyphtron.core.nn.model import Model
from glyphtron.core.training.tasks.base import Example
lazy from glyphtron.core.data.datasets.lines import list_transcribed_images
lazy from glyphtron.core.read import ReadSettings, read

MAX_WORST_SAMPLES = 8
MAX_CONFUSIONS = 10
CHUNK_SAMPLES = 2000


class Confusion(NamedTuple):
    label: str
    prediction: str
    occurrences: int


class LineResult(NamedTuple):
    file_name: str
    label: str
    prediction: str
    edit_count: int


@dataclass(frozen=True)
class GlyphReport:
    samples: int
    accuracy: float  # of the top prediction, whether it is accepted or rejected
    rejected: float
    accepted_accuracy: float
    labels: dict[str, tuple[int, float]]  # the sample count and accuracy of each label
    confusions: list[Confusion]  # most frequent first
    unknown: list[str]  # labels that the model lacks; their samples count as errors
    worst: list[Example]


@dataclass(frozen=True)
class LineReport:
    samples: int
    cer: float  # the character error rate: edits per reference character
    exact: float  # the fraction of images without an error
    confusions: list[Confusion]
    worst: list[LineResult]


type Report = GlyphReport | LineReport


def evaluate_glyphs(model: Model, data_path: Path) -> GlyphReport:
    dataset = load_glyph_dataset(data_path, "test")
    unknown_labels = [name for name in dataset.names if name not in model.labels]
    if len(unknown_labels) == len(dataset.names):
        raise InputError(data_path, f"has none of the model's labels, which start with {' '.join(model.labels[:10])}")
    preprocessing = model.header.get_preprocessing(GlyphPreprocessing)
    chunk_results = []
    for start in range(0, len(dataset), CHUNK_SAMPLES):
        result = classify_glyphs(model, preprocess_glyphs(dataset.images[start : start + CHUNK_SAMPLES], preprocessing))
        chunk_results.append((result.confidences.argmax(axis=1), result.confidences.max(axis=1), result.is_accepted))
    predicted_indices, confidences, is_accepted = map(np.concatenate, zip(*chunk_results, strict=True))
    labels, predictions = dataset.get_sample_labels(), np.array(model.labels)[predicted_indices]
    is_correct = labels == predictions
    errors = np.flatnonzero(~is_correct)
    worst = errors[np.argsort(-confidences[errors])][:MAX_WORST_SAMPLES]
    worst_bitmaps = preprocess_glyphs(dataset.select_images(worst), preprocessing)
    sample_counts = np.bincount(dataset.labels)
    accuracies = np.bincount(dataset.labels, is_correct) / sample_counts
    return GlyphReport(
        samples=len(dataset),
        accuracy=float(is_correct.mean()),
        rejected=1 - float(is_accepted.mean()),
        accepted_accuracy=int((is_correct & is_accepted).sum()) / max(int(is_accepted.sum()), 1),
        labels={
            name: (int(sample_counts[index]), float(accuracies[index])) for index, name in enumerate(dataset.names)
        },
        confusions=_rank_confusions(Counter(zip(labels[errors].tolist(), predictions[errors].tolist(), strict=True))),
        unknown=unknown_labels,
        worst=[
            Example(bitmap, str(labels[index]), str(predictions[index]), float(confidences[index]))
            for bitmap, index in zip(worst_bitmaps, worst, strict=True)
        ],
    )


def evaluate_lines(model: Model, data_path: Path) -> LineReport:
    """Line breaks count as spaces. Every other difference is an error, including the style of a quotation mark."""
    results = []
    confusion_counts: Counter[tuple[str, str]] = Counter()
    for path, transcription in list_transcribed_images(data_path):
        page = read(path, model, ReadSettings(layout="page" if "\n" in transcription else "line"))
        label, prediction = " ".join(transcription.split()), " ".join(page.text.split())
        results.append(LineResult(path.name, label, prediction, Levenshtein.distance(label, prediction)))
        confusion_counts.update(
            (label[edit.src_start : edit.src_end], prediction[edit.dest_start : edit.dest_end])
            for edit in Levenshtein.opcodes(label, prediction)
            if edit.tag != "equal"
        )
    results.sort(key=lambda result: -result.edit_count)
    character_count = sum(len(result.label) for result in results)
    return LineReport(
        samples=len(results),
        cer=sum(result.edit_count for result in results) / max(character_count, 1),
        exact=sum(not result.edit_count for result in results) / len(results),
        confusions=_rank_confusions(confusion_counts),
        worst=[result for result in results[:MAX_WORST_SAMPLES] if result.edit_count],
    )


def _rank_confusions(counts: Counter[tuple[str, str]]) -> list[Confusion]:
    return [Confusion(*pair, count) for pair, count in counts.most_common(MAX_CONFUSIONS)]


EVALUATORS: frozendict[ModelKind, Callable[[Model, Path], Report]] = frozendict(
    {"glyphs": evaluate_glyphs, "lines": evaluate_lines}
)
