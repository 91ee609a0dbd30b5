"""Detection of terminal capabilities from a query and the environment. Importing this module does not import NumPy."""

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

from glyphtron.core.platform import has_truecolor_console
lazy from glyphtron.core.art.ansi import ColorDepth
lazy from glyphtron.core.art.shades import Shades
lazy from glyphtron.tui.terminal.query import TerminalReply, query_terminal

TRUECOLOR_TERM_SUFFIXES = ("-direct", "-truecolor", "kitty", "ghostty", "alacritty", "wezterm")
# All of these terminals support RGB colors, quadrants and eighths.
SHADES_BY_TERMINAL: Mapping[str, Shades] = frozendict(
    {
        "vte": "flat",
        "alacritty": "flat",
        "foot": "flat",
        "wezterm": "flat",
        "ghostty": "flat",
        "windows terminal": "dots",
        "xterm.js": "dots",
        "vscode": "dots",
        "kitty": "font",
        "xterm": "font",
    }
)
TERMINALS_BY_VARIABLE = frozendict(
    KITTY_WINDOW_ID="kitty",
    ALACRITTY_WINDOW_ID="alacritty",
    XTERM_VERSION="xterm",
    VTE_VERSION="vte",
    WT_SESSION="windows terminal",
)


class TerminalInfo(NamedTuple):
    depth: ColorDepth = "16"
    shades: Shades = "auto"  # "auto" if the terminal is unknown
    paper: Literal["dark", "light"] = "dark"
    cell_ratio: float = 0.5  # cell width divided by cell height
    glyphs: Literal["blocks", "fine"] = "blocks"


@cache
def detect_terminal() -> TerminalInfo:
    """Describe the terminal on stdout. Only the first call queries it, so that call must precede the app's start."""
    return build_terminal_info(TerminalReply() if is_dumb_terminal() else query_terminal(), os.environ)


def build_terminal_info(reply: TerminalReply, environment: Mapping[str, str]) -> TerminalInfo:
    """`reply` takes precedence, since SSH drops variables and a terminal inherits those of its parent."""
    name = reply.name or _find_terminal_name(environment)
    has_truecolor = reply.name in SHADES_BY_TERMINAL and not reply.is_multiplexed
    return TerminalInfo(
        depth="truecolor" if has_truecolor else detect_color_depth(environment),
        shades=SHADES_BY_TERMINAL.get(name, "auto"),
        paper="light" if reply.background_luma > 0.5 else "dark",
        cell_ratio=reply.cell_ratio or TerminalInfo().cell_ratio,
        glyphs="fine" if name in SHADES_BY_TERMINAL else "blocks",
    )


def detect_color_depth(environment: Mapping[str, str] = os.environ) -> ColorDepth:
    """Return the highest color depth that the platform or `environment` declares."""
    term = environment.get("TERM", "")
    if (
        has_truecolor_console()
        or environment.get("COLORTERM", "").lower() in ("truecolor", "24bit")
        or "WT_SESSION" in environment
        or term.endswith(TRUECOLOR_TERM_SUFFIXES)
    ):
        return "truecolor"
    return "256" if "256" in term else "16"


def is_dumb_terminal(environment: Mapping[str, str] = os.environ) -> bool:
    """Whether the terminal interprets no escape sequences."""
    return environment.get("TERM") == "dumb"


def is_color_enabled(environment: Mapping[str, str] = os.environ) -> bool:
    """False on a dumb terminal, and if NO_COLOR is set and not empty."""
    return not environment.get("NO_COLOR") and not is_dumb_terminal(environment)


def _find_terminal_name(environment: Mapping[str, str]) -> str:
    if match := re.search("kitty|alacritty|foot|wezterm|ghostty|vte", environment.get("TERM", "")):
        return match[0]
    if (program := environment.get("TERM_PROGRAM", "").lower()) not in ("", "tmux"):
        return program
    return next((name for variable, name in TERMINALS_BY_VARIABLE.items() if variable in environment), "")
