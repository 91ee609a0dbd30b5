"""Escaping of the characters that a terminal would interpret or that XML cannot represent."""

import re

# C0, DEL and C1 codes; the surrogates of undecodable file names; the two noncharacters that XML forbids;
# the bidirectional overrides and isolates, which reorder the text after them.
CONTROL_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: object) -> str:
    """Replace control codes, including newlines, with backslash escapes. Spaces and joiners are preserved."""
    return CONTROL_PATTERN.sub(lambda match: ascii(match[0])[1:-1], str(text))


def escape_lines(text: str) -> str:
    """Apply `escape_controls` to each line of `text`, preserving the newlines."""
    return "\n".join(map(escape_controls, text.split("\n")))
