"""The settings of text recognition."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from glyphtron.core.read.perturbation import Perturbation
from glyphtron.core.settings import Fraction, Settings
from glyphtron.core.text.languages import list_languages

if TYPE_CHECKING:  # a type checker cannot evaluate a Literal that is built at run time
    LanguageCode = str
else:
    LanguageCode = Literal[*(language.code for language in list_languages())]


class ReadSettings(Settings, frozen=True):
    layout: Literal["auto", "page", "line", "glyph"] = "auto"
    languages: tuple[LanguageCode, ...] = ()  # a hint; other languages are still detected
    allowed: str = ""  # if not empty, the output is restricted to these characters
    words: bool = True  # rescore low-confidence characters with the language models
    threshold: Fraction | None = None  # overrides the calibration of a glyph model
    shifts: Annotated[int, Meta(ge=0, le=5)] | None = None  # overrides the calibration of a glyph model
    perturbation: Perturbation = Perturbation()

    def allows_text(self, text: str) -> bool:
        return not self.allowed or all(character in self.allowed for character in text)
