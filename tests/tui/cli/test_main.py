"""The installed command, with redirected streams and invalid input."""

import shlex
import subprocess
from pathlib import Path

import pytest

from glyphtron.core.runs.run import list_runs
from support import COMMAND, PAGE, PHOTO, render_text, run_command


def test_broken_pipe_is_silent_and_full_disk_is_reported():
    command = shlex.join([COMMAND, "art", str(PHOTO), "--size", "400"])
    assert subprocess.run(f"{command} | head -c 1", shell=True, capture_output=True).stderr == b""
    full = subprocess.run(f"{command} > /dev/full", shell=True, capture_output=True, text=True)
    assert (full.returncode, full.stderr) == (1, "glyphtron: standard output: No space left on device\n")


def run_redirected(redirection, *arguments):
    command = shlex.join([COMMAND, *map(str, arguments)])
    return subprocess.run(f"{command} {redirection}", shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("redirection", "arguments"),
    [
        (">&-", ["--help"]),
        (">&-", ["--version"]),
        (">&-", ["art", PHOTO]),
        (">&-", ["read", PAGE]),
        (">&-", ["read", PAGE, "-o", "/dev/stdout"]),
        (">&-", ["train", "--show-recipe"]),
        ("<&-", ["art", "-"]),
        ("<&-", ["read", "-"]),
        ("<&-", ["show", "-"]),
        ("<&-", ["open"]),
    ],
)
def test_using_a_closed_stream_fails_with_one_error_line(redirection, arguments):
    result = run_redirected(redirection, *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("glyphtron: ")


def test_closed_streams_do_not_affect_the_output_file():
    assert run_redirected("<&- >&- 2>&-", "art", PHOTO, "--score", "-o", "closed.ansi").returncode == 0
    assert run_redirected("", "art", PHOTO, "--score", "-o", "open.ansi").returncode == 0
    assert Path("closed.ansi").read_bytes() == Path("open.ansi").read_bytes()


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_unusable_stderr_preserves_stdout_and_the_exit_status(redirection):
    result = run_redirected(redirection, "read", "missing.png", PAGE)
    assert result.returncode == 1
    assert "eading by machine" in result.stdout
    assert "no such file" not in result.stdout


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("art missing\x1b[2J.png", 1, "missing\\x1b[2J.png: no such file"),
        ("art a.png -o a.png", 1, "a.png: is also an input"),
        ("art a.png -o a.doc", 1, "a.doc: the extension"),
        ("art a.png --size 2000x2000", 1, "limit"),
        ("art a.png --font a.png", 1, "a.png: not a font"),
        ("art a.png --dither 7", 2, "invalid --dither value '7': expected a number >= 0 and <= 1"),
        ("art a.png --color loud", 2, "expected full, foreground or none"),
        ("read a.png --lang de", 2, "invalid --lang value 'de': expected en, cs or ru"),
        ("read a.png --model tiles", 1, "is a tiles model"),
        ("read a.png --model a.png", 1, "a.png: damaged, or not a NumPy"),
        ("train a.png", 1, "a.png: not a data set"),
        ("train -o no/m.npz", 1, "directory does not exist"),
        ("train -o /proc/m.npz", 1, "/proc/m.npz"),
        ("train --activation step", 2, "cannot train hidden layers"),
        ("train --preset digits", 1, "needs MNIST"),
        ("train --resume", 1, "no such run"),
        ("art a.png --size 3000", 2, "invalid --size value '3000': expected an integer >= 1 and <= 2,000"),
        ("art a.png --background nope", 1, "nope: not a color"),
        ("show a.png . -o a.ansi", 2, "-o takes one input file"),
        ("train . -o a.png", 1, "a.png: is also an input"),
        ("train --from digits --hidden 5", 1, "keeps its own network"),
        ("frobnicate", 2, "invalid choice"),
        ("open", 1, "needs a terminal"),
    ],
)
def test_invalid_input_prints_one_error_line(command, status, message):
    render_text("a").save("a.png")
    result = run_command(*command.split(" "))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr
    assert not list_runs()
