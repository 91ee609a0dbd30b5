"""The mapping from text to the labels of a line model. It is stored in the model header."""

from collections.abc import Iterable

from glyphtron.core.settings import Settings

BLANK_LABEL = ""  # the CTC blank, always at index 0


class Tokenizer(Settings, frozen=True):
    """Each character is one token, except that homoglyphs share the token of their canonical character."""

    homoglyphs: frozendict[str, str] = frozendict()  # maps each homoglyph to its canonical character

    def __post_init__(self) -> None:
        if any(len(character) != 1 for pair in self.homoglyphs.items() for character in pair):
            raise ValueError("homoglyphs must map single characters to single characters")

    def normalize_text(self, text: str) -> str:
        """Replace each homoglyph by its canonical character."""
        return "".join([self.homoglyphs.get(character, character) for character in text])

    def build_labels(self, alphabets: Iterable[str]) -> tuple[str, ...]:
        """Return the blank, then the sorted tokens of `alphabets` and the space."""
        return (BLANK_LABEL, *sorted({" ", *self.normalize_text("".join(alphabets))}))
