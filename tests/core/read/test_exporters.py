import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from glyphtron.core.errors import InputError
from glyphtron.core.read.document import Block, Character, Line, Page, Word, create_polygon
from glyphtron.core.read.exporters import EXPORTERS, ExportSettings, get_exporter
from glyphtron.core.read.sources import PageSource

SOURCE = PageSource(Path("a.png"))


def create_page(*paragraphs, confidence=1.0):
    polygon = create_polygon((0, 0, 90, 10))
    words = [Word(tuple(Character(character, confidence) for character in text), polygon) for text in paragraphs]
    lines = [Line((word,), polygon, polygon[:2], np.zeros((1, 1), np.uint8)) for word in words]
    return Page(tuple(Block((line,)) for line in lines), (100, 20))


def export_pages(extension, pages, **settings):
    return b"".join(EXPORTERS[extension].export_pages(pages, ExportSettings(**settings))).decode()


def test_text_separates_paragraphs_pages_and_files():
    pages = [
        (SOURCE, create_page("one", "two")),
        (SOURCE._replace(page_index=1), create_page("three")),
        (PageSource(Path("b\x1b.png")), create_page("four")),
    ]
    expected = "==> a.png <==\none\n\ntwo\n\fthree\n\n==> b\\x1b.png <==\nfour\n"
    assert export_pages(".txt", pages, file_headers=True) == expected


def test_text_escapes_only_control_codes():
    assert export_pages(".txt", [(SOURCE, create_page("1\u00a0a\u200db\x1b"))]) == "1\u00a0a\u200db\\x1b\n"


def test_json_has_the_documented_keys_and_applies_the_text_settings():
    fields = json.loads(export_pages(".json", [(SOURCE, create_page("a", confidence=0.5))], mark_doubts=True))
    word = {"text": "a", "confidence": 0.5, "box": [0, 0, 90, 10]}
    expected = {"path": "a.png", "page": 1, "text": "⟨a⟩", "confidence": 0.5, "size": [100, 20], "angle": 0}
    assert fields == expected | {"lines": [word | {"words": [word]}]}


def test_hocr_is_well_formed_for_any_text_and_path():
    pages = [(PageSource(Path('<&"\x01\udcff.png')), create_page("<a\u00a0&\x00\uffff"))] * 2
    words = ElementTree.fromstring(export_pages(".hocr", pages)).iterfind(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == ["<a\u00a0&\\x00\\uffff"] * 2


@pytest.mark.parametrize("extension", EXPORTERS)
def test_output_starts_before_the_second_page_is_requested(extension):
    pages = iter([(SOURCE, create_page("a"))] * 3)
    assert next(EXPORTERS[extension].export_pages(pages, ExportSettings()))
    assert len(list(pages)) == 2


@pytest.mark.parametrize("extension", EXPORTERS)
def test_saving_no_pages_or_being_interrupted_preserves_the_file(extension):
    def iter_interrupted_pages():
        yield SOURCE, create_page("a")
        assert list(Path().iterdir()) == [path]
        raise KeyboardInterrupt

    path = Path(f"old{extension}")
    path.write_text("old")
    get_exporter(path).save_pages(path, [], ExportSettings())
    with pytest.raises(KeyboardInterrupt):
        get_exporter(path).save_pages(path, iter_interrupted_pages(), ExportSettings())
    assert path.read_text() == "old"


def test_an_unknown_extension_lists_the_supported_ones():
    with pytest.raises(InputError, match=r"'\.doc': expected one of \.txt \.json \.hocr"):
        get_exporter(Path("a.doc"))
