"""Styles for each color depth: truecolor, 256 colors, 16 indexed colors, or none."""

import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.theme import BUILTIN_THEMES
from textual.theme import Theme as TextualTheme

from glyphtron.core.art.ansi import ColorDepth
from glyphtron.core.art.canvas import DEFAULT_COLOR
from glyphtron.core.art.palettes import Palette
from glyphtron.core.art.xterm import map_to_xterm_256
from glyphtron.core.text.escaping import escape_controls

type TextPart = str | tuple[str, str]  # text, or text and its role


class RoleStyle(NamedTuple):
    rgb: str
    indexed: str
    monochrome: str


THEME_NAME = "glyphtron"
# These colors are exact entries of the xterm 256-color palette.
FOREGROUND, BACKGROUND, PANEL, FRAME = "#dadada", "#121212", "#262626", "#4e4e4e"
ROLES = frozendict(
    plain=RoleStyle(FOREGROUND, "default", "none"),
    muted=RoleStyle("#8a8a8a", "bright_black", "dim"),
    strong=RoleStyle("bold #ffffff", "bold", "bold"),
    accent=RoleStyle("#5fd7ff", "bright_cyan", "none"),
    key=RoleStyle("bold #ffd75f", "bold bright_yellow", "bold"),
    good=RoleStyle("#87d787", "bright_green", "none"),
    warn=RoleStyle("#ffd75f", "bright_yellow", "underline"),
    bad=RoleStyle("#ff5f87", "bright_red", "bold underline"),
    other=RoleStyle("#d787ff", "bright_magenta", "none"),
    cursor=RoleStyle(f"bold {BACKGROUND} on #5fd7ff", "black on bright_cyan", "reverse"),
)
SERIES_ROLES = ("accent", "warn", "good", "other", "bad", "strong")


@dataclass(frozen=True)
class Theme:
    depth: ColorDepth = "truecolor"
    color: bool = True
    classic: bool = False  # restrict glyphs to those in the fonts of the classic Windows console

    @property
    def indexed(self) -> bool:
        """Whether the terminal's own colors are used instead of RGB values."""
        return self.depth == "16" or not self.color

    @cached_property
    def styles(self) -> dict[str, Style]:
        if not self.color:
            return {role: Style.parse(style.monochrome) for role, style in ROLES.items()}
        if self.indexed:
            return {role: Style.parse(style.indexed) for role, style in ROLES.items()}
        return {role: Style(bgcolor=BACKGROUND) + Style.parse(style.rgb) for role, style in ROLES.items()}

    def format_line(self, *parts: TextPart) -> Strip:
        """Format one line of pane text. Markup is not interpreted, and control codes are escaped."""
        pairs = ((part, "plain") if isinstance(part, str) else part for part in parts)
        return Strip([Segment(escape_controls(text), self.styles[role]) for text, role in pairs if text])

    def to_textual_theme(self) -> TextualTheme:
        if self.indexed:
            return self._create_indexed_theme()
        return TextualTheme(
            THEME_NAME,
            primary=ROLES["accent"].rgb,
            warning=ROLES["warn"].rgb,
            error=ROLES["bad"].rgb,
            success=ROLES["good"].rgb,
            foreground=FOREGROUND,
            background=BACKGROUND,
            surface=BACKGROUND,
            panel=PANEL,
            variables={"frame": FRAME, "block-cursor-foreground": BACKGROUND},
        )

    def _create_indexed_theme(self) -> TextualTheme:
        base = BUILTIN_THEMES["ansi-dark"]
        primary = "ansi_bright_cyan" if self.color else "ansi_default"
        variables = {"frame": "ansi_bright_black" if self.color else "ansi_default", "border": primary}
        if not self.color:  # by default, these cursors differ only in color
            variables |= {"input-cursor-text-style": "reverse", "block-cursor-text-style": "reverse"}
        return copy.replace(base, name=THEME_NAME, primary=primary, variables=base.variables | variables)


@lru_cache(maxsize=16)
def build_pair_styles(theme: Theme, palette: Palette, light_paper: bool) -> list[Style]:
    """Return the style of each color pair, at index `foreground * 17 + background`. Color 16 is the default."""
    if not theme.color:
        return [Style()] * (DEFAULT_COLOR + 1) ** 2
    if theme.depth == "truecolor":
        colors = [palette.format_hex(index) for index in range(16)]
    else:
        indices = map_to_xterm_256(palette) if theme.depth == "256" else range(16)
        colors = [f"color({index})" for index in indices]
    if light_paper:
        default_foreground, default_background = colors[0], colors[15]
    elif theme.indexed:
        default_foreground = default_background = "default"
    else:
        default_foreground, default_background = FOREGROUND, BACKGROUND
    return [
        Style(color=foreground, bgcolor=background)
        for foreground in [*colors, default_foreground]
        for background in [*colors, default_background]
    ]
