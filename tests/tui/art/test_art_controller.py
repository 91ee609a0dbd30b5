"""ArtController, without Textual."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from app_support import FakeServices, InlineTaskRunner
from glyphtron.core.art import to_ansi
from glyphtron.core.errors import InputError
from glyphtron.tui.art.controller import SIZE_OPTION, ArtController
from glyphtron.tui.options.art import PALETTE_OPTION
from glyphtron.tui.terminal.capabilities import TerminalInfo
from support import PHOTO, run_command


class FakeView:
    is_shown, canvas, placeholder, pending_callback = True, None, "", None

    def get_terminal_info(self):
        return TerminalInfo()

    def get_viewport_size(self):
        return 30, 10

    def show_canvas(self, canvas, placeholder=""):
        self.canvas, self.placeholder = canvas, placeholder

    def refresh_state(self):
        pass

    def schedule_callback(self, delay, callback):
        self.pending_callback = callback

    def cancel_callback(self):
        self.pending_callback = None


def create_controller(path, services=None):
    services, view, runner = services or FakeServices(), FakeView(), InlineTaskRunner()
    controller = ArtController(services, view, runner, InlineTaskRunner())
    runner.on_error = controller.handle_error
    controller.open_path(Path(path))
    return controller, view, services


def test_controller_does_not_import_textual():
    script = "import sys, glyphtron.tui.art.controller; print('textual' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_image_fits_the_viewport_and_is_scored_after_a_delay():
    controller, view, _ = create_controller(PHOTO)
    assert (view.canvas.size, controller.score) == ((30, 10), None)
    view.pending_callback()
    assert controller.score > 0


def test_copied_command_reproduces_art_for_a_name_that_starts_with_a_dash():
    controller, view, services = create_controller(shutil.copy(PHOTO, "-a.jpg"))
    controller.set_option_value(PALETTE_OPTION, "vga")
    controller.copy_command()
    controller.copy_art()
    command, art = services.copied_texts
    assert run_command(*shlex.split(command)[1:]).stdout == art == to_ansi(view.canvas)


def test_copied_command_has_no_control_characters():
    controller, _, _ = create_controller(shutil.copy(PHOTO, "a\x1b[2J.jpg"))
    assert controller.format_command().isprintable()


def test_invalid_setting_is_reverted_and_valid_one_is_persisted():
    controller, _, services = create_controller(PHOTO)
    controller.set_option_value(PALETTE_OPTION, "vintage")
    controller.set_option_value(PALETTE_OPTION, "missing")
    assert ([error.subject for error in services.errors], controller.settings.palette) == (["missing"], "vintage")
    assert create_controller(PHOTO, services)[0].settings.palette == "vintage"
    with pytest.raises(InputError, match="limit"):
        controller.set_option_value(SIZE_OPTION, "2000x9000")


def test_navigation_continues_past_an_unreadable_file():
    Path("1.png").write_text("corrupt")
    shutil.copy(PHOTO, "2.jpg")
    controller, view, _ = create_controller("1.png")
    assert (view.canvas, "not an image" in view.placeholder) == (None, True)
    controller.open_path(controller.get_sibling_path(1))
    assert (controller.source.path.name, view.canvas.size) == ("2.jpg", (30, 10))


def test_bbs_palette_is_independent_of_the_image_palette():
    Path("a.ans").write_bytes(b"text")
    controller, _, _ = create_controller("a.ans")
    controller.set_option_value(PALETTE_OPTION, "vintage")
    assert controller.format_command() == "glyphtron show a.ans --palette vintage"
    assert controller.settings.palette == "campbell"


def test_animation_pauses_while_the_screen_is_hidden():
    first, second = (Image.new("RGB", (20, 10), color) for color in ("#0037DA", "#C50F1F"))
    first.save("a.gif", append_images=[second], duration=600_000, loop=0)
    controller, view, _ = create_controller("a.gif")
    view.is_shown = False
    view.pending_callback()
    assert view.canvas.background[0, 0] == 4
    view.is_shown = True
    controller.resume_animation()
    view.pending_callback()
    assert view.canvas.background[0, 0] == 1
