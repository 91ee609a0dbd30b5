"""A recipe: all settings of a run except its data and its output. Presets are recipes in TOML."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from glyphtron import assets
from glyphtron.core.data.augmentation import Augmentation
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import read_text, resolve_asset
from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing
from glyphtron.core.nn.architecture import Architecture
from glyphtron.core.nn.header import Calibration, ModelKind
from glyphtron.core.nn.schedules import ScheduleName
from glyphtron.core.settings import Count, Fraction, NonNegative, Positive, Settings
from glyphtron.core.text.corpus import TextSource
from glyphtron.core.training.stopping import StopRules

type ProperFraction = Annotated[float, Meta(ge=0, lt=1)]


class OptimizerSettings(Settings, frozen=True):
    """ReLU networks minimize cross-entropy, or CTC loss for lines. Sigmoid and step networks minimize squared error."""

    smoothing: ProperFraction = 0.0  # label smoothing
    optimizer: Literal["sgd", "adamw", "muon"] = "sgd"
    rate: Positive = 0.1  # the peak learning rate
    schedule: ScheduleName = "constant"
    warmup: ProperFraction = 0.0  # the fraction of the run over which the rate rises from zero
    momentum: ProperFraction = 0.0
    decay: NonNegative = 0.0  # weight decay
    batch: Count = 128  # the batch size; 0 for full-batch training
    shards: Annotated[int, Meta(ge=1, le=64)] = 1  # each batch is split into this many parts, which run on threads


class DataSettings(Settings, frozen=True):
    needs: str = ""  # describes the required input, if the bundled fonts are not sufficient
    validation: ProperFraction = 0.1  # the fraction of the data that is held out
    # "grouped" keeps duplicates on one side of the split. "format-1" is the split that a format 1 run resumes with.
    split: Literal["grouped", "format-1"] = "grouped"
    samples: Annotated[int, Meta(ge=0, le=2_000_000)] = 0  # an epoch is padded to this size with augmented copies
    scribbles: ProperFraction = 0.0  # the fraction of random strokes added as negative samples
    alphabet: str = ""  # the characters to render from fonts
    fonts: dict[str, Positive] = field(default_factory=dict)  # sampling weights by file, directory or glob pattern
    texts: tuple[TextSource, ...] = ()
    numbers: Fraction = 0.07  # the probability that a synthetic line is numeric
    sources: str = ""  # a bundled source list or a TOML file, from which pages or gray line crops are synthesized


class Recipe(Settings, frozen=True):
    about: str = ""
    kind: ModelKind = "glyphs"
    base: str = ""  # a model to fine-tune; it overrides `network` and `preparation`
    seed: Count = 0
    half: bool = False  # store the weights as float16
    data: DataSettings = DataSettings()
    preparation: GlyphPreprocessing = GlyphPreprocessing()
    distortion: Augmentation = Augmentation()
    network: Architecture = Architecture()
    learning: OptimizerSettings = OptimizerSettings()
    stop: StopRules = StopRules()
    answering: Calibration = Calibration()

    def __post_init__(self) -> None:
        if self.network.batch_norm and self.learning.batch == 1:
            raise ValueError("batch normalization requires a batch size above 1")
        if self.learning.shards > 1 and (self.network.counting or self.network.activation != "relu"):
            raise ValueError("learning.shards above 1 requires a relu network")
        if self.data.sources and self.kind not in ("lines", "detection"):
            raise ValueError(f"data.sources does not apply to a {self.kind} model")


def list_presets() -> list[str]:
    return sorted(path.stem for path in assets.RECIPES.glob("*.toml"))


def resolve_recipe_path(name: Path | str) -> Path:
    return resolve_asset(name, assets.RECIPES, ".toml", "presets")


def load_recipe(name: Path | str) -> Recipe:
    with wrap_errors(name, "not valid TOML", tomllib.TOMLDecodeError):
        fields = tomllib.loads(read_text(resolve_recipe_path(name)))
    if not fields:
        raise InputError(name, "the recipe is empty")
    return Recipe.parse(fields, name)
