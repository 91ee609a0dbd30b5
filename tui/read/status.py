"""The text of the Read screen's status and detail bars."""

from pathlib import Path

from glyphtron.tui.read.controller import ReadController
from glyphtron.tui.theme import TextPart

RUN_DATE_LENGTH = len("YYYYMMDD-")


def format_status(controller: ReadController) -> list[TextPart]:
    parts: list[TextPart] = [("model ", "muted"), _format_model_name(controller.model_name)]
    if controller.selection.page and controller.selection.lines:
        parts.append((f"  confidence {controller.selection.page.confidence:.0%}", "strong"))
    return parts


def format_detail(controller: ReadController) -> list[TextPart]:
    """Describe the active perturbations, or else the main keys."""
    perturbation = controller.settings.perturbation
    descriptions = []
    if perturbation.right or perturbation.down:
        descriptions.append(f"shifted {perturbation.right},{perturbation.down}")
    if perturbation.noise:
        descriptions.append(f"noise {perturbation.noise:.0%}")
    if perturbation.invert:
        descriptions.append("inverted")
    if descriptions:
        return [(", ".join(descriptions), "warn"), ("  r resets", "muted")]
    if controller.is_drawing:
        return [("Draw with the mouse, or arrows and space. HJKL shift, z noise, i invert.", "muted")]
    return [("Arrows select a character. + and - zoom, hjkl pan.", "muted")]


def _format_model_name(model_name: str) -> str:
    """Format `model_name` for display. A model in a run directory is shown as the run name without its date."""
    path = Path(model_name)
    if path.name == "model.npz" and (path.parent / "run.json").exists():
        return path.parent.name[RUN_DATE_LENGTH:]
    return path.name
