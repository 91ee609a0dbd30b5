"""The Art screen, which connects widgets and key bindings to ArtController."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from textual.geometry import Size
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from glyphtron.core.art import Canvas
from glyphtron.core.art.ansi_reader import ART_SUFFIXES
from glyphtron.core.art.export import EXPORT_FORMATS, get_output_kind
from glyphtron.core.errors import InputError
from glyphtron.tui.art.bindings import ART_BINDINGS, SINGLE_FILE_ACTIONS
from glyphtron.tui.art.controller import SIZE_OPTION, ArtController
from glyphtron.tui.art.gallery import Gallery
from glyphtron.tui.art.gallery_view import GalleryView
from glyphtron.tui.art.image_preview import render_preview
from glyphtron.tui.art.text_prompt import TextPrompt
from glyphtron.tui.command_line import format_command
from glyphtron.tui.dialogs.files import FileDialog
from glyphtron.tui.dialogs.save import prompt_save
from glyphtron.tui.main_screen import MainScreen
from glyphtron.tui.options import Option
from glyphtron.tui.options.art import ART_OPTIONS
from glyphtron.tui.options.art_destination import resolve_settings
from glyphtron.tui.options.banner import BANNER_OPTIONS, TEXT_OPTION
from glyphtron.tui.task_runner import LatestTaskRunner
from glyphtron.tui.terminal.capabilities import TerminalInfo, detect_terminal
from glyphtron.tui.theme import TextPart, Theme
from glyphtron.tui.widgets.cell_grid import CellGrid
from glyphtron.tui.widgets.pane import Pane

type ViewMode = Literal["image", "art-file", "gallery"]  # each is a CSS class

THUMBNAIL_THREAD_COUNT = 4


class ArtScreen(MainScreen):
    NAME = "art"
    OPTIONS = (*ART_OPTIONS[:2], SIZE_OPTION, *ART_OPTIONS[2:], *BANNER_OPTIONS)
    FORM_MIN_WIDTH = 70
    BINDINGS = ART_BINDINGS

    def __init__(self) -> None:
        super().__init__()
        scoring_runner = LatestTaskRunner(self, self.services.show_error)
        self.controller = ArtController(
            self.services, self, self.task_runner, scoring_runner, self.services.color_theme.color
        )
        self.grid = CellGrid("Art", "art", self.controller.start_encoding)
        self._original_pane = Pane(self._render_original, title="Original", id="original")
        thumbnail_runners = [LatestTaskRunner(self, self.services.show_error) for _ in range(THUMBNAIL_THREAD_COUNT)]
        self.gallery = Gallery(thumbnail_runners, self._refresh_gallery)
        self._gallery_view = GalleryView(self.gallery, self._update_gallery, self._open_selected_file)
        self._mode: ViewMode = "image"
        self._timer: Timer | None = None
        self._last_changed_row = 0

    def compose_body(self) -> Iterable[Widget]:
        yield self._original_pane
        yield self.grid
        yield self._gallery_view

    def on_mount(self) -> None:
        self.set_focus(self.get_default_focus() or self.form)

    def get_default_focus(self) -> Widget | None:
        return {"art-file": self.grid, "gallery": self._gallery_view}.get(self._mode)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("edit_text", "toggle_logo", "toggle_original"):
            return self._mode == "image" and (action != "toggle_logo" or bool(self.controller.banner.text))
        return self._mode != "gallery" or action not in SINGLE_FILE_ACTIONS

    def on_screen_resume(self) -> None:
        self.controller.resume_animation()

    def get_status(self) -> Sequence[TextPart]:
        if self._mode == "gallery":
            return [(f"{self.gallery.cursor + 1} of {len(self.gallery.paths)}", "muted")]
        canvas, score = self.controller.canvas, self.controller.score
        parts: list[TextPart] = [("{}x{}  ".format(*canvas.size), "muted")] if canvas else []
        if score is not None:
            parts += [("error ", "muted"), (f"{score:.2f}", "strong")]
        return parts

    def get_detail(self) -> Sequence[TextPart]:
        if self._mode == "gallery":
            return self.format_command_line(format_command("show", self.gallery.selected_path))
        return self.format_command_line(self.controller.format_command(abbreviate_path=True))

    def is_showing_option_help(self) -> bool:
        """Moving the cursor shows an option's help, and changing the option shows the command line again."""
        return self.form.has_focus and self.form.cursor != self._last_changed_row

    def get_option_value(self, option: Option) -> object:
        return self.controller.get_option_value(option)

    def set_option_value(self, option: Option, value: object) -> None:
        self.controller.set_option_value(option, value)
        self._last_changed_row = self.form.cursor

    def open_path(self, path: Path) -> None:
        if path.is_dir():
            self._show_gallery(path)
            return
        self.controller.open_path(path)
        if self.controller.path == path:  # otherwise it was a palette, a font or a model
            self.grid.scroll_origin = 0, 0
            self._set_mode("art-file" if path.suffix.lower() in ART_SUFFIXES else "image")

    def handle_error(self, error: Exception) -> None:
        self.controller.handle_error(error)

    def get_terminal_info(self) -> TerminalInfo:
        """The app paints its own dark background."""
        terminal = detect_terminal()._replace(paper="dark")
        return terminal._replace(glyphs="blocks") if self.services.color_theme.classic else terminal

    def get_viewport_size(self) -> tuple[int, int]:
        return self.grid.size

    def show_canvas(self, canvas: Canvas | None, placeholder: str = "") -> None:
        self.grid.set_canvas(canvas, placeholder)

    def refresh_state(self) -> None:
        self.grid.set_title(self.controller.title)
        self._update_gallery()
        self.form.refresh_content()
        self._original_pane.refresh_content()
        self.refresh_bars()

    def schedule_callback(self, delay: float, callback: Callable[[], None]) -> None:
        self.cancel_callback()
        self._timer = self.set_timer(delay, callback)

    def cancel_callback(self) -> None:
        if self._timer:
            self._timer.stop()

    def action_open_file(self) -> None:
        self.services.show_dialog(FileDialog("Open an image or art", self.open_path, allow_directories=True))

    def action_open_sibling(self, step: int) -> None:
        self.open_path(self.controller.get_sibling_path(step))

    def action_show_gallery(self) -> None:
        self._show_gallery(self.controller.path.parent, self.controller.path.name)

    def action_leave_settings(self) -> None:
        """Escape also returns to the gallery that the file was opened from."""
        is_form_temporary = self._mode != "image" and self.form.has_focus
        if self._mode != "gallery" and self.controller.path in self.gallery.paths and not is_form_temporary:
            self.action_show_gallery()
        else:
            super().action_leave_settings()

    def action_edit_text(self) -> None:
        self.form.cursor = self.OPTIONS.index(TEXT_OPTION)
        self._prompt_option_value(TEXT_OPTION)

    def action_toggle_logo(self) -> None:
        self.controller.toggle_logo()

    def action_cycle_option(self, key: str) -> None:
        self.form.step_option(next(option for option in self.OPTIONS if option.key == key), 1)

    def action_toggle_original(self) -> None:
        self.toggle_class("comparing")

    def action_scroll_art(self, right: int, down: int) -> None:
        self.grid.scroll_canvas(right, down)

    def action_reset_settings(self) -> None:
        self.controller.reset_settings()

    def action_save_art(self) -> None:
        request = self.controller.require_request()
        path = request.source.path
        explanation = f"The extension selects the format: {' '.join(EXPORT_FORMATS)}"
        prompt_save(
            self.services,
            explanation,
            "banner.ansi" if request.is_banner else f"{path.stem}.ansi",
            request.save_art,
            [path],
            get_output_kind=get_output_kind,
        )

    def action_copy_art(self) -> None:
        self.controller.copy_art()

    def action_copy_command(self) -> None:
        self.controller.copy_command()

    def _prompt_option_value(self, option: Option) -> None:
        if option is not TEXT_OPTION:
            super()._prompt_option_value(option)
            return
        if self._mode == "art-file":
            raise InputError("--text", "needs an image, not an art file; open one with o")
        set_text = partial(self.set_option_value, option)
        self.services.show_dialog(TextPrompt(option.help, self.controller.banner.text, set_text))

    def _apply_size(self, size: Size) -> None:
        """Art files and the gallery get the full width, unless the settings are requested."""
        super()._apply_size(size)
        if self._mode != "image" and self._form_visible is None:
            self.form.display = False

    def _set_mode(self, mode: ViewMode) -> None:
        if mode == self._mode:
            return
        self.remove_class(self._mode).add_class(mode)
        self._mode, self._form_visible = mode, None
        self.grid.can_focus = mode == "art-file"
        self._apply_size(self.app.size)
        self.set_focus(self.get_default_focus() or self.form)
        self.call_after_refresh(self.controller.start_encoding)  # the pane may reappear without a change of size

    def _show_gallery(self, directory: Path, selected_name: str = "") -> None:
        self.gallery.open_directory(directory, selected_name)
        self._gallery_view.set_caption(directory.absolute().name or str(directory))
        self.task_runner.cancel_task()
        self.cancel_callback()
        self._set_mode("gallery")
        self._update_gallery()

    def _update_gallery(self) -> None:
        if self._mode == "gallery" and self._gallery_view.size.area:
            settings = resolve_settings(self.controller.settings, self.get_terminal_info())
            self.gallery.update_layout(self._gallery_view.size, settings)

    def _refresh_gallery(self) -> None:
        self._gallery_view.refresh_content()
        self.refresh_bars()

    def _open_selected_file(self) -> None:
        self.open_path(self.gallery.selected_path)

    def _render_original(self, theme: Theme, width: int, height: int) -> Sequence[Strip]:
        image = self.controller.source.image if self.controller.source else None
        return render_preview(theme, image, self.controller.settings.cell_ratio, width, height)
