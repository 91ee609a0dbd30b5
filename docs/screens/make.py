"""Generate the README's screenshots: run the installed app in a pseudo-terminal and rasterize its screen."""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
sys.path.append(str(OUTPUT_DIRECTORY.parent.parent / "tests"))

from support import MONO, Terminal  # noqa: E402

CELL_WIDTH, CELL_HEIGHT = 9, 18
FONT = ImageFont.truetype(MONO, 15)
GAMMA = 2.2
# Left, top, right and bottom, as fractions of a cell.
BLOCK_BOXES = {"▀": (0, 0, 1, 0.5), "▌": (0, 0, 0.5, 1), "▐": (0.5, 0, 1, 1)}
BLOCK_BOXES |= {block: (0, 1 - eighths / 8, 1, 1) for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)}
SHADE_COVERAGE = {"░": 0.25, "▒": 0.5, "▓": 0.75}
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]  # column and row of each bit


def parse_color(color, default):
    return tuple(bytes.fromhex(default if color == "default" else color))


def blend_colors(foreground, background, coverage):
    """Interpolate in linear light."""
    return tuple(
        round((coverage * front**GAMMA + (1 - coverage) * back**GAMMA) ** (1 / GAMMA))
        for front, back in zip(foreground, background, strict=True)
    )


def render_cell(cell):
    """Blocks, shades and braille are drawn geometrically, as terminals draw them, and the rest with FONT."""
    foreground, background = parse_color(cell.fg, "dadada"), parse_color(cell.bg, "121212")
    coverage = SHADE_COVERAGE.get(cell.data, 0)
    image = Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), blend_colors(foreground, background, coverage))
    draw = ImageDraw.Draw(image)
    if cell.data in BLOCK_BOXES:
        box = [round(fraction * side) for fraction, side in zip(BLOCK_BOXES[cell.data], image.size * 2, strict=True)]
        image.paste(foreground, box)
    elif "⠀" <= cell.data <= "⣿":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(cell.data) >> bit & 1:
                draw.circle(((column + 0.5) * CELL_WIDTH / 2, (row + 0.5) * CELL_HEIGHT / 4), 1, foreground)
    elif not coverage:
        draw.text((0, 0), cell.data, foreground, FONT)
    return image


def wait_until_idle(terminal):
    previous_length = None
    while previous_length != len(terminal.raw):
        previous_length = len(terminal.raw)
        terminal.read_output(0.5)


def save_screenshot(terminal, name):
    wait_until_idle(terminal)
    screen = terminal.screen
    image = Image.new("RGB", (screen.columns * CELL_WIDTH, screen.lines * CELL_HEIGHT))
    for row in range(screen.lines):
        for column in range(screen.columns):
            image.paste(render_cell(screen.buffer[row][column]), (column * CELL_WIDTH, row * CELL_HEIGHT))
    image.save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)


with tempfile.TemporaryDirectory() as home, Terminal(size=(140, 40), COLORTERM="truecolor", GLYPHTRON_HOME=home) as app:
    app.wait_until("Press space")
    app.press_keys(" ", then="reached 40 epochs")
    app.press_keys("v", then="Confusion")
    save_screenshot(app, "train")
    app.press_keys("2", then="machine")
    app.press_keys("\x1b[B+")  # select the next line and zoom in
    save_screenshot(app, "read")
    app.press_keys("3", then="error ")
    save_screenshot(app, "art")
