"""The `read` command."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from glyphtron.core.processes import BLAS_THREAD_VARIABLES
from support import MONO, PAGE, PROSE, Terminal, render_text, run_command


def test_files_keep_their_order_and_an_invalid_one_affects_no_other():
    Path("scans").mkdir()
    for number in (10, 2):
        render_text(f"Page {number}").save(f"scans/p{number}.bmp")
    render_text("First leaf").save("book.tif", save_all=True, append_images=[render_text("Second leaf")])
    Path("bad.png").write_bytes(PAGE.read_bytes()[:999])
    result = run_command("read", "scans", "bad.png", "book.tif", PAGE, "--json")
    pages = [json.loads(line) for line in result.stdout.splitlines()]
    assert [page["text"][:11] for page in pages] == ["Page 2", "Page 10", "First leaf", "Second leaf", "Reading by "]
    assert pages[0]["path"] == "scans/p2.bmp"
    assert pages[0]["lines"][0]["words"][0]["box"] == pytest.approx([12, 12, 66, 35], abs=4)
    assert (result.returncode, result.stderr.count("\n"), "bad.png" in result.stderr) == (1, 1, True)


def test_stdout_has_only_the_text_and_an_empty_page_is_reported_on_stderr():
    render_text(PROSE).save("a.png")
    Image.new("L", (99, 99)).save("blank.png")
    assert run_command("read", "-", input=Path("a.png").read_bytes(), text=False).stdout.decode() == PROSE + "\n"
    result = run_command("read", "blank.png")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "blank.png: no text found\n")


def test_hocr_escapes_markup_characters():
    render_text("if a < b && c", font=MONO).save('<a&b>".png')
    document = ElementTree.fromstring(run_command("read", '<a&b>".png', "--hocr").stdout)
    assert [word.text for word in document.iterfind(".//*[@class='ocrx_word']")] == ["if", "a", "<", "b", "&&", "c"]


def test_a_dash_output_is_stdout():
    render_text("Page 2").save("a.png")
    assert run_command("read", "a.png", "-o", "-").stdout == "Page 2\n"
    assert not Path("-").exists()


def test_a_format_flag_accepts_any_output_name_but_only_force_replaces_an_image():
    for name in ("a.png", "b.png"):
        render_text("Page 2").save(name)
    assert "--force" in run_command("read", "a.png", "--json", "-o", "b.png").stderr
    assert "also an input" in run_command("read", "a.png", "--json", "-o", "a.png", "--force").stderr
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert run_command("read", "a.png", "--json", "-o", "b.png", "--force").returncode == 0
    assert json.loads(Path("b.png").read_bytes())["text"] == "Page 2"


def test_blas_threads_are_limited_before_numpy_is_imported():
    script = (
        "import os, sys; from glyphtron.tui.cli import main;"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0] == 'numpy'"
        " and print(os.environ.get('OPENBLAS_NUM_THREADS')));"
        "main(['read', '--help'])"
    )
    environment = {name: value for name, value in os.environ.items() if name not in BLAS_THREAD_VARIABLES}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()[0] == "1"


def test_two_ctrl_c_presses_stop_a_long_job_without_a_traceback():
    with Terminal("read", *[PAGE] * 2000) as terminal:
        terminal.wait_until("Reading by machine")
        terminal.press_keys("\x03\x03")
        terminal.wait_for_exit()
    assert terminal.child.exitstatus == 130 or terminal.child.signalstatus == signal.SIGINT
    assert "Traceback" not in terminal.raw
