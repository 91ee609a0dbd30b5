"""Selection of the screen that opens a file."""

from pathlib import Path

from glyphtron.core.nn.model import load_model
from glyphtron.tui.file_types import FileType, classify_path


def choose_screen(path: Path, current_screen: str = "") -> str:
    """Return the name of the screen for `path`. Of several that accept its file type, prefer `current_screen`."""
    match classify_path(path):
        case FileType.MODEL:
            return "art" if load_model(path).header.kind == "tiles" else "read"
        case FileType.RUN | FileType.DATASET | FileType.RECIPE:
            return "train"
        case FileType.ART | FileType.PALETTE:
            return "art"
        case FileType.DIRECTORY:
            return current_screen if current_screen in ("art", "read") else "train"
        case FileType.FONT:
            return "art" if current_screen == "art" else "train"
        case FileType.IMAGE | FileType.GALLERY:
            return "read" if current_screen == "read" else "art"
