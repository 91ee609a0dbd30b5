"""A job: a recipe with its data, base model and output path. It is everything that is needed to start a run."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing
from glyphtron.core.nn.header import ModelHeader
from glyphtron.core.nn.model import is_model, list_bundled_models, load_model
from glyphtron.core.outputs import STDOUT
from glyphtron.core.settings import Settings
from glyphtron.core.text.font_suffixes import is_font
from glyphtron.core.training.fingerprints import hash_file
from glyphtron.core.training.recipe import Recipe, load_recipe, resolve_recipe_path
from glyphtron.core.training.tasks.base import Task
from glyphtron.core.training.tasks.registry import DEFAULT_KIND, TASKS, detect_data_kind
lazy from glyphtron.core.data.datasets.glyphs import GlyphDataset

FORMAT = 2
BUNDLED_CELL_FONTS = ("modern", "vga")


def _migrate_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has its own validation split, and records neither the preset file nor the content of the output."""
    recipe = fields["recipe"] | {"data": fields["recipe"]["data"] | {"split": "format-1"}}
    return fields | {"recipe": recipe, "preset_path": "", "preset_digest": "", "output_digest": "", "format": 2}


MIGRATIONS = (_migrate_format_1,)


class Job(Settings, frozen=True):
    """Paths are absolute, because a run may be resumed from another working directory."""

    recipe: Recipe
    preset: str = ""  # the name of the preset, or of the base model, that the recipe came from
    data: str = ""  # empty to train on fonts only
    base: str = ""  # the model that provides the initial weights
    output: str = ""
    sweep: str = ""  # the name of the sweep that this job is a trial of
    note: str = ""  # the trial's parameter values
    preset_path: str = ""  # empty unless the preset is the user's own file
    preset_digest: str = ""
    output_digest: str = ""  # the content at `output` that the run may replace
    format: int = FORMAT

    def list_inputs(self, output: Path | None = None) -> list[Path]:
        """Return the paths that `output` must not replace. Inside a data directory, only a model is replaceable."""
        names = (self.data, self.base, self.preset_path, self.recipe.data.sources, *self.recipe.data.fonts)
        inputs = [Path(name) for name in names if name]
        if output and not is_model(output):
            directories = (path.resolve() for path in inputs if path.is_dir())
            if any(output.resolve().is_relative_to(directory) for directory in directories):
                return [*inputs, output]
        return inputs

    def create_task(self, dataset: GlyphDataset | None = None) -> Task:
        """Load the data, unless it is passed as `dataset`, and initialize the model."""
        recipe = self.recipe
        if TASKS[recipe.kind].requires_relu and (recipe.network.counting or recipe.network.activation != "relu"):
            raise InputError(self.preset, f"a {recipe.kind} model requires a relu network")
        data = Path(self.data) if self.data else dataset
        if recipe.data.needs and not (data or recipe.data.fonts):
            raise InputError(self.preset, f"this preset needs {recipe.data.needs}")
        base = load_model(self.base, recipe.kind) if self.base else None
        if base and recipe != _inherit_network(recipe, base.header):
            raise InputError(self.base, "a base model keeps its own network and input size; remove those settings")
        return TASKS[recipe.kind].load_factory()(recipe, data, base)


def plan_job(
    data: Path | str | None = None,
    preset: Path | str | None = None,
    overrides: Mapping[str, object] | None = None,
    fonts: Sequence[Path | str] = (),
    base: Path | str | None = None,
    output: Path | str | None = None,
) -> Job:
    """Select a preset for the data unless `preset` is given, and apply `overrides` by dotted key."""
    data, fonts = separate_fonts(data, fonts)
    base_header = load_model(base).header if base else None
    if not preset and base and base_header and (derive := TASKS[base_header.kind].derive_fine_tuning_recipe):
        job = Job(derive(Recipe.parse(base_header.recipe, base)), Path(base).stem)
    else:
        job = _load_preset(preset or _select_preset(data, fonts, base_header))

    recipe = job.recipe
    if base := base or recipe.base:
        header = load_model(base, recipe.kind).header
        network = header.architecture
        if (network.counting, network.activation) != (recipe.network.counting, recipe.network.activation):
            raise InputError(base, f"was trained with a different method than the preset {job.preset}")
        recipe = _inherit_network(recipe, header)
    if fonts:
        recipe = recipe.apply_overrides({"data.fonts": {to_absolute(font, BUNDLED_CELL_FONTS): 1 for font in fonts}})
    recipe = recipe.apply_overrides(overrides or {})
    if Path(recipe.data.sources).suffix:  # a file, not the name of a bundled list
        recipe = recipe.apply_overrides({"data.sources": to_absolute(recipe.data.sources)})
    return copy.replace(
        job,
        recipe=recipe,
        data=to_absolute(data),
        base=to_absolute(base, list_bundled_models()),
        output=to_absolute(output, [str(STDOUT)]),
    )


def separate_fonts(
    data: Path | str | None, fonts: Sequence[Path | str]
) -> tuple[Path | str | None, Sequence[Path | str]]:
    """Move `data` to `fonts` if it is a font file."""
    return (None, [data, *fonts]) if data and is_font(Path(data)) else (data, fonts)


def to_absolute(path: Path | str | None, reserved_names: Sequence[str] = ()) -> str:
    """Return "" for no path, and any of `reserved_names` unchanged."""
    if not path:
        return ""
    return str(path) if str(path) in reserved_names else str(Path(path).absolute())


def _select_preset(data: Path | str | None, fonts: Sequence[Path | str], base_header: ModelHeader | None) -> str:
    if base_header:
        return TASKS[base_header.kind].default_preset
    if data:
        return TASKS[detect_data_kind(Path(data))].default_preset
    return TASKS[DEFAULT_KIND].default_preset if fonts else "demo"


def _load_preset(preset: Path | str) -> Job:
    path = resolve_recipe_path(preset)
    user_path = to_absolute(path) if path == Path(preset) else ""
    return Job(load_recipe(preset), path.stem, preset_path=user_path, preset_digest=hash_file(path))


def _inherit_network(recipe: Recipe, header: ModelHeader) -> Recipe:
    """Return `recipe` with the architecture and input size of a base model."""
    preprocessing = header.preprocessing
    if not isinstance(preprocessing, GlyphPreprocessing):
        preprocessing = GlyphPreprocessing(preprocessing.size)
    return copy.replace(recipe, network=header.architecture, preparation=preprocessing)
