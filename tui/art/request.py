"""Everything that determines the art on the Art screen, and the command line that is equivalent to it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glyphtron.core.art.animation import ArtFrame
from glyphtron.core.art.banner.settings import BannerSettings
from glyphtron.core.art.export import save_art
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.art.source import ArtSource
from glyphtron.tui.command_line import format_command
from glyphtron.tui.options import format_flags
from glyphtron.tui.options.art import ART_OPTIONS
from glyphtron.tui.options.art_destination import Destination, resolve_settings
from glyphtron.tui.options.banner import BANNER_OPTIONS


class ArtRequest(NamedTuple):
    source: ArtSource
    settings: ArtSettings  # not yet resolved for a destination
    banner: BannerSettings
    has_logo: bool  # whether a banner includes the source's image
    art_palette: str  # for an art file; empty is the file's own

    @property
    def is_banner(self) -> bool:
        return bool(self.banner.text.strip()) and not self.source.is_art

    def iter_frames(self, destination: Destination, with_draft: bool = False) -> Iterator[ArtFrame]:
        if self.source.is_art:
            return self.source.iter_frames(self.settings.apply_overrides({"palette": self.art_palette}))
        settings = resolve_settings(self.settings, destination)
        if self.is_banner:
            return self.source.iter_banner_frames(self.banner, settings, self.has_logo)
        return self.source.iter_frames(settings, with_draft)

    def save_art(self, path: Path) -> None:
        """Encode as the command does, since the displayed canvas may be a draft or a later frame."""
        canvas, settings = next(self.iter_frames(path)).canvas, resolve_settings(self.settings, path)
        if self.source.is_art:
            save_art(canvas, path, "vga")
        else:
            save_art(canvas, path, settings.font, shades=settings.shades)

    def format_command(self, abbreviate_path: bool = False) -> str:
        settings, path = self.settings, Path(self.source.path.name) if abbreviate_path else self.source.path
        if self.source.is_art:
            return format_command("show", path, *(["--palette", self.art_palette] if self.art_palette else []))
        size = f"{settings.columns}x{settings.rows}" if settings.rows else str(settings.columns)
        flags = ["--size", size, *format_flags(settings, ArtSettings(), ART_OPTIONS)]
        if not self.is_banner:
            return format_command("art", path, *flags)
        flags += format_flags(self.banner, BannerSettings(), BANNER_OPTIONS)
        return format_command("art", *([path] if self.has_logo else []), *flags)
