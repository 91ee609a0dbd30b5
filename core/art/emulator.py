"""Interpretation of text with escape sequences. Those that do not color, move or erase are dropped."""

import re
import unicodedata
from functools import lru_cache

from glyphtron.core.art.canvas import COLOR_COUNT, MAX_COLUMNS
from glyphtron.core.art.cell_buffer import CellBuffer
from glyphtron.core.art.palettes import Palette
from glyphtron.core.art.screen_buffer import ScreenBuffer
from glyphtron.core.art.sgr_state import SgrState, parse_parameters
from glyphtron.core.text.width import get_cell_width

ENABLE_ICE = "\x1b[?33h"
TOKEN_PATTERN = re.compile(
    r"([^\x00-\x1f\x7f-\x9f]+)"  # text
    r"|\x1b(?:\[([0-9;:]*)([@-~])"  # parameters and command
    r"|\[[0-?]*[ -/]*[@-~]?"  # other CSI sequences
    r"|[]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # OSC and other control strings
    r"|([78])"  # save or restore the cursor
    r"|[ -/]*[0-~]?)"
    r"|([\b\t\n\r])"  # control character
)


def emulate_terminal(text: str, palette: Palette, wrap_width: int, is_bbs: bool, ice: bool) -> CellBuffer:
    """Return the screen after printing `text`. With `ice`, blink selects a bright background."""
    ice = ice or ENABLE_ICE in text

    @lru_cache(maxsize=1 << 16)  # art repeats a few hundred transitions
    def change_colors(state: SgrState, parameters: str, command: str) -> tuple[SgrState, int]:
        state = (state.apply_sgr if command == "m" else state.apply_pablodraw_color)(parameters, palette)
        return state, state.compute_color_pair(is_bbs, ice)

    state, blank_pair = change_colors(SgrState(), "", "m")
    screen, color_pair, last_text = ScreenBuffer(wrap_width, blank_pair, is_bbs), blank_pair, ""
    for token in TOKEN_PATTERN.finditer(_replace_unsupported_characters(text)):
        fragment, parameters, command, cursor_command, control = token.groups()
        if fragment:
            screen.write_text(fragment, color_pair)
            last_text = fragment
        elif command in ("m", "t"):
            state, color_pair = change_colors(state, parameters, command)
        elif control:
            screen.apply_control_character(control)
        elif command in ("J", "K", "X"):
            erased_pair = blank_pair - blank_pair % COLOR_COUNT + color_pair % COLOR_COUNT  # only the background
            screen.erase_cells(command, parse_parameters(parameters)[0], erased_pair)
        elif command == "b":  # repeat the last character
            screen.write_text(last_text[-1:] * min(parse_parameters(parameters)[0] or 1, MAX_COLUMNS), color_pair)
        elif command or cursor_command:
            screen.move_cursor(command or cursor_command, parse_parameters(parameters or ""))
    return screen.to_cell_buffer(palette)


def _replace_unsupported_characters(text: str) -> str:
    """A cell holds one narrow character. Any other becomes one `?` per cell, which preserves the alignment."""
    replacements = {}
    for character in set(text):
        category, width = unicodedata.category(character), get_cell_width(character)
        if category != "Cc" and (width != 1 or not character.isprintable() or category == "Mc"):
            replacements[ord(character)] = (" " if category == "Zs" else "?") * width
    return text.translate(replacements) if replacements else text
