"""Run the code blocks marked `sh quick` or `python quick` in the current manual and in the released manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from glyphtron import assets
from support import COMMAND, PAGE, PHOTO, ROOT, save_shapes

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED_MANUAL = ROOT / "tests" / "fixtures" / "manual-0.1.0.md"
INPUT_FILES = {
    "photo.jpg": PHOTO,
    "scan.png": PAGE,
    "logo.png": assets.SAMPLES / "art" / "logo.png",
    "number.png": assets.SAMPLES / "read" / "handwritten-number.png",
}


def find_examples(page):
    return re.findall(r"```(sh|python) quick\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


# An example that is in both manuals runs once.
EXAMPLE_PAGES = {example: page for page in [RELEASED_MANUAL, *PAGES] for example in find_examples(page)}


def test_examples_are_found():
    assert len(find_examples(RELEASED_MANUAL)) == 7
    assert sum(len(find_examples(page)) for page in PAGES) >= 7


@pytest.mark.parametrize(("language", "code"), EXAMPLE_PAGES, ids=[page.stem for page in EXAMPLE_PAGES.values()])
def test_example_succeeds(language, code):
    for name, source in INPUT_FILES.items():
        shutil.copy(source, name)
    save_shapes("symbols.npz")
    environment = os.environ | {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"}
    interpreter = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
    result = subprocess.run([*interpreter, code], capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_link_targets_exist(page):
    for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
