import pytest

from glyphtron.tui.terminal.capabilities import build_terminal_info, detect_color_depth, is_color_enabled
from glyphtron.tui.terminal.query import TerminalReply


@pytest.mark.parametrize(
    ("environment", "expected"),
    [({"COLORTERM": "truecolor"}, "truecolor"), ({"TERM": "tmux-256color"}, "256"), ({"TERM": "xterm"}, "16")],
)
def test_color_depth_is_detected_from_the_environment(environment, expected):
    assert detect_color_depth(environment) == expected


@pytest.mark.parametrize(
    ("environment", "expected"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_no_color_and_dumb_terminals_disable_color(environment, expected):
    assert is_color_enabled(environment) == expected


@pytest.mark.parametrize(
    ("reply", "environment", "expected"),
    [
        (TerminalReply(), {}, ("16", "auto")),
        (TerminalReply("vte"), {}, ("truecolor", "flat")),
        (TerminalReply("xterm"), {"VTE_VERSION": "7006"}, ("truecolor", "font")),
        (TerminalReply("konsole"), {"VTE_VERSION": "7006"}, ("16", "auto")),
        (TerminalReply("foot", is_multiplexed=True), {"TERM": "tmux-256color"}, ("256", "flat")),
        (TerminalReply(), {"WT_SESSION": "1"}, ("truecolor", "dots")),
        (TerminalReply(), {"TERM_PROGRAM": "vscode", "VTE_VERSION": "7006"}, ("16", "dots")),
    ],
)
def test_reply_takes_precedence_over_the_environment(reply, environment, expected):
    assert build_terminal_info(reply, environment)[:2] == expected
