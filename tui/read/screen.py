"""The Read screen: connects keys, dialogs and panes to `ReadController`."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from textual.widget import Widget

from glyphtron.core.read.exporters import EXPORTERS, get_exporter
from glyphtron.tui.dialogs.files import FileDialog
from glyphtron.tui.dialogs.prompt import Prompt
from glyphtron.tui.dialogs.save import prompt_save
from glyphtron.tui.main_screen import MainScreen
from glyphtron.tui.options import Option
from glyphtron.tui.read.bindings import IMAGE_ACTIONS, READ_BINDINGS
from glyphtron.tui.read.controller import ReadController
from glyphtron.tui.read.options import SCREEN_OPTIONS
from glyphtron.tui.read.panes import ReadPanes
from glyphtron.tui.read.status import format_detail, format_status
from glyphtron.tui.theme import TextPart


class ReadScreen(MainScreen):
    NAME = "read"
    OPTIONS = SCREEN_OPTIONS
    FORM_MIN_WIDTH = 190
    BINDINGS = READ_BINDINGS
    CSS = """
    ReadScreen {
        #line-input, #predictions { height: 8; }
        &.tall #line-input, &.tall #predictions { height: 14; }
        #glyph-input, DrawingPad, .single-glyph #line-input, .single-glyph TextView { display: none; }
        .drawing PageView { display: none; }
        .single-glyph #glyph-input, .drawing DrawingPad { display: block; }
    }
    """

    @cached_property
    def controller(self) -> ReadController:
        return ReadController(self.services, self.task_runner, self._refresh_view)

    @cached_property
    def panes(self) -> ReadPanes:
        return ReadPanes(self.controller)

    def compose_body(self) -> Iterable[Widget]:
        yield self.panes

    def on_mount(self) -> None:
        self.controller.restore_preferences()

    def get_default_focus(self) -> Widget | None:
        return self.panes.drawing_pad if self.controller.is_drawing else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.controller.is_drawing and action in IMAGE_ACTIONS)

    def get_status(self) -> Sequence[TextPart]:
        return format_status(self.controller)

    def get_detail(self) -> Sequence[TextPart]:
        return format_detail(self.controller)

    def get_option_value(self, option: Option) -> object:
        return self.controller.get_option_value(option)

    def set_option_value(self, option: Option, value: object) -> None:
        self.controller.set_option_value(option, value)

    def open_path(self, path: Path) -> None:
        self.controller.open_path(path)
        self.set_focus(self.get_default_focus())

    def handle_error(self, error: Exception) -> None:
        super().handle_error(error)
        self.controller.handle_error(error)

    def action_open_file(self) -> None:
        self.services.show_dialog(FileDialog("Open an image or a model", self.open_path))

    def action_open_adjacent_page(self, step: int) -> None:
        self.controller.open_adjacent_page(step)
        self.set_focus(self.get_default_focus())

    def action_toggle_drawing(self) -> None:
        self.controller.toggle_drawing()
        self.set_focus(self.get_default_focus())

    def action_select_next_model(self) -> None:
        self.controller.select_next_model()

    def action_move_selection(self, line_step: int, character_step: int) -> None:
        self.controller.move_selection(line_step, character_step)

    def action_zoom_view(self, factor: float) -> None:
        self.panes.page_view.zoom_view(factor)

    def action_pan_view(self, right: int, down: int) -> None:
        self.panes.page_view.pan_view(right, down)

    def action_shift_input(self, right: int, down: int) -> None:
        self.controller.shift_input(right, down)

    def action_add_noise(self) -> None:
        self.controller.add_noise()

    def action_invert_input(self) -> None:
        self.controller.invert_input()

    def action_reset_perturbation(self) -> None:
        self.controller.reset_perturbation()

    def action_adjust_threshold(self, step: float) -> None:
        self.controller.adjust_threshold(step)

    def action_copy_text(self) -> None:
        self.controller.copy_text()

    def action_save_text(self) -> None:
        source_path = self.controller.source.path
        prompt_save(
            self.services,
            f"The extension selects the format: {' '.join(EXPORTERS)}",
            f"{source_path.stem}.txt",
            self.controller.create_save_callback(),
            [source_path],
            get_output_kind=lambda path: get_exporter(path).output_kind,
        )

    def action_label_sample(self) -> None:
        sample = self.controller.extract_sample()

        def submit_label(label: str) -> None:
            self.controller.label_sample(sample, label)
            if self.controller.is_drawing:
                self.panes.drawing_pad.action_clear_pad()

        instruction = "Enter the text of this line." if sample.is_line else "Enter the label of this character."
        self.services.show_dialog(Prompt("label the sample", instruction, sample.predicted_text, submit_label))

    def action_train_model(self) -> None:
        self.controller.request_training()

    def _refresh_view(self) -> None:
        self.panes.refresh_content()
        self.form.refresh_content()
        self.refresh_bars()
