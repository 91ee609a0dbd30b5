from pathlib import Path

import pytest

from glyphtron.core.data import samples
from glyphtron.core.data.datasets.lines import list_transcribed_images
from glyphtron.core.data.samples import find_samples, save_sample
from glyphtron.core.errors import InputError
from support import generate_shapes

INK = generate_shapes(1)[0][0]


def test_any_label_gets_its_own_directory():
    labels = {"a", "A", "../x", ".", "50%", "?", "Thumbs.db", "con"}
    paths = [save_sample(INK, label, is_line=False) for label in sorted(labels)]
    directory, stored_labels = find_samples(is_line=False)
    assert stored_labels == labels
    assert {path.parent.parent for path in paths} == {directory}
    assert len({path.parent.name.casefold() for path in paths}) == len(labels)


def test_line_samples_are_numbered_and_their_text_is_normalized():
    for label in (" c\u030caj ", "two"):
        save_sample(INK, label, is_line=True)
    pairs = list_transcribed_images(find_samples(is_line=True)[0])
    assert [(path.name, text) for path, text in pairs] == [("0001.png", "čaj"), ("0002.png", "two")]


def test_an_empty_label_is_rejected():
    with pytest.raises(InputError, match="label: is empty"):
        save_sample(INK, " ", is_line=True)


def test_a_failed_transcription_write_leaves_no_image():
    Path("lines/0001.gt.txt").mkdir(parents=True)
    with pytest.raises(InputError):
        samples.save_line_sample(Path("lines"), INK, "text")
    assert not Path("lines/0001.png").exists()
