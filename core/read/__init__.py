"""Optical character recognition."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from PIL import Image

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.line_crops import CropPreprocessing
from glyphtron.core.imaging.loading import ImageSource, load_image
from glyphtron.core.nn.model import Model, load_model
from glyphtron.core.read.document import Page
from glyphtron.core.read.settings import ReadSettings
lazy from glyphtron.core.read.engine import OcrEngine
lazy from glyphtron.core.read.glyph_engine import GlyphEngine

__all__ = ["Engine", "Page", "ReadSettings", "create_engine", "read", "resolve_read_model"]


class Engine(Protocol):
    def read_images(self, images: Sequence[Image.Image]) -> list[Page]:
        """Small images are batched for speed. Batching never changes a result."""


def resolve_read_model(model: Model | Path | str) -> Model:
    """Load `model` unless it is loaded already, and raise InputError if no engine supports it."""
    subject = "the model" if isinstance(model, Model) else model
    if not isinstance(model, Model):
        model = load_model(model)
    if model.header.kind not in ("lines", "glyphs"):
        raise InputError(subject, f"is a {model.header.kind} model; expected a lines or glyphs model")
    if isinstance(model.header.preprocessing, CropPreprocessing):
        raise InputError(subject, "was trained on gray line crops, which this version cannot read with")
    return model


def create_engine(model: Model | Path | str, settings: ReadSettings) -> Engine:
    model = resolve_read_model(model)
    return OcrEngine(model, settings) if model.header.kind == "lines" else GlyphEngine(model, settings)


def read(picture: ImageSource, model: Model | Path | str = "print", settings: ReadSettings | None = None) -> Page:
    """Recognize the text in a file, a Pillow image or an array."""
    validated_settings = (settings or ReadSettings()).apply_overrides({})
    return create_engine(model, validated_settings).read_images([load_image(picture)])[0]
