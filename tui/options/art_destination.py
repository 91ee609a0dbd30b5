"""The art settings that depend on the destination: a terminal, a pipe or a file."""

from collections.abc import Collection
from pathlib import Path

from glyphtron.core.art.settings import ArtSettings
from glyphtron.tui.terminal.capabilities import TerminalInfo
lazy from glyphtron.core.art.export import adapt_settings

type Destination = TerminalInfo | Path | None  # None is a pipe or the clipboard


def resolve_settings(
    settings: ArtSettings, destination: Destination, explicit_keys: Collection[str] = (), sauce: bool = True
) -> ArtSettings:
    """Replace the defaults in `settings` by the values for `destination`, except at `explicit_keys`."""
    if isinstance(destination, Path):
        return adapt_settings(settings, destination, explicit_keys, sauce)
    if destination is None:
        return settings
    defaults: dict[str, object] = {
        "shades": destination.shades,
        "paper": destination.paper,
        "cell_ratio": destination.cell_ratio,
    }
    if settings.color == "full" and not settings.model:  # a tiles model is specific to its glyphs
        defaults["glyphs"] = destination.glyphs
    return settings.apply_defaults(defaults, explicit_keys)
