"""Key binding helpers. The key bar, the help dialog and the command palette are generated from the bindings."""

from collections.abc import Mapping

from textual.binding import Binding

DIRECTIONS = frozendict(h=(-1, 0), j=(0, 1), k=(0, -1), l=(1, 0))  # (x, y) offsets


def create_binding_group(name: str, key_display: str, tooltip: str, actions: Mapping[str, str]) -> list[Binding]:
    """Bind each key in `actions`. The shared `tooltip` makes them one entry in the help."""
    return [Binding(key, action, name, False, key_display, tooltip=tooltip) for key, action in actions.items()]
