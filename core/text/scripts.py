"""The script of a character, and the homoglyphs that a new line model merges into one label."""

from functools import cache

from glyphtron.core.text.languages import DEFAULT_LANGUAGE, SCRIPTS
from glyphtron.core.text.tokenizer import Tokenizer

DEFAULT_SCRIPT = DEFAULT_LANGUAGE.script
DEFAULT_TOKENIZER = Tokenizer(
    frozendict(pair for script in SCRIPTS for pair in zip(script.homoglyphs, script.canonical, strict=True))
)


@cache
def get_script(character: str) -> str:
    return next((script.name for script in SCRIPTS if script.first <= character <= script.last), DEFAULT_SCRIPT)
