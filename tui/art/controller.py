"""The state and logic of the Art screen, independent of Textual."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from glyphtron import assets
from glyphtron.core.art import ArtSettings, Canvas, to_ansi
from glyphtron.core.art.animation import ArtFrame
from glyphtron.core.art.ansi_reader import BBS_SUFFIXES
from glyphtron.core.art.banner.settings import BannerSettings
from glyphtron.core.art.charsets import CHARSETS, FONTS, compute_font_digest
from glyphtron.core.art.palettes import load_palette
from glyphtron.core.art.scoring import compute_error
from glyphtron.core.art.source import ArtSource, list_art_sources
from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import list_bundled_models, load_model
from glyphtron.core.text.font_suffixes import is_font
from glyphtron.tui.art.request import ArtRequest
from glyphtron.tui.options import Option, apply_options, restore_settings
from glyphtron.tui.options.art import ART_OPTIONS, ENCODING_OPTIONS, PALETTE_OPTION, SIZE_OPTIONS
from glyphtron.tui.options.art_destination import resolve_settings
from glyphtron.tui.options.banner import BANNER_OPTIONS
from glyphtron.tui.paths import get_adjacent_path
from glyphtron.tui.services import ControllerServices
from glyphtron.tui.task_runner import TaskRunner
from glyphtron.tui.terminal.capabilities import TerminalInfo

SIZE_OPTION = Option(
    "--size",
    "size",
    "fit (the pane), a number of columns, or a box such as 80x25",
    "SIZE",
    suggestions=("fit", "40", "79", "80", "80x25", "120"),
)
SCORING_DELAY_SECONDS = 0.2  # so that scoring does not slow down key repeat
TIMER_RESOLUTION_SECONDS = 0.002
SAMPLE_PATH = assets.SAMPLES / "art" / "coffee.jpg"
PERSISTED_KEYS = {option.key for option in ENCODING_OPTIONS} - {"passes", "stretch"}


class ArtView(Protocol):
    @property
    def is_shown(self) -> bool: ...

    def get_terminal_info(self) -> TerminalInfo: ...

    def get_viewport_size(self) -> tuple[int, int]: ...

    def show_canvas(self, canvas: Canvas | None, placeholder: str = "") -> None: ...

    def refresh_state(self) -> None:
        """Redraw everything but the canvas."""

    def schedule_callback(self, delay: float, callback: Callable[[], None]) -> None:
        """Call `callback` after `delay` seconds. At most one callback is pending."""

    def cancel_callback(self) -> None: ...


class ArtController:
    def __init__(
        self,
        services: ControllerServices,
        view: ArtView,
        encoding_runner: TaskRunner,
        scoring_runner: TaskRunner,
        has_color: bool = True,
    ) -> None:
        """`encoding_runner` must pass its errors to `handle_error`."""
        self._services, self._view, self._has_color = services, view, has_color
        self._encoding_runner, self._scoring_runner = encoding_runner, scoring_runner
        self.settings = restore_settings(ArtSettings(), services.preferences.art, ART_OPTIONS)
        if not has_color:
            self.settings = self.settings.apply_overrides({"color": "none"})
        self.path = SAMPLE_PATH
        self.banner = BannerSettings()
        self.canvas: Canvas | None = None
        self.score: float | None = None
        self._size_text = "fit"
        self._has_logo = False  # a banner replaces the sample, but accompanies an image that was opened
        self._displayed: ArtRequest | None = None
        self._last_valid_settings = self.settings
        self._bbs_palette = ""  # BBS art is designed for its own palette, whichever one images use

    @property
    def source(self) -> ArtSource | None:
        return self._displayed.source if self._displayed else None

    @property
    def title(self) -> str:
        if self._displayed is None:
            return self.path.name
        if self._displayed.is_banner and not self._displayed.has_logo:
            return "Banner"
        return " · ".join(filter(None, (self._displayed.source.path.name, self._displayed.source.credits)))

    def get_option_value(self, option: Option) -> object:
        if option is PALETTE_OPTION and self._is_bbs_file():
            return self._bbs_palette or "vga"
        if option in BANNER_OPTIONS:
            return self.banner.get_value(option.key)
        return self._size_text if option is SIZE_OPTION else self.settings.get_value(option.key)

    def set_option_value(self, option: Option, value: object) -> None:
        if option is SIZE_OPTION:
            resized = self._apply_size(str(value))
            resized.apply_overrides({"stretch": True}).compute_canvas_size((2, 1))  # raises above the cell limit
            self._size_text = str(value)
        elif option is PALETTE_OPTION and self._is_bbs_file():
            load_palette(str(value))  # raises if invalid
            self._bbs_palette = str(value)
        elif option in BANNER_OPTIONS:
            self.banner = apply_options(self.banner, {option.key: value}, BANNER_OPTIONS)
        else:
            overrides = {option.key: value}
            if option.key in ("glyphs", "font"):  # a tiles model is specific to both
                overrides |= {"model": "", "matcher": "auto"}
            elif option.key == "matcher" and value == "search":
                overrides["model"] = ""
            self.settings = apply_options(self.settings, overrides, ART_OPTIONS)
        self.start_encoding()

    def reset_settings(self) -> None:
        self.settings, self._size_text = ArtSettings(color="full" if self._has_color else "none"), "fit"
        self.banner = BannerSettings()
        self.start_encoding()

    def open_path(self, path: Path) -> None:
        """Open an image or an art file, or select a tiles model, a palette or a font."""
        # The path is not required to exist, so that a missing file is reported like any unreadable one.
        if str(path) in list_bundled_models():
            self._select_model(str(path))
        elif path.suffix.lower() == ".npz":
            self._select_model(str(path.absolute()))
        elif path.suffix.lower() == ".json":
            self.settings = self.settings.apply_overrides({"palette": str(path.absolute())})
        elif is_font(path) and self.banner.text:
            self.banner = self.banner.apply_overrides({"text_font": str(path.absolute())})
        elif is_font(path):
            self.settings = self.settings.apply_overrides({"font": str(path.absolute()), "model": ""})
        else:
            self.path, self._has_logo = path, True
        self.start_encoding()

    def get_sibling_path(self, step: int) -> Path:
        return get_adjacent_path(self.path, list_art_sources(self.path.parent), step)

    def toggle_logo(self) -> None:
        self._has_logo = not self._has_logo
        self.start_encoding()

    def format_command(self, abbreviate_path: bool = False) -> str:
        """Return the command line that reproduces the displayed art."""
        return self._displayed.format_command(abbreviate_path) if self._displayed else ""

    def copy_command(self) -> None:
        self._services.copy_text(self.require_request().format_command(), "the command")

    def copy_art(self) -> None:
        self._services.copy_text(to_ansi(next(self.require_request().iter_frames(None)).canvas), "the art")

    def require_request(self) -> ArtRequest:
        if self._displayed is None:
            raise InputError(self.path, "no art is loaded")
        return self._displayed

    def resume_animation(self) -> None:
        if self.source and self.source.is_animated:
            self.start_encoding()

    def start_encoding(self) -> None:
        self._view.cancel_callback()
        self._view.refresh_state()
        if not all(self._view.get_viewport_size()):
            return
        source = self.source if self.source and self.source.path == self.path else ArtSource(self.path)
        palette = self._bbs_palette if self._is_bbs_file() else self.settings.palette
        request = ArtRequest(source, self._apply_size(self._size_text), self.banner, self._has_logo, palette)
        frames = request.iter_frames(self._view.get_terminal_info(), with_draft=True)
        self._encoding_runner.submit_task(partial(next, frames), partial(self._show_first_frame, request, frames))

    def handle_error(self, error: Exception) -> None:
        """Revert a setting that caused `error`. Keep the path of an unreadable file, so that navigation continues."""
        size = {"columns": self.settings.columns, "rows": self.settings.rows}
        last_valid_settings = self._last_valid_settings.apply_overrides(size)
        is_file_error = isinstance(error, InputError) and error.subject == str(self.path)
        is_setting_error = self.settings != last_valid_settings and not is_file_error
        is_banner_error = isinstance(error, InputError) and bool(self.banner.text) and not is_setting_error
        if not is_banner_error:  # text is often invalid while it is being typed, so the placeholder suffices
            self._services.show_error(error)
        if is_setting_error:
            self.settings = last_valid_settings
            self.start_encoding()
        elif is_banner_error or not (self.source and self.source.path == self.path):
            self._displayed = self.canvas = self.score = None
            self._view.show_canvas(None, str(error))
        self._view.refresh_state()

    def _is_bbs_file(self) -> bool:
        return self.path.suffix.lower() in BBS_SUFFIXES

    def _apply_size(self, size_text: str) -> ArtSettings:
        columns, _, rows = size_text.lower().partition("x")
        pane_columns, pane_rows = self._view.get_viewport_size()
        size = (pane_columns, 0 if self.banner.text else pane_rows) if size_text == "fit" else (columns, rows or 0)
        return apply_options(self.settings, {"columns": size[0], "rows": size[1]}, SIZE_OPTIONS)

    def _select_model(self, name: str) -> None:
        """Also select the model's glyph set, and its font if that is bundled."""
        header = load_model(name, "tiles").header
        characters = "".join(header.labels)
        glyphs = next((charset for charset, members in CHARSETS.items() if members == characters), characters)
        font = next((font for font in FONTS if compute_font_digest(font) == header.font_digest), self.settings.font)
        self.settings = self.settings.apply_overrides(
            {"model": name, "glyphs": glyphs, "font": font, "matcher": "network"}
        )

    def _show_first_frame(self, request: ArtRequest, frames: Iterator[ArtFrame], frame: ArtFrame) -> None:
        self._displayed, self._last_valid_settings, self.score = request, request.settings, None
        self._scoring_runner.cancel_task()
        self._show_frame(frames, time.monotonic(), frame)
        self._view.refresh_state()
        self._save_preferences(request.settings)

    def _save_preferences(self, settings: ArtSettings) -> None:
        defaults = ArtSettings()
        keys = [key for key in sorted(PERSISTED_KEYS) if self._has_color or key != "color"]
        self._services.update_preferences(
            art={key: settings.get_value(key) for key in keys if settings.get_value(key) != defaults.get_value(key)}
        )

    def _schedule_frame(self, frames: Iterator[ArtFrame], due_time: float, frame: ArtFrame | None) -> None:
        if frame is None:
            return
        if (delay := due_time - time.monotonic()) > TIMER_RESOLUTION_SECONDS:
            self._view.schedule_callback(delay, partial(self._show_frame, frames, due_time, frame))
        else:
            self._show_frame(frames, due_time, frame)

    def _show_frame(self, frames: Iterator[ArtFrame], due_time: float, frame: ArtFrame) -> None:
        """Display `frame`, and then encode the next frame or score the final one."""
        request = self.require_request()
        source = request.source
        if source.is_animated and self.canvas and not self._view.is_shown:
            return  # until `resume_animation`
        self.canvas = frame.canvas
        self._view.show_canvas(frame.canvas)
        if frame.duration:
            next_due_time = max(due_time + frame.duration, time.monotonic())
            self._encoding_runner.submit_task(
                partial(next, frames, None), partial(self._schedule_frame, frames, next_due_time)
            )
        elif source.image and not request.is_banner:
            settings = resolve_settings(request.settings, self._view.get_terminal_info())
            task = partial(compute_error, source.image, frame.canvas, settings)
            self._view.schedule_callback(
                SCORING_DELAY_SECONDS, partial(self._scoring_runner.submit_task, task, self._show_score)
            )

    def _show_score(self, score: float) -> None:
        self.score = score
        self._view.refresh_state()
