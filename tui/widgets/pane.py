"""The base class of all widgets. It caches its lines and repaints only those that changed."""

from collections.abc import Callable, Sequence
from textwrap import wrap

from textual.content import Content
from textual.filter import LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.classic import ClassicGlyphFilter
from glyphtron.tui.services import get_services
from glyphtron.tui.theme import Theme

type Painter = Callable[[Theme, int, int], Sequence[Strip]]  # called with the theme, width and height


class Pane(Widget):
    def __init__(
        self, painter: Painter | None = None, *, title: str = "", id: str | None = None, classes: str = ""
    ) -> None:
        super().__init__(id=id, classes=f"{classes} framed" if title else classes)
        self.painter = painter
        self._lines: list[Strip] = []
        self._lines_key: tuple[Size, Theme] | None = None  # the size and theme that `_lines` was painted for
        self._captions = "", ""
        self.set_caption(title)

    @property
    def color_theme(self) -> Theme:
        return get_services(self).color_theme

    def paint_lines(self, width: int, height: int) -> Sequence[Strip]:
        return self.painter(self.color_theme, width, height) if self.painter else []

    def set_caption(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._captions:
            self._captions = title, subtitle
            self.border_title = Content(escape_controls(title)) if title else None
            self.border_subtitle = Content(escape_controls(subtitle)) if subtitle else None

    def refresh_content(self) -> None:
        """Invalidate the cached lines. Call this after the displayed state has changed."""
        if not (self.is_mounted and self.size.area):
            self._lines_key = None
            return
        previous_lines, was_stale = self._lines, self._is_cache_stale()
        self._update_lines()
        changed_rows = [y for y, line in enumerate(self._lines) if was_stale or line != previous_lines[y]]
        if changed_rows:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed_rows))

    def render_line(self, y: int) -> Strip:
        if self._is_cache_stale():
            self._update_lines()
        return self._lines[y] if y < len(self._lines) else Strip.blank(self.size.width)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Skip Textual's color filters, because the theme has already chosen the final colors."""
        return [
            line_filter for line_filter in self.app.get_line_filters() if isinstance(line_filter, ClassicGlyphFilter)
        ]

    def _is_cache_stale(self) -> bool:
        return self._lines_key != (self.size, self.color_theme)

    def _update_lines(self) -> None:
        width, height = self.size
        lines: list[Strip] = []
        if width and height:
            with get_services(self).report_errors():
                lines = list(self.paint_lines(width, height))[:height]
        lines += [Strip([])] * (height - len(lines))
        padding_style = self.color_theme.styles["plain"]
        self._lines = [line.adjust_cell_length(width, padding_style) for line in lines]
        self._lines_key = self.size, self.color_theme


def center_lines(theme: Theme, lines: Sequence[Strip], width: int, height: int) -> list[Strip]:
    """Center `lines` as one block, horizontally and vertically."""
    block_width = max((line.cell_length for line in lines), default=0)
    indent = theme.format_line(" " * (max(width - block_width, 0) // 2))
    top_padding = [Strip([])] * max((height - len(lines)) // 2, 0)
    return top_padding + [Strip.join([indent, line]) for line in lines]


def render_message(theme: Theme, text: str, width: int, height: int, role: str = "muted") -> list[Strip]:
    """Wrap and center `text`."""
    text_width = max(width - 2, 1)
    lines = [theme.format_line((line.center(text_width), role)) for line in wrap(text, text_width)]
    return center_lines(theme, lines, width, height)


def truncate_start(text: str, width: int) -> str:
    """Shorten `text` to `width` characters (at least 2) by replacing its start with an ellipsis."""
    return text if len(text) <= width else "…" + text[1 - width :]
