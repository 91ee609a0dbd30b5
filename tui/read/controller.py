"""The state and logic of the Read screen, without Textual."""

import string
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from glyphtron import assets
from glyphtron.core.arrays import Array
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.ink import extract_ink
from glyphtron.core.imaging.loading import list_images, open_image
from glyphtron.core.nn.model import Model, list_bundled_models
from glyphtron.core.read import Page, ReadSettings, create_engine, resolve_read_model
from glyphtron.core.read.document import UNRECOGNIZED
from glyphtron.core.read.exporters import ExportSettings, get_exporter
from glyphtron.core.read.exporters.text import format_text
from glyphtron.core.read.perturbation import Perturbation
from glyphtron.core.read.sources import PageSource
from glyphtron.tui.options import Option, apply_options, restore_settings
from glyphtron.tui.options.read import READ_OPTIONS
from glyphtron.tui.paths import get_adjacent_path
from glyphtron.tui.read.options import DEFAULT_MODELS, EXPORT_OPTIONS, GLYPH_MODEL, LINE_MODEL, MODEL_OPTION
from glyphtron.tui.read.selection import Selection
from glyphtron.tui.services import ControllerServices, TrainingRequest
from glyphtron.tui.task_runner import TaskRunner
lazy from glyphtron.core.data.samples import find_samples, save_sample
lazy from glyphtron.core.read.cropping import crop_sample

EXAMPLE_DIRECTORY = assets.SAMPLES / "read"
EXAMPLE_PAGE = EXAMPLE_DIRECTORY / "a-page.png"
EXAMPLE_GLYPH = EXAMPLE_DIRECTORY / "handwritten-three.png"
PERSISTENT_SETTINGS = ("languages", "words")
DRAWING_SIZE = 112  # the side length in pixels
NOISE_STEP = 0.04
NEW_MODEL_SAMPLE_COUNT = 8000


class LoadedPage(NamedTuple):
    source: PageSource
    image: Image.Image
    ink: Array  # the ink map, used for display and for training samples


class Sample(NamedTuple):
    ink: Array
    predicted_text: str
    is_line: bool


class _Recognition(NamedTuple):
    model: Model
    page: Page
    loaded_page: LoadedPage | None  # None for the drawing pad


class ReadController:
    """Recognition runs on `task_runner`. `on_change` is called whenever the state to display has changed."""

    def __init__(self, services: ControllerServices, task_runner: TaskRunner, on_change: Callable[[], None]) -> None:
        self._services = services
        self._task_runner = task_runner
        self._on_change = on_change
        self.settings = ReadSettings()
        self.export_settings = ExportSettings()
        self.source = PageSource(EXAMPLE_PAGE)
        self.loaded_page: LoadedPage | None = None  # None until `source` is decoded
        self.selection = Selection()
        self.placeholder = ""  # displayed when there is no text
        self.is_drawing = False
        self.model_name = LINE_MODEL
        self._model: Model | None = None  # the default model is loaded by the first recognition task
        self._model_names = list(DEFAULT_MODELS)
        self._drawing: Array = np.zeros((DRAWING_SIZE, DRAWING_SIZE), np.uint8)

    @property
    def threshold(self) -> float | None:
        """The effective rejection threshold, or None for a line model."""
        if self._model is None or self._model.header.kind != "glyphs":
            return None
        return self._model.header.calibration.threshold if self.settings.threshold is None else self.settings.threshold

    @property
    def _uses_line_samples(self) -> bool:
        return not self.is_drawing and self.threshold is None

    def restore_preferences(self) -> None:
        preferences = self._services.preferences
        self.settings = restore_settings(self.settings, preferences.read, READ_OPTIONS)
        if preferences.model not in self._model_names and Path(preferences.model).is_file():
            self._model_names.append(preferences.model)
        self._start_recognition()

    # Input

    def open_path(self, path: Path) -> None:
        """Open an image, the first image in a directory, or a model."""
        is_bundled_model = str(path) in list_bundled_models()
        if is_bundled_model or path.suffix.lower() == ".npz":
            self._load_model(str(path if is_bundled_model else path.absolute()))
            if self.threshold is not None and self.source.path.parent == EXAMPLE_DIRECTORY and not self.is_drawing:
                self._set_source(PageSource(EXAMPLE_GLYPH))
        elif path.is_dir():
            if not (image_paths := list_images(path)):
                raise InputError(path, "contains no images")
            self._set_source(PageSource(image_paths[0]))
        else:
            self._set_source(PageSource(path))
        self._start_recognition()

    def open_adjacent_page(self, step: int) -> None:
        """Move by `step` pages in the file or, past its first or last page, by `step` images in its directory."""
        if 0 <= (page_index := self.source.page_index + step) < self.source.page_count:
            self._set_source(self.source._replace(page_index=page_index))
        else:
            path = get_adjacent_path(self.source.path, list_images(self.source.path.parent), step)
            self._set_source(PageSource(path))
            if path.parent == EXAMPLE_DIRECTORY and self.model_name in list_bundled_models():
                self._load_model(GLYPH_MODEL if path.name.startswith("handwritten") else LINE_MODEL)
        self._start_recognition()

    def toggle_drawing(self) -> None:
        self.is_drawing = not self.is_drawing
        self.selection = Selection()
        if self.is_drawing and self.model_name == LINE_MODEL:
            self._load_model(GLYPH_MODEL)
        elif not self.is_drawing and self.model_name == GLYPH_MODEL and self.source.path == EXAMPLE_PAGE:
            self._load_model(LINE_MODEL)
        self._start_recognition()

    def set_drawing(self, ink: Array) -> None:
        self._drawing = ink
        self._start_recognition()

    def _set_source(self, source: PageSource) -> None:
        self.source = source
        self.loaded_page = None
        self.selection = Selection()
        self.is_drawing = False

    # Settings

    def get_option_value(self, option: Option) -> object:
        if option is MODEL_OPTION:
            return self.model_name
        return (self.export_settings if option in EXPORT_OPTIONS else self.settings).get_value(option.key)

    def set_option_value(self, option: Option, value: object) -> None:
        if option is MODEL_OPTION:
            self._load_model(str(value))
        elif option in EXPORT_OPTIONS:
            self.export_settings = self.export_settings.apply_overrides({option.key: value})
        else:
            self.settings = apply_options(self.settings, {option.key: value}, READ_OPTIONS)
            self._services.update_preferences(read={key: self.settings.get_value(key) for key in PERSISTENT_SETTINGS})
        self._start_recognition()

    def select_next_model(self) -> None:
        next_index = (self._model_names.index(self.model_name) + 1) % len(self._model_names)
        self.set_option_value(MODEL_OPTION, self._model_names[next_index])

    def adjust_threshold(self, step: float) -> None:
        if self.threshold is None:
            raise InputError(self.model_name, "only a glyph model has a threshold")
        self._update_settings({"threshold": min(max(round(self.threshold + step, 2), 0), 1)})

    def shift_input(self, right: int, down: int) -> None:
        current = self.settings.perturbation
        self._update_settings({"perturbation.right": current.right + right, "perturbation.down": current.down + down})

    def add_noise(self) -> None:
        self._update_settings({"perturbation.noise": min(self.settings.perturbation.noise + NOISE_STEP, 1)})

    def invert_input(self) -> None:
        self._update_settings({"perturbation.invert": not self.settings.perturbation.invert})

    def reset_perturbation(self) -> None:
        self._update_settings({"perturbation": Perturbation().to_dict()})

    def _update_settings(self, overrides: dict[str, object]) -> None:
        self.settings = self.settings.apply_overrides(overrides)
        self._start_recognition()

    def _load_model(self, name: str) -> None:
        self._model = resolve_read_model(name)
        self.model_name = name
        self.settings = self.settings.apply_overrides({"threshold": None})
        if name not in self._model_names:
            self._model_names = [*DEFAULT_MODELS, name]
            self._services.update_preferences(model=name)

    # Selection and export

    def select_character(self, line_index: int, character_index: int = 0) -> None:
        self.selection = Selection(self.selection.page, line_index, character_index)
        self._on_change()

    def move_selection(self, line_step: int, character_step: int) -> None:
        character_index = 0 if line_step else self.selection.character_index + character_step
        self.select_character(self.selection.line_index + line_step, character_index)

    def copy_text(self) -> None:
        text = format_text(self._require_page(), self.export_settings.keep_spacing, self.export_settings.mark_doubts)
        self._services.copy_text(text, "the text")

    def create_save_callback(self) -> Callable[[Path], None]:
        """Return a function that saves the current page. Raise InputError if the page has no text."""
        pages, settings = [(self.source, self._require_page())], self.export_settings
        return lambda path: get_exporter(path).save_pages(path, pages, settings)

    def _require_page(self) -> Page:
        if not (self.selection.page and self.selection.lines):
            raise InputError(self.source.path, "no text was recognized")
        return self.selection.page

    # Samples

    def extract_sample(self) -> Sample:
        """Return the drawing, or the selected line or character from the source image, never the model's input."""
        ink, text = self._drawing, ""
        if not self.is_drawing:
            ink, text = self._crop_selection()
        if not ink.any():
            raise InputError("sample", "is blank")
        return Sample(ink, text, self._uses_line_samples)

    def _crop_selection(self) -> tuple[Array, str]:
        page, line, character = self.selection.page, self.selection.line, self.selection.character
        if self.loaded_page is None or page is None:
            raise InputError(self.source.path, "has no recognition result to label")
        ink = self.loaded_page.ink
        if line is None or self.selection.is_single_glyph:  # a model without alignment needs the uncropped image
            return ink, page.text
        if self._uses_line_samples:
            return crop_sample(ink, line.polygon), line.text
        # The selection is stale: it comes from a line model's result.
        if character is None or character.polygon is None:
            raise InputError(self.source.path, "recognition is in progress")
        return crop_sample(ink, character.polygon), character.text.replace(UNRECOGNIZED, "")

    def label_sample(self, sample: Sample, label: str) -> None:
        directory = save_sample(sample.ink, label, is_line=sample.is_line).parent
        self._services.show_notification(f"Saved sample {len(list_images(directory))} in {directory}; t trains on it")

    def request_training(self) -> None:
        """Fine-tune the current model on the saved samples, or train a new glyph model for unsupported labels."""
        directory, labels = find_samples(is_line=self._uses_line_samples)
        if self._uses_line_samples or (self.model_name == GLYPH_MODEL and labels <= set(string.digits)):
            request = TrainingRequest(data=str(directory), base=self.model_name)
        else:
            request = TrainingRequest("best", str(directory), overrides={"data.samples": NEW_MODEL_SAMPLE_COUNT})
        self._services.request_training(request)

    # Recognition

    def handle_error(self, error: Exception) -> None:
        """Display the failure of a recognition task."""
        self.selection = Selection()
        self.placeholder = str(error)
        self._on_change()

    def _start_recognition(self) -> None:
        model = self._model or self.model_name
        if self.is_drawing:
            task = partial(_recognize_drawing, self._drawing, model, self.settings)
        else:
            task = partial(_recognize_page, self.loaded_page or self.source, model, self.settings)
        self.placeholder = "Reading…"
        self._task_runner.submit_task(task, self._apply_recognition)
        self._on_change()

    def _apply_recognition(self, recognition: _Recognition) -> None:
        self._model = recognition.model
        if recognition.loaded_page:
            self.loaded_page = recognition.loaded_page
            self.source = recognition.loaded_page.source
        self.selection = Selection(recognition.page, self.selection.line_index, self.selection.character_index)
        self.placeholder = "No text was found."
        self._on_change()


def _recognize_drawing(ink: Array, model: Model | str, settings: ReadSettings) -> _Recognition:
    return _recognize_image(Image.fromarray(255 - ink), model, settings.apply_overrides({"layout": "glyph"}))


def _recognize_page(page: LoadedPage | PageSource, model: Model | str, settings: ReadSettings) -> _Recognition:
    if isinstance(page, PageSource):
        with open_image(page.path) as file:
            source, image = page._replace(page_count=file.page_count), file.load_page(page.page_index)
        page = LoadedPage(source, image, extract_ink(image))
    return _recognize_image(page.image, model, settings)._replace(loaded_page=page)


def _recognize_image(image: Image.Image, model: Model | str, settings: ReadSettings) -> _Recognition:
    if isinstance(model, str):
        model = resolve_read_model(model)
    return _Recognition(model, create_engine(model, settings).read_images([image])[0], None)
