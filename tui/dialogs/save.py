"""The prompt for an output path, with a confirmation before a file is replaced."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from glyphtron.core.outputs import TEXT_OUTPUT, OutputConflictError, OutputKind, check_output
from glyphtron.tui.dialogs.prompt import Prompt, Question
from glyphtron.tui.paths import parse_pasted_path
from glyphtron.tui.services import AppServices


def prompt_save(
    services: AppServices,
    explanation: str,
    default_name: str,
    save: Callable[[Path], object],
    inputs: Iterable[Path] = (),
    *,
    get_output_kind: Callable[[Path], OutputKind] = lambda _: TEXT_OUTPUT,
) -> None:
    """Ask for a path that is none of `inputs`, and call `save` with it.

    `get_output_kind` may raise InputError to reject the path's extension.
    """

    def save_and_notify(path: Path) -> None:
        save(path)
        services.show_notification(f"Saved {path.absolute()}")

    def submit_path(text: str) -> None:
        path = parse_pasted_path(text)
        try:
            check_output(path, get_output_kind(path), inputs)
            warning = f"{path} exists."
        except OutputConflictError as conflict:
            warning = f"{path} exists and is not {conflict.description}. Its contents will be lost."
        if path.exists():
            services.show_dialog(Question("Replace?", warning, {"y": ("replace it", partial(save_and_notify, path))}))
        else:
            save_and_notify(path)

    services.show_dialog(Prompt("save", explanation, default_name, submit_path))
