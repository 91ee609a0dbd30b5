"""Training: recipes, tasks and the trainer."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from glyphtron.core.errors import InputError
lazy from glyphtron.core.arrays import Array
lazy from glyphtron.core.data.datasets.glyphs import build_glyph_dataset
lazy from glyphtron.core.imaging.glyph_preprocessing import Images
lazy from glyphtron.core.nn.model import Model
lazy from glyphtron.core.training.events import Event, Finished
lazy from glyphtron.core.training.job import plan_job
lazy from glyphtron.core.training.tasks.registry import DEFAULT_KIND, TASKS
lazy from glyphtron.core.training.threads import limit_blas_threads
lazy from glyphtron.core.training.trainer import Trainer


def train(
    data: Path | str | tuple[Images, Array | Sequence[object]] | None = None,
    preset: Path | str | None = None,
    changes: Mapping[str, object] | None = None,
    *,
    fonts: Sequence[Path | str] = (),
    base: Path | str | None = None,
    listener: Callable[[Event], object] | None = None,
) -> Model:
    """Train in this process, without writing files, and return the best model.

    `data` is a path, or a pair of images and labels. `changes` overrides the preset by dotted key,
    as in `{"learning.rate": 0.1}`.
    """
    dataset = None
    if isinstance(data, tuple):
        dataset, data = build_glyph_dataset(*data, "the data"), None
        if not preset and not base:
            preset = TASKS[DEFAULT_KIND].default_preset
    job = plan_job(data, preset, changes, fonts, base)
    with limit_blas_threads():
        trainer = Trainer(job.create_task(dataset))
        for event in trainer.iter_events():
            if listener:
                listener(event)
            if isinstance(event, Finished) and event.outcome == "diverged":
                raise InputError("training", event.reason)
        return trainer.build_best_model()
