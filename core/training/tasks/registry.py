"""The registry of model kinds. A task module is imported only when a task of its kind is created."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

lazy from glyphtron.core.data.datasets.lines import is_line_dataset
lazy from glyphtron.core.nn.header import ModelKind
lazy from glyphtron.core.nn.model import Model
lazy from glyphtron.core.training.recipe import Recipe
lazy from glyphtron.core.training.tasks import crops, detection, glyphs, lines, tiles
lazy from glyphtron.core.training.tasks.base import Task, TrainingData

type TaskFactory = Callable[[Recipe, TrainingData, Model | None], Task]  # the third argument is the base model


class TaskSpec(NamedTuple):
    """Everything outside its task module that depends on a model's kind."""

    load_factory: Callable[[], TaskFactory]
    consumer: Literal["read", "art"]  # the command, and the screen, that uses the model
    default_preset: str
    # Whether a data set is of this kind. Data that matches no kind is loaded as DEFAULT_KIND.
    matches_data: Callable[[Path], bool] = lambda _: False
    # Derives the fine-tuning recipe from the base model's own. With None, fine-tuning uses `default_preset`.
    derive_fine_tuning_recipe: Callable[[Recipe], Recipe] | None = None
    requires_relu: bool = True
    has_confusion_matrix: bool = True


def _shorten_recipe(recipe: Recipe) -> Recipe:
    """Return a short schedule at a quarter of the rate. The counting perceptron has neither."""
    if recipe.network.counting:
        return recipe
    return recipe.apply_overrides(
        {"data.needs": "", "data.samples": 2000, "stop.epochs": 3, "learning.rate": recipe.learning.rate / 4}
    )


def _create_lines_task(recipe: Recipe, data: TrainingData, base: Model | None) -> Task:
    return crops.CropsTask(recipe, data, base) if recipe.data.sources else lines.InkLinesTask(recipe, data, base)


DEFAULT_KIND: ModelKind = "glyphs"
TASKS: frozendict[ModelKind, TaskSpec] = frozendict(
    {
        "glyphs": TaskSpec(
            load_factory=lambda: glyphs.GlyphsTask,
            consumer="read",
            default_preset="fast",
            derive_fine_tuning_recipe=_shorten_recipe,
            requires_relu=False,
        ),
        "lines": TaskSpec(
            load_factory=lambda: _create_lines_task,
            consumer="read",
            default_preset="teach",
            matches_data=lambda path: is_line_dataset(path),
            has_confusion_matrix=False,
        ),
        "tiles": TaskSpec(
            load_factory=lambda: tiles.create_task,
            consumer="art",
            default_preset="tiles",
            derive_fine_tuning_recipe=lambda recipe: recipe,
        ),
        "detection": TaskSpec(
            load_factory=lambda: detection.DetectionTask,
            consumer="read",
            default_preset="detector",
            has_confusion_matrix=False,
        ),
    }
)


def detect_data_kind(path: Path) -> ModelKind:
    return next((kind for kind, spec in TASKS.items() if spec.matches_data(path)), DEFAULT_KIND)
