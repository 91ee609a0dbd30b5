"""The terminal query, in a real pty."""

import sys

import pytest

from glyphtron.tui.terminal.query import TerminalReply, parse_reply
from support import Terminal

KITTY_REPLY = "\x1bP>|kitty(0.26.5)\x1b\\\x1b[>1;4000;26c\x1b]11;rgb:ffff/ffff/eeee\x1b\\\x1b[6;20;9t\x1b[?62;c"
SCRIPT = """
import select, sys
from glyphtron.tui.terminal.capabilities import detect_terminal
if sys.argv[1:]:
    select.select([sys.stdin], [], [])
print(*detect_terminal(), "ready", flush=True)
print("input:", repr(input()), flush=True)
"""


def start_script(*arguments, **environment):
    # The longer timeout of an SSH session gives a slow machine time to reply.
    return Terminal("-c", SCRIPT, *arguments, command=sys.executable, SSH_CONNECTION="1", **environment)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (KITTY_REPLY, ("kitty", 0.99, 0.45)),
        ("\x1bP>|XTerm(379)\x1b\\\x1b[>41;379;0c\x1b]11;rgb:0/0/0\x07", ("xterm", 0, 0)),
        ("\x1b[>65;7006;1c\x1b[?65;1;9c", ("vte", 0, 0)),
        ("\x1b[>0;1901;1c\x1b[?6c", ("alacritty", 0, 0)),
        ("\x1b[>0;10;1c", ("windows terminal", 0, 0)),
        ("\x1b[>1;95;0c\x1b]11;rgb:zz\x07\x1b[6;0;0t", ("", 0, 0)),
    ],
)
def test_reply_is_parsed(text, expected):
    assert parse_reply(text) == pytest.approx(TerminalReply(*expected), abs=0.01)


def test_reply_is_consumed_and_later_keys_are_not():
    with start_script() as terminal:
        terminal.reply = KITTY_REPLY + "ls"
        terminal.wait_until("truecolor font light 0.45 fine ready")
        terminal.press_keys(" -l\r", then="input: 'ls -l'")
    assert "kitty" not in terminal.raw


def test_pending_keys_suppress_the_query():
    with start_script("wait", VTE_VERSION="7006") as terminal:
        terminal.reply = KITTY_REPLY
        terminal.press_keys("typed ahead\r", then="input: 'typed ahead'")
    assert "256 flat dark 0.5 fine ready" in terminal.text


def test_silent_terminal_falls_back_to_the_environment():
    with Terminal("-c", SCRIPT, command=sys.executable, TERM="xterm-kitty") as terminal:
        terminal.reply = ""
        terminal.wait_until("ready")
        terminal.press_keys("echoed\r", then="input: 'echoed'")
    assert terminal.raw.startswith("truecolor font dark 0.5 fine ready\r\nechoed")
