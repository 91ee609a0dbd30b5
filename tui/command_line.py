"""Formatting of shell commands for the user to copy."""

import os
from pathlib import Path

from glyphtron.core.platform import join_command
from glyphtron.core.text.escaping import escape_controls


def format_command(*arguments: str | Path) -> str:
    """Return the command `glyphtron ARGUMENTS`, quoted for the shell and free of control characters.

    Pass each file as a Path, so that a name that starts with `-` is not parsed as a flag.
    """
    words = [_format_path(argument) if isinstance(argument, Path) else argument for argument in arguments]
    return " ".join(["glyphtron", *map(_quote_word, words)])


def _format_path(path: Path) -> str:
    if str(path) == "-":
        return str(path.absolute())  # Path normalizes ./- to -, which means standard input
    return f"{os.curdir}{os.sep}{path}" if str(path).startswith("-") else str(path)


def _quote_word(word: str) -> str:
    """Use POSIX `$'...'` quoting for control characters and undecodable bytes. Windows shells have no equivalent."""
    if escape_controls(word) == word:
        return join_command([word])
    return "$'" + "".join(map(_escape_character, word)) + "'"


def _escape_character(character: str) -> str:
    if character not in "\\'" and escape_controls(character) == character:
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))
