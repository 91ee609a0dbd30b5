"""The inputs and settings of the Train screen's next run. They correspond to the arguments of `glyphtron train`."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from glyphtron.core.errors import InputError
from glyphtron.core.text.font_suffixes import is_font
from glyphtron.core.training.job import Job, plan_job
from glyphtron.core.training.recipe import DataSettings, Recipe, list_presets
from glyphtron.tui.command_line import format_command
from glyphtron.tui.options import Option, apply_options, filter_valid_overrides, format_flags
from glyphtron.tui.options.train import TRAIN_OPTIONS
from glyphtron.tui.preferences import Preferences

PRESET_OPTION = Option(
    "--preset",
    "preset",
    "the recipe; press enter to type the path of a TOML file",
    "NAME",
    suggestions=(
        "demo",
        "fast",
        "best",
        "textbook",
        "counting",
        "tiles",
        "teach",
        "digits",
        "print",
        "detector",
        "recognizer",
    ),
)
DATA_OPTION = Option("--data", "data", "a data set, a font or a recipe", "PATH", suggestions=("",), value_type=Path)
BASE_OPTION = Option("--from", "base", "a model to fine-tune", "NAME", suggestions=("", "digits", "print"))
PLAN_OPTIONS = (PRESET_OPTION, DATA_OPTION, BASE_OPTION, *TRAIN_OPTIONS)


@dataclass(frozen=True)
class TrainPlan:
    preset: str = ""
    data: str = ""
    base: str = ""
    overrides: Mapping[str, object] = frozendict()
    stored_job: Job | None = None  # of an earlier run, whose recipe may differ from every preset

    @classmethod
    def from_preferences(cls, preferences: Preferences) -> TrainPlan:
        """Return the default plan if the stored data set no longer exists."""
        if preferences.data and not Path(preferences.data).exists():
            return cls()
        plan = cls(preferences.preset, preferences.data)
        return copy.replace(plan, overrides=filter_valid_overrides(plan.job.recipe, preferences.train, TRAIN_OPTIONS))

    @classmethod
    def from_job(cls, job: Job) -> TrainPlan:
        preset = job.preset_path or (job.preset if job.preset in list_presets() else "")
        defaults = {
            "output": "",
            "output_digest": "",
            "sweep": "",
            "note": "",
            "recipe.data.split": DataSettings().split,
        }
        return cls(preset, job.data, job.base, stored_job=job.apply_overrides(defaults))

    @cached_property
    def job(self) -> Job:
        job = self.stored_job or plan_job(self.data, self.preset, base=self.base)
        return copy.replace(job, recipe=apply_options(job.recipe, self.overrides, TRAIN_OPTIONS))

    def validate_job(self) -> Self:
        """Raise InputError unless the plan yields a job."""
        _ = self.job
        return self

    def get_option_value(self, option: Option) -> object:
        if option is PRESET_OPTION:
            return self.preset or self.job.preset
        if option is DATA_OPTION:
            return self.data or "fonts"
        if option is BASE_OPTION:
            return self.job.base
        return self.job.recipe.get_value(option.key)

    def apply_option(self, option: Option, value: object) -> TrainPlan:
        if option is PRESET_OPTION:
            plan = TrainPlan(str(value), self.data)
        elif option is DATA_OPTION:
            plan = self.apply_path(Path(str(value))) if value else TrainPlan(self.preset)
        elif option is BASE_OPTION:
            plan = TrainPlan("", self.data, str(value))
        else:
            plan = copy.replace(self, overrides={**self.overrides, option.key: value})
        return plan.validate_job()

    def apply_path(self, path: Path) -> TrainPlan:
        """Use a recipe, a data set or a font. The preset is kept if it is compatible with the data."""
        name = str(path.absolute())
        if path.suffix.lower() == ".toml":
            return TrainPlan(name, self.data).validate_job()
        default_plan = TrainPlan("", name).validate_job()
        if self.preset != "demo" and (is_font(path) or default_plan.job.recipe.kind == self.job.recipe.kind):
            return copy.replace(self, data=name, stored_job=None).validate_job()
        return default_plan

    def to_preferences(self) -> dict[str, object]:
        return {"preset": self.preset, "data": self.data, "train": dict(self.overrides)}

    def format_command(self, abbreviate: bool = False) -> str:
        """With `abbreviate`, the data set is shown without its directory."""
        arguments: list[str | Path] = []
        if self.data:
            arguments.append(Path(Path(self.data).name if abbreviate else self.data))
        if self.preset:
            arguments += ["--preset", Path(self.preset)]
        if self.base:
            arguments += ["--from", Path(self.base)]
        try:
            defaults = plan_job(self.data, self.preset, base=self.base).recipe
        except InputError:  # the preset or the base model of an earlier run no longer exists
            defaults = Recipe()
        flags = format_flags(self.job.recipe, defaults, TRAIN_OPTIONS)
        return format_command("train", *arguments, *flags, "-o", "model.npz")
