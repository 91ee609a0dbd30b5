import os
import subprocess
from pathlib import Path

import pytest

from glyphtron.tui.command_line import format_command


@pytest.mark.parametrize("name", ["a b", "-o", "-", "it's $HOME", "\x1b[2J'\\7", "a\n1", "\x9b", os.fsdecode(b"\xff")])
def test_command_is_printable_and_refers_to_the_same_file(name):
    Path(name).write_text("content")
    command = format_command(Path(name))
    assert command.isprintable()
    script = f'glyphtron() {{ cat "$@"; }}; {command}'
    assert subprocess.run(["bash", "-c", script], input=b"", capture_output=True).stdout == b"content"
