"""Test and benchmark helpers: synthetic images and data sets, and drivers for the installed command."""

import os
import struct
import subprocess
import sysconfig
import time
from pathlib import Path

import numpy as np
import pexpect
import pyte
from PIL import Image, ImageDraw, ImageFont

from glyphtron import assets
from glyphtron.tui.terminal.query import REQUEST

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sysconfig.get_path("scripts")) / "glyphtron")
SERIF, SANS, MONO = (
    assets.FONTS / name for name in ("LiberationSerif-Regular.ttf", "LiberationSans-Regular.ttf", "DejaVuSansMono.ttf")
)
PHOTO = assets.SAMPLES / "art" / "cat.jpg"
PAGE = assets.SAMPLES / "read" / "a-page.png"
PROSE = (
    "The harbor was quiet when the morning boat came in,\n"
    "and nobody on the quay looked up from the nets.\n"
    "By noon the market had sold all of its fish, and\n"
    "the children were waiting for the evening ferry."
)
TIMEOUT_SECONDS = 180  # only guards against a hang; a passing test never reaches the timeout


def run_command(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, **({"text": True} | options))


def render_text(text, size=24, font=SANS, ink="black", paper="white", margin=12, mode="RGB"):
    face = ImageFont.truetype(font, size)
    spacing = size // 3
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, face, spacing=spacing)
    image = Image.new(mode, (int(right - left) + 2 * margin, int(bottom - top) + 2 * margin), paper)
    ImageDraw.Draw(image).text((margin - left, margin - top), text, ink, face, spacing=spacing)
    return image


def generate_shapes(count=90, side=12, seed=0):
    """Return noisy light-on-dark images and their labels: 0 for a horizontal bar, 1 a vertical bar, 2 a square."""
    rng = np.random.default_rng(seed)
    images, labels = np.zeros((count, side, side), np.uint8), np.arange(count) % 3
    for image, label in zip(images, labels, strict=True):
        start, end, center = rng.integers(1, 3), side - rng.integers(1, 3), side // 2 + rng.integers(-1, 2)
        if label == 2:
            image[start:end, start:end] = 255
            image[start + 2 : end - 2, start + 2 : end - 2] = 0
        else:
            (image.T if label else image)[center - 1 : center + 1, start:end] = 255
        image -= (image > 0) * rng.integers(0, 60, image.shape, np.uint8)
    return images, labels


def save_shapes(path="shapes.npz", count=600):
    images, labels = generate_shapes(count)
    np.savez(path, images=images, labels=labels)
    return Path(path)


def encode_idx(array, code=0x08):
    return bytes([0, 0, code, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()


def wait_until(condition, seconds=TIMEOUT_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {seconds} s waiting for {condition!r}"
        time.sleep(0.02)
    return result


class Terminal:
    """Runs a command in a pseudo-terminal. `raw` is its output, and `screen` the emulated terminal state."""

    def __init__(self, *arguments, size=(80, 24), command=COMMAND, **environment):
        self.screen = pyte.Screen(*size)
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        environment = os.environ | {"TERM": "xterm-256color"} | environment
        self.child = pexpect.spawn(
            command,
            list(map(str, arguments)),
            env=environment,
            dimensions=size[::-1],
            encoding="utf-8",
            codec_errors="replace",
        )
        self.child.delaybeforesend = None
        self.reply = "\x1b[?6c"  # to the query for the terminal's properties

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read_output(self, seconds=0.02):
        """Feed pending output to the emulator, waiting up to `seconds` for it. Return False at end of file."""
        try:
            chunk = self.child.read_nonblocking(1 << 20, seconds)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        if REQUEST.decode() in chunk:
            self.child.send(self.reply)
            chunk = chunk.replace(REQUEST.decode(), "")
        self.raw += chunk
        self._stream.feed(chunk)
        return True

    def wait_until(self, condition, seconds=TIMEOUT_SECONDS):
        """Wait up to `seconds` for `condition`: a predicate, or a string that must appear on the screen."""
        deadline = time.monotonic() + seconds
        while not (condition in self.text if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, f"timed out waiting for {condition!r}; the screen is:\n{self.text}"
            self.read_output()

    def press_keys(self, keys, then=None):
        self.child.send(keys)
        if then:
            self.wait_until(then)

    def wait_for_exit(self):
        self.wait_until(lambda: not self.read_output())
        self.child.close()
        return self.child.exitstatus
