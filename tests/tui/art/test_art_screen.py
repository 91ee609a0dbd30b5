"""The Art screen."""

import shlex
from pathlib import Path

from PIL import Image

from app_support import run_app
from glyphtron.core.art import to_ansi
from glyphtron.core.art.sauce import Sauce, append_sauce
from support import PHOTO, run_command


async def test_options_match_the_copied_command_and_are_persisted():
    async with run_app(PHOTO) as user:
        await user.wait_until("error ")
        await user.press_keys("p", "g", then="--palette vintage --glyphs ascii")
        await user.set_option("contrast", "1.5", then="--contrast 1.5")
        await user.set_option("palette", "nonesuch", then="nonesuch: no such")
        await user.press_keys("y", then="error ")
        assert run_command(*shlex.split(user.app.clipboard)[1:]).stdout == to_ansi(user.app.screen.grid.canvas)
        Path("a.ans").write_text("existing text")
        await user.press_keys("s")
        await user.submit_text("a.ans", then="Replace?")
        assert Path("a.ans").read_text() == "existing text"
        await user.press_keys("y", then="Saved")
        await user.press_keys("s")
        await user.submit_text("a.txt", then=Path("a.txt").exists)
        assert (
            Path("a.txt").read_text().split()
            == run_command(*shlex.split(user.app.clipboard)[1:], "--color", "none").stdout.split()
        )
        await user.press_keys("v", then="Original")
    async with run_app("a.ans") as user:
        await user.wait_until("glyphtron show a.ans")
        assert user.app.screen.controller.settings.glyphs == "ascii"


async def test_saving_over_a_foreign_png_warns_about_data_loss():
    Image.new("L", (9, 9)).save("scan.png")
    content = Path("scan.png").read_bytes()
    async with run_app(PHOTO) as user:
        await user.wait_until("error ")
        await user.press_keys("s")
        await user.submit_text("scan.png", then="is not art saved")
    assert Path("scan.png").read_bytes() == content


async def test_animation_loops():
    frames = [Image.new("RGB", (20, 10), color) for color in ("#0037DA", "#C50F1F")]
    frames[0].save("a.gif", save_all=True, append_images=frames[1:], duration=80, loop=0)
    async with run_app("a.gif") as user:
        for color in (4, 1, 4):
            await user.wait_until(
                lambda color=color: (canvas := user.app.screen.grid.canvas) and canvas.background[0, 0] == color
            )


async def test_banner_follows_the_typed_text_and_matches_the_copied_command():
    async with run_app(PHOTO) as user:
        await user.wait_until("error ")
        await user.press_keys("t", then="Banner text")
        await user.press_keys(
            "d", "b", then=lambda: "--text db" in user.app.screen_stack[0].controller.format_command()
        )
        await user.press_keys("enter", then=lambda: "Banner text" not in user.text)
        await user.press_keys("i", then="glyphtron art --size")
        await user.press_keys("y")
        assert run_command(*shlex.split(user.app.clipboard)[1:]).stdout == to_ansi(user.app.screen.grid.canvas)
        await user.set_option("text", "漢", then=lambda: "Banner text" not in user.text)
        await user.wait_until("U+6F22")
        await user.set_option("text", "", then="error ")


async def test_art_file_has_the_full_width_credits_and_scrolling():
    rows = b"".join(f"<row {number}".ljust(79).encode() + b">" for number in range(1, 101))
    Path("a.ans").write_bytes(append_sauce(rows, Sauce(80, 100, False, "Dawn", "kay", "acme", "19960131")))
    async with run_app("a.ans") as user:
        await user.wait_until("<row 1".ljust(79) + ">")
        assert "Dawn by kay / acme, 1996" in user.text
        await user.press_keys("down", then="rows 2-20 of 100")
        await user.press_keys("pagedown", then="rows 20-38 of 100")
        await user.press_keys("end", then="<row 100")
        await user.press_keys("e", then="Settings")


async def test_directory_opens_as_a_gallery_that_loads_only_nearby_thumbnails():
    Path("photos").mkdir()
    for number in range(1, 41):
        Image.new("RGB", (40, 30), "navy").save(f"photos/{number}.png")
    Path("photos/2.png").write_text("corrupt")
    async with run_app("photos") as user:
        gallery = user.app.screen.gallery
        await user.wait_until(lambda: len(gallery.thumbnails) == 16)
        assert ("unreadable" in user.text, "8.png" in user.text, "9.png" in user.text) == (True, True, False)
        await user.press_keys("right", "down", "pagedown", then="14 of 40")
        await user.press_keys("enter", then="glyphtron art 14.png")
        await user.press_keys("n", then="glyphtron art 15.png")
        await user.press_keys("escape", then="15 of 40")
        await user.press_keys("right", "enter", then="glyphtron art 16.png")
        assert Path("photos/40.png") not in gallery.thumbnails
