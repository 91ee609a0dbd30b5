"""The app, driven by keys through Textual's pilot."""

import json
import shlex
import shutil
from pathlib import Path

from textual import events

from app_support import run_app
from glyphtron.core.files import get_data_directory
from glyphtron.core.outputs import TEXT_OUTPUT
from glyphtron.tui.dialogs.save import prompt_save
from glyphtron.tui.preferences import get_preferences_path
from glyphtron.tui.theme import Theme
from support import PHOTO, ROOT


async def test_file_names_are_escaped_and_an_invalid_image_shows_an_error():
    name = "[b]x\x1b[2J $y.png"
    shutil.copy(PHOTO, name)
    Path("z.png").write_text("text")
    async with run_app() as driver:
        await driver.press_keys("3", "o", then="[b]x\\x1b[2J $y.png")
        await driver.submit_text("[b]", then="─ [b]x\\x1b[2J $y.png")
        await driver.press_keys("n", then="not an image")
        driver.app.post_message(events.Paste(shlex.quote(str(Path(name).absolute())) + " "))
        await driver.wait_until("─ [b]x")
        assert "\x1b" not in driver.text


async def test_every_screen_renders_at_any_size():
    async with run_app() as driver:
        for key in "123":
            await driver.press_keys(key)
            for size in ((200, 60), (20, 5), (1, 1), (60, 16), (141, 17), (61, 70), (80, 24)):
                await driver.pilot.resize_terminal(*size)
                await driver.press_keys("v")
                if size[0] > 1:
                    await driver.wait_until("too small" if size == (20, 5) else "q quit")


async def test_help_and_command_palette_list_the_bindings():
    async with run_app() as driver:
        await driver.press_keys("question_mark", then="list the key bindings")
        await driver.press_keys("escape", "colon")
        await driver.wait_until(lambda: driver.app.focused)
        await driver.press_keys(*"classic", then="Classic console  (C)")


async def test_16_color_theme_renders_all_16_indices():
    Path("a.ansi").write_text("".join(f"\x1b[{code}m  " for code in (*range(40, 48), *range(100, 108))))
    async with run_app("a.ansi", theme=Theme("16")) as driver:
        await driver.wait_until("32x1")
        colors = {segment.style.bgcolor for segment in driver.segments if segment.style and segment.style.bgcolor}
        assert {color.number for color in colors} >= set(range(16))
        assert not any(color.triplet for color in colors)


async def test_classic_mode_uses_only_cp437_glyphs():
    allowed_characters = set(bytes(range(32, 255)).decode("cp437") + "←↑→↓\n")
    async with run_app(size=(160, 50), theme=Theme(classic=True)) as driver:
        await driver.press_keys("space", then="%*")
        rendered_text = driver.text
        for key, expected_text in (
            ("question_mark", "Key bindings"),
            ("escape", "Epochs"),
            ("3", "error "),
            ("colon", "Search"),
        ):
            await driver.press_keys(key, then=expected_text)
            rendered_text += driver.text
        assert set(rendered_text) <= allowed_characters


async def test_newer_settings_format_is_reported_and_not_overwritten():
    get_data_directory().mkdir()
    get_preferences_path().write_text('{"format": 2}')
    async with run_app(PHOTO) as driver:
        await driver.wait_until("settings format 2")
        await driver.press_keys("p", then="--palette vintage")
    assert get_preferences_path().read_text() == '{"format": 2}'


async def test_unknown_and_invalid_settings_are_skipped_and_preserved():
    stored = {
        "future": 1,
        "model": 7,
        "art": {"future": {"a": 1}, "dither": "high", "palette.x": 1, "glyphs": "ascii"},
        "read": {"future": 1, "languages": ["xx"], "words": False},
        "train": {"stop.future": 1, "stop.epochs": "many", "seed": "7"},
    }
    get_data_directory().mkdir()
    get_preferences_path().write_text(json.dumps(stored))
    async with run_app(PHOTO) as driver:
        await driver.wait_until("--glyphs ascii")
        await driver.press_keys("p", then="--palette vintage")
        await driver.press_keys("2", then="eading by machine")
        await driver.press_keys("1", then="--seed 7")
    stored["art"]["palette"] = "vintage"
    assert json.loads(get_preferences_path().read_text()) == stored | {"format": 1}


async def test_format_1_settings_are_restored():
    get_data_directory().mkdir()
    shutil.copy(ROOT / "tests/fixtures/format-1" / "settings.json", get_preferences_path())
    async with run_app() as driver:
        await driver.wait_until("--preset textbook --rate 0.1")
        await driver.press_keys("3", then="--palette vintage")


async def test_dialog_text_uses_the_default_colors_without_color():
    async with run_app(PHOTO, theme=Theme(color=False)) as driver:
        await driver.press_keys("question_mark", then="Key bindings")
        styles = [segment.style for segment in driver.segments if segment.style and segment.text.strip()]
        assert all(color is None or color.is_default for style in styles for color in (style.color, style.bgcolor))


async def test_save_prompt_names_a_conflicting_output_kind():
    shutil.copy(PHOTO, "photo.txt")
    saved_paths = []
    async with run_app(PHOTO) as driver:
        prompt_save(driver.app, "", "", saved_paths.append, get_output_kind=lambda _: TEXT_OUTPUT)
        await driver.submit_text("photo.txt", then="photo.txt exists and is not a text document")
        assert not saved_paths
        await driver.press_keys("y", then="Saved")
    assert saved_paths == [Path("photo.txt")]
