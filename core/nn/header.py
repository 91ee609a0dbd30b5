"""The model header: everything besides the tensors that is needed to use a network."""

from typing import Annotated, Any, Literal

import msgspec

from glyphtron.core.imaging.glyph_preprocessing import GlyphPreprocessing
from glyphtron.core.imaging.line_crops import CropPreprocessing
from glyphtron.core.imaging.line_preprocessing import LinePreprocessing
from glyphtron.core.imaging.text_maps import MapPreprocessing
from glyphtron.core.imaging.tile_preprocessing import TilePreprocessing
from glyphtron.core.nn.architecture import Architecture
from glyphtron.core.settings import Fraction, NonNegative, Positive, Settings
from glyphtron.core.text.tokenizer import Tokenizer

FORMAT = 2

type ModelKind = Literal["glyphs", "lines", "tiles", "detection"]
type Preprocessing = GlyphPreprocessing | LinePreprocessing | CropPreprocessing | TilePreprocessing | MapPreprocessing

PREPROCESSING_TYPES = frozendict[ModelKind, tuple[type, ...]](
    {
        "glyphs": (GlyphPreprocessing,),
        "lines": (LinePreprocessing, CropPreprocessing),
        "tiles": (TilePreprocessing,),
        "detection": (MapPreprocessing,),
    }
)


class Calibration(Settings, frozen=True):
    """How the outputs of a glyph model become a confidence and a decision to accept or reject."""

    threshold: Fraction = 0.7  # a prediction with a lower confidence is rejected
    shifts: Annotated[int, msgspec.Meta(ge=0, le=5)] = 0  # use the highest score over shifts of up to this many pixels
    temperature: Positive = 1.0  # fitted so that confidence approximates the probability of a correct prediction
    intricacy: NonNegative = 0.0  # fitted: the maximum ink perimeter, in bitmap sides; 0 for no limit


class ModelHeader(Settings, frozen=True):
    kind: ModelKind
    labels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]  # for lines, the first is the CTC blank
    preprocessing: Preprocessing
    architecture: Architecture
    calibration: Calibration = Calibration()
    tokenizer: Tokenizer = Tokenizer()
    recipe: dict[str, Any] = msgspec.field(default_factory=dict)
    scores: dict[str, float] = msgspec.field(default_factory=dict)
    font_digest: str = ""  # for tiles: identifies the character shapes that the model was trained on
    format: int = FORMAT
    training_filters: tuple[bytes, ...] = ()  # a Bloom filter of the training samples for each run of its lineage

    def __post_init__(self) -> None:
        if not isinstance(self.preprocessing, PREPROCESSING_TYPES[self.kind]):
            raise ValueError(f"the preprocessing method does not apply to a {self.kind} model")

    def get_preprocessing[T](self, preprocessing_type: type[T]) -> T:
        """Return `preprocessing`, narrowed to the type that the caller's model kind implies."""
        assert isinstance(self.preprocessing, preprocessing_type)
        return self.preprocessing
