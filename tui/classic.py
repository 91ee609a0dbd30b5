"""Substitutes for the glyphs that the fonts of the classic Windows console lack."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

# The magnifier emoji is two cells wide, so its substitute has two characters.
SUBSTITUTES = str.maketrans("╭╮╰╯▁▂▃▅▆▇▔▏▎▍▋▊▉▕…‹›⟨⟩", "┌┐└┘_▄▄▄██▀││▌▌██│~<><>") | {ord("🔎"): "> "}


class ClassicGlyphFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=segment.text.translate(SUBSTITUTES)) for segment in segments]
