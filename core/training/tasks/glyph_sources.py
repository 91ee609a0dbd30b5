"""The sources of a glyph model's samples: a data set, fonts, or both."""

import copy
from pathlib import Path

from glyphtron.core.data.datasets.glyphs import GlyphDataset, concatenate_datasets
from glyphtron.core.errors import InputError
from glyphtron.core.training.recipe import DataSettings
lazy from glyphtron.core.data.synthesis.glyphs import render_glyphs
lazy from glyphtron.core.text.fonts import find_faces, list_bundled_faces


def gather_glyphs(
    settings: DataSettings, dataset: GlyphDataset | None, base_labels: tuple[str, ...], path: Path | None
) -> GlyphDataset:
    """Combine `dataset`, loaded from `path`, with rendered glyphs. With no data and no fonts, use the bundled fonts."""
    if dataset and settings.alphabet and not settings.fonts:
        raise InputError("alphabet", "selects characters from fonts, but the data was specified without a font")
    # Fine-tuning on a subset of the labels would make the model forget the others.
    needs_rehearsal = dataset is not None and set(dataset.names) < set(base_labels)
    if not dataset or settings.fonts or needs_rehearsal:
        dataset = _add_rendered_glyphs(settings, dataset, base_labels, needs_rehearsal)
    if len(dataset.names) < 2:
        raise InputError(path or "the data", f"has only the label {dataset.names[0]!r}; training needs two or more")
    return dataset


def _add_rendered_glyphs(
    settings: DataSettings, dataset: GlyphDataset | None, base_labels: tuple[str, ...], needs_rehearsal: bool
) -> GlyphDataset:
    faces = [face for pattern in settings.fonts for face in find_faces(pattern)] or list_bundled_faces()
    labels = dataset.names if dataset and not needs_rehearsal else base_labels
    alphabet = settings.alphabet or "".join(
        label for label in labels if len(label) == 1 and any(face.has_glyphs(label) for face in faces)
    )
    if not dataset:
        return render_glyphs(faces, alphabet)
    if not alphabet:
        return dataset
    rendered = render_glyphs(faces, alphabet)
    # Oversample corrections to balance the font samples.
    while needs_rehearsal and len(dataset) < len(faces) * len(dataset.names):
        dataset = concatenate_datasets([dataset, dataset])
    combined = concatenate_datasets([dataset, rendered])
    return copy.replace(combined, rehearsal_count=len(rendered)) if needs_rehearsal else combined
