import sys

import inputs
from measure import measure_command, measure_statement

from support import COMMAND

SETUP = """
from itertools import pairwise
from pathlib import Path
from glyphtron.core.art import ArtSettings, make_art, to_ansi
from glyphtron.core.art.ansi import encode_frame_update
from glyphtron.core.art.animation import encode_animation
from glyphtron.core.art.ansi_reader import load_art
from glyphtron.core.imaging.loading import load_image, open_image
image = load_image("photo.png")
def play_animation(settings):
    with open_image(Path("pan.gif")) as file:
        for previous, current in pairwise(encode_animation(file, settings)):
            encode_frame_update(previous.canvas, current.canvas, "16")
"""
FRAME_COUNT = 60


def measure_chafa(selection, size, *arguments):
    if not selection.has_peer("chafa"):
        return None
    return measure_command("chafa", "-f", "symbols", "-c", "16", "--stretch", "-s", size, *arguments)


def benchmark_command(selection, photo):
    if row := selection.select_row("art", "command", "120x40"):
        imports = measure_command(sys.executable, "-c", "import numpy, PIL.Image", repeats=15)
        result = measure_command(COMMAND, "art", photo, "--size", "120x40", "--stretch", repeats=15)
        row.print_result(result, "importing NumPy and Pillow", imports)
        row.print_result(result, "chafa", measure_chafa(selection, "120x40", photo))
    if row := selection.select_row("art", "command", "380x126"):
        result = measure_command(COMMAND, "art", photo, "--size", "380x126", "--stretch")
        row.print_result(result, "chafa", measure_chafa(selection, "380x126", photo))
    if row := selection.select_row("art", "command", "50-megapixel JPEG"):
        large_photo = inputs.create_photo("large.jpg", (8660, 5774))
        result = measure_command(COMMAND, "art", large_photo, "--size", "120x40")
        row.print_result(result, "chafa", measure_chafa(selection, "120x40", large_photo))


def benchmark_encoding(selection):
    for columns, rows in ((63, 19), (200, 60)):
        size, size_arguments = f"{columns}x{rows}", f"{columns}, {rows}, True"
        if row := selection.select_row("art, blocks", "API", size):
            row.print_result(measure_statement(SETUP, f"make_art(image, ArtSettings({size_arguments}))", 15))
        if row := selection.select_row("art, ascii by network", "API", size):
            statement = f"make_art(image, ArtSettings({size_arguments}, glyphs='ascii', matcher=%r))"
            network, search = (measure_statement(SETUP, statement % matcher, 3) for matcher in ("network", "search"))
            row.print_result(network, "our search", search)


def benchmark_animation(selection):
    for columns, rows in ((80, 27), (200, 60)):
        if row := selection.select_row("animation, a frame", "API", f"{columns}x{rows}"):
            animation = inputs.create_panning_animation("pan.gif", FRAME_COUNT)
            totals = (
                measure_statement(SETUP, f"play_animation(ArtSettings({columns}, {rows}, True))", 3),
                measure_chafa(selection, row.input_name, "--speed", "max", "--duration", "0", animation),
            )
            result, peer = (total and total._replace(seconds=total.seconds / FRAME_COUNT) for total in totals)
            row.print_result(result, "chafa", peer)


def benchmark_show(selection, photo):
    for size in ("80x50", "80x500"):
        command_row, api_row = (selection.select_row("show", interface, size) for interface in ("command", "API"))
        if command_row or api_row:
            measure_command(COMMAND, "art", photo, "--size", size, "--stretch", "-o", "a.ans", repeats=1)
        if command_row:
            peer = measure_command("ansilove", "-q", "a.ans") if selection.has_peer("ansilove") else None
            command_row.print_result(measure_command(COMMAND, "show", "a.ans"), "ansilove", peer)
        if api_row:
            api_row.print_result(measure_statement(SETUP, "to_ansi(load_art('a.ans'))"))


def run_benchmarks(selection):
    photo = inputs.create_photo("photo.png", (768, 512))
    benchmark_command(selection, photo)
    benchmark_encoding(selection)
    benchmark_animation(selection)
    benchmark_show(selection, photo)
