"""Bundled fonts, language models, networks, recipes and samples. CREDITS.md lists their sources."""

from pathlib import Path

FONTS = Path(__file__).parent / "fonts"
LANGUAGE_MODELS = Path(__file__).parent / "language_models"
MODELS = Path(__file__).parent / "models"
RECIPES = Path(__file__).parent / "recipes"
SAMPLES = Path(__file__).parent / "samples"
SOURCES = Path(__file__).parent / "sources"
