import gzip
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glyphtron import assets
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.loading import IMAGE_SUFFIXES
from glyphtron.core.outputs import STDOUT, TEXT_OUTPUT, OutputConflictError, check_output, check_writable, is_text_file
from glyphtron.core.text.font_suffixes import is_font
from support import PAGE, encode_idx, generate_shapes, save_shapes

Image.init()
WRITABLE_SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in Image.SAVE}
PIXEL_ROW = ",".join(["7", *["0", "255"] * 32])


def is_text(content, name="file"):
    Path(name).write_bytes(content)
    return is_text_file(Path(name))


@pytest.mark.parametrize(
    "encoding",
    [
        "utf-8",
        "utf-8-sig",
        "utf-16-le",
        "utf-16-be",
        "utf-32-le",
        "utf-32-be",
        "cp437",
        "cp1250",
        "koi8-r",
        "shift_jis",
    ],
)
@pytest.mark.parametrize("repeat_count", [1, 5001])
def test_text_is_recognized_in_any_encoding(encoding, repeat_count):
    byte_order_mark = "\ufeff" if encoding.endswith(("-le", "-be")) else ""
    text = byte_order_mark + "\x1b[31mčaj чай 茶 █\x1b[0m\t\a\f\r\n" * repeat_count
    assert is_text(text.encode(encoding, errors="replace"))


@pytest.mark.parametrize(
    "content",
    [
        b"\x1b[1m\x01\x02\x03\xdb\r\n",  # code page 437 has glyphs for control codes
        b"\x1b[0m\xdb\r\n\x1aSAUCE00" + bytes(121),
        b"P1 is a parking level\n",
        b"A PDF file starts with %PDF-1.7\n",
        b"P2" + b"\n#" + b" #" * 5000,
        f'{{"confusion": [[{PIXEL_ROW}]]}}'.encode(),
    ],
    ids=["control glyphs", "SAUCE", "Netpbm-like", "PDF-like", "many comments", "JSON"],
)
def test_unusual_text_is_recognized(content):
    assert is_text(content)


@pytest.mark.parametrize("suffix", sorted({*IMAGE_SUFFIXES, ".pdf", ".eps"} & WRITABLE_SUFFIXES))
def test_images_are_not_text(suffix):
    Image.new("RGB", (65, 65), (65, 66, 67)).save(f"image{suffix}")  # the pixel bytes are ASCII letters
    assert not is_text_file(Path(f"image{suffix}"))


@pytest.mark.parametrize(
    "content",
    [
        b"P1\n# comment\n2 # width\n1\n0 1\n",
        b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nENDHDR\nA",
        b"Pf\n1 1\n-1.0\nAAAA",
        b"\r\n%PDF-1.4\n1 0 obj\n",
        b"STARTFONT 2.1\nFONT fixed\n",
        b'<?xml version="1.0"?>\n<!-- a -->\n<svg width="1"/>',
        b"\xff\xfe\x18\x00\x00\x00\x01\x00",
        encode_idx(np.full(300, 65, np.uint8)),
        gzip.compress(b"1,2,3\n"),
    ],
    ids=["PBM", "PAM", "PFM", "PDF", "BDF", "SVG", "false byte order mark", "IDX", "gzip"],
)
def test_other_formats_are_not_text(content):
    assert not is_text(content)


def test_fonts_models_and_archives_are_not_text():
    np.save("array.npy", generate_shapes()[0])
    archives = [Path(shutil.make_archive("archive", name, assets.RECIPES)) for name in ("zip", "tar", "gztar")]
    paths = [*filter(is_font, assets.FONTS.iterdir()), *assets.MODELS.glob("*.npz"), save_shapes(), Path("array.npy")]
    assert [path for path in [*paths, *archives] if is_text_file(path)] == []


def test_csv_is_text_unless_it_contains_pixel_rows():
    assert is_text(b"item,price\ntea,3.50\n", "table.csv")
    assert not is_text(f"{PIXEL_ROW}\n".encode(), "digits.csv")
    assert not is_text(f"{PIXEL_ROW}\n".encode(), "digits.txt")
    assert is_text(b"|-" * 40, "art.txt")


def test_output_of_another_kind_requires_force():
    path = Path(shutil.copy(PAGE, "scan.png"))
    with pytest.raises(OutputConflictError, match=r"scan.png: exists and is not a text document; pass --force"):
        check_output(path, TEXT_OUTPUT)
    check_output(path, TEXT_OUTPUT, force=True)
    assert path.read_bytes() == PAGE.read_bytes()


@pytest.mark.parametrize("name", ["missing.txt", "empty.png", "text.txt", os.devnull])
def test_valid_output_is_accepted_without_side_effects(name):
    Path("empty.png").touch()
    Path("text.txt").write_text("old")
    check_output(Path(name), TEXT_OUTPUT, [Path("missing-input")])
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"empty.png": "", "text.txt": "old"}


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("name", "expected_cause"),
    [
        ("input", "also an input"),
        ("hard-link", "also an input"),
        ("symlink", "also an input"),
        ("missing/output", "parent directory does not exist"),
        (".", "is a directory"),
        ("x" * 300, "name too long"),
        (STDOUT, "standard output"),
    ],
)
def test_invalid_output_is_rejected_even_with_force(name, expected_cause, force):
    Path("input").touch()
    Path("hard-link").hardlink_to("input")
    Path("symlink").symlink_to("input")
    with pytest.raises(InputError, match=expected_cause):
        check_output(Path(name), TEXT_OUTPUT, [Path("input")], force=force)


def test_output_larger_than_the_free_space_is_rejected():
    with pytest.raises(InputError, match="no space"):
        check_writable(Path("output"), 10**18)
