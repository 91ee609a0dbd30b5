from pathlib import Path

import pytest

from glyphtron.core.art import ArtSettings
from glyphtron.tui.options.art_destination import resolve_settings
from glyphtron.tui.terminal.capabilities import TerminalInfo

TERMINAL = TerminalInfo("truecolor", "flat", "light", 0.45, "fine")


@pytest.mark.parametrize(
    ("destination", "explicit", "sauce", "expected"),
    [
        (None, {}, True, {}),
        (Path("a.ansi"), {}, False, {}),
        (
            TERMINAL,
            {"shades": "auto"},
            True,
            {"shades": "flat", "paper": "light", "cell_ratio": 0.45, "glyphs": "fine"},
        ),
        (TERMINAL, {"shades": "dots", "paper": "dark", "glyphs": "blocks"}, True, {"cell_ratio": 0.45}),
        (Path("a.ANS"), {}, True, {"palette": "vga", "font": "vga"}),
        (Path("a.ans"), {"palette": "campbell"}, False, {"font": "vga", "ice": False}),
        (Path("a.ans"), {"model": "mine.npz"}, True, {"palette": "vga"}),
        (Path("a.png"), {}, True, {"shades": "flat"}),
        (Path("a.html"), {"font": "vga"}, True, {}),
        (Path("a.txt"), {"color": "full"}, True, {"color": "none"}),
    ],
    ids=str,
)
def test_destination_replaces_only_defaults(destination, explicit, sauce, expected):
    resolved = resolve_settings(ArtSettings(**explicit), destination, explicit.keys(), sauce)
    assert resolved == ArtSettings(**explicit | expected)
