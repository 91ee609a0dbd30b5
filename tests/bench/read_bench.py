from pathlib import Path

import inputs
from measure import measure_command, measure_statement

from support import COMMAND

SETUP = """
from glyphtron.core.nn.model import load_model
from glyphtron.core.read import ReadSettings, read
model = load_model("print")
"""
SEGMENTATION_MODES = {"glyph": 10, "line": 7, "auto": 3}  # Tesseract's equivalent of each --layout


def compare_with_tesseract(selection, row, paths, layout, peer_repeats=3):
    result, peer = measure_command(COMMAND, "read", *paths, "--layout", layout, repeats=3), None
    if selection.has_peer("tesseract"):
        Path("list.txt").write_text("\n".join(map(str, paths)))
        peer = measure_command("tesseract", "list.txt", "-", "--psm", SEGMENTATION_MODES[layout], repeats=peer_repeats)
    row.print_result(result, "Tesseract", peer)


def run_benchmarks(selection):
    for count in (200, 2000):
        if row := selection.select_row("read", "command", f"{count:,} lone characters"):
            compare_with_tesseract(selection, row, inputs.create_characters(count), "glyph")
    for count in (20, 200):
        if row := selection.select_row("read", "command", f"{count} lines"):
            compare_with_tesseract(selection, row, inputs.create_lines(count), "line")
    if row := selection.select_row("read", "API", "a line"):
        path = inputs.create_lines(200)[0]
        row.print_result(measure_statement(SETUP, f"read('{path}', model, ReadSettings(layout='line'))", 15))
    for count in (1, 10):
        if row := selection.select_row("read", "command", f"{count} A4 at 300 dpi"):
            compare_with_tesseract(selection, row, inputs.create_pages(count), "auto", peer_repeats=1)
    for count, repeats in ((10, 3), (100, 1)):
        if row := selection.select_row("read, two cores", "command", f"{count} A4 at 300 dpi"):
            paths = inputs.create_pages(10) * (count // 10)
            row.print_result(measure_command(COMMAND, "read", *paths, repeats=repeats, threads=2))
    if row := selection.select_row("read", "API", "1 A4 at 300 dpi"):
        row.print_result(measure_statement(SETUP, f"read('{inputs.create_pages(1)[0]}', model)", 3))
