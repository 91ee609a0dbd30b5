"""The query for a terminal's name, background color and cell size."""

import os
import re
import sys
from typing import NamedTuple
lazy import subprocess

from glyphtron.core.platform import exchange_with_terminal

# XTVERSION, secondary device attributes, background color, cell size. Every terminal answers the final request, for
# the primary device attributes, so its reply ends the wait.
REQUEST = b"\x1b[>0q\x1b[>c\x1b]11;?\x1b\\\x1b[16t\x1b[c"
FINAL_REPLY_PATTERN = re.compile(rb"\x1b\[\?[\d;]*c\Z")
REPLY_PATTERN = re.compile(rb"\x1b(?:P>\|.*?\x1b\\|\]11;.*?(?:\x07|\x1b\\)|\[[?>][\d;]*c|\[6;\d+;\d+t)", re.DOTALL)
LOCAL_TIMEOUT_SECONDS, REMOTE_TIMEOUT_SECONDS = 0.5, 2.0
# The secondary device attributes of terminals that do not answer XTVERSION.
TERMINALS_BY_ATTRIBUTES = frozendict(
    {
        r"6[15];\d{4,};1": "vte",
        r"0;[12]\d{3};1": "alacritty",
        "0;10;1": "windows terminal",
        "0;276;0": "xterm.js",
    }
)
LUMA_WEIGHTS = (0.299, 0.587, 0.114)


class TerminalReply(NamedTuple):
    """A field that the terminal does not report is empty or 0."""

    name: str = ""  # lowercase, without a version
    background_luma: float = 0  # from 0 to 1
    cell_ratio: float = 0
    is_multiplexed: bool = False


def query_terminal() -> TerminalReply:
    if not sys.stdout.isatty():
        return TerminalReply()
    timeout = REMOTE_TIMEOUT_SECONDS if "SSH_CONNECTION" in os.environ else LOCAL_TIMEOUT_SECONDS
    received = exchange_with_terminal(sys.stdout.fileno(), REQUEST, REPLY_PATTERN, FINAL_REPLY_PATTERN, timeout)
    reply = parse_reply(received.decode("latin-1"))
    if reply.name == "tmux":
        return reply._replace(name=_query_tmux_client(), is_multiplexed=True)
    return reply


def parse_reply(text: str) -> TerminalReply:
    return TerminalReply(_parse_name(text), _parse_background_luma(text), _parse_cell_ratio(text))


def _parse_name(text: str) -> str:
    if match := re.search(r"\x1bP>\|([A-Za-z.]+)", text):
        return match[1].lower()
    names = (name for pattern, name in TERMINALS_BY_ATTRIBUTES.items() if re.search(rf"\x1b\[>{pattern}c", text))
    return next(names, "")


def _parse_background_luma(text: str) -> float:
    if not (match := re.search(r"(?i)\x1b\]11;rgba?:([\da-f]{1,4})/([\da-f]{1,4})/([\da-f]{1,4})", text)):
        return 0
    channels = (int(digits, 16) / int("f" * len(digits), 16) for digits in match.groups())
    return sum(weight * channel for weight, channel in zip(LUMA_WEIGHTS, channels, strict=True))


def _parse_cell_ratio(text: str) -> float:
    match = re.search(r"\x1b\[6;([1-9]\d{0,3});(\d{1,4})t", text)
    ratio = round(int(match[2]) / int(match[1]), 2) if match else 0
    return ratio if 0.25 <= ratio <= 1 else 0


def _query_tmux_client() -> str:
    """tmux answers queries itself, but records the XTVERSION of the terminal that displays it."""
    if "TMUX" not in os.environ:  # tmux runs on the other side of an SSH connection
        return ""
    command = ["tmux", "display-message", "-p", "#{client_termtype}"]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=LOCAL_TIMEOUT_SECONDS)
    except OSError, subprocess.TimeoutExpired:
        return ""
    return _parse_name("\x1bP>|" + result.stdout.decode("latin-1"))
