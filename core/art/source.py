"""An input file that is encoded repeatedly with different settings, and caches its decoded image."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from glyphtron.core.art.animation import ArtFrame, encode_animation
from glyphtron.core.art.ansi_reader import ART_SUFFIXES, read_art_file
from glyphtron.core.art.banner.settings import BannerSettings
from glyphtron.core.art.charsets import is_geometric, resolve_charset
from glyphtron.core.art.encoding.encoder import Encoder, load_for_encoding
from glyphtron.core.art.settings import ArtSettings
from glyphtron.core.files import list_directory
from glyphtron.core.imaging.loading import IMAGE_SUFFIXES, open_image
lazy from glyphtron.core.art.banner.layout import make_banner

DRAFT_SECONDS = 0.01


class ArtSource:
    """An image, an animation or an existing art file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_art = path.suffix.lower() in ART_SUFFIXES
        self.is_animated = False
        self.credits = ""  # from the SAUCE record of an art file
        self.image: Image.Image | None = None
        self._full_size = (0, 0)
        self._cache_key: object = None

    def iter_frames(self, settings: ArtSettings, with_draft: bool = False) -> Iterator[ArtFrame]:
        """A still image ends in a frame of duration 0. `with_draft` precedes a slow encoding by a fast one."""
        if self.is_art:
            cells, sauce = read_art_file(self.path, settings.palette)
            self.credits = sauce.format_credits() if sauce else ""
            yield ArtFrame(cells.to_canvas())
            return
        image = self._load_image(settings)
        if self.is_animated:
            with open_image(self.path) as file:
                yield from encode_animation(file, settings, file.play_count)
            return
        canvas_size = settings.compute_canvas_size(self._full_size)
        draft_settings = _create_draft_settings(settings)
        if with_draft and draft_settings != settings and not is_geometric(resolve_charset(settings.glyphs)):
            yield ArtFrame(Encoder(draft_settings, canvas_size).encode_image(image), DRAFT_SECONDS)
        yield ArtFrame(Encoder(settings, canvas_size).encode_image(image))

    def iter_banner_frames(self, banner: BannerSettings, settings: ArtSettings, has_logo: bool) -> Iterator[ArtFrame]:
        """Yield one frame. The logo is the image at its full size, or the first frame of an animation."""
        if has_logo and (self.image is None or self.image.size != self._full_size):
            with open_image(self.path) as file:
                self._full_size, self.is_animated, self.image = file.size, file.is_animated, file.load_page()
        yield ArtFrame(make_banner(banner, settings, self.image if has_logo else None))

    def _load_image(self, settings: ArtSettings) -> Image.Image:
        """Decode again only if the cached image is reduced and the required resolution may have changed."""
        cache_key = settings.columns, settings.rows, settings.crop, settings.cell_ratio, settings.stretch
        if self.image is None or (self.image.size != self._full_size and cache_key != self._cache_key):
            with open_image(self.path) as file:
                self._full_size, self.is_animated, self._cache_key = file.size, file.is_animated, cache_key
                self.image = load_for_encoding(file, settings)
        return self.image


def list_art_sources(directory: Path) -> list[Path]:
    suffixes = {*IMAGE_SUFFIXES, *ART_SUFFIXES} - {".txt"}
    return [path for path in list_directory(directory) if path.suffix.lower() in suffixes and path.is_file()]


def _create_draft_settings(settings: ArtSettings) -> ArtSettings:
    """Use one pass, and only the block glyphs if the set contains them all."""
    if set(resolve_charset(settings.glyphs)) > set(resolve_charset("blocks")):
        settings = settings.apply_overrides({"glyphs": "blocks", "matcher": "auto", "model": ""})
    return settings.apply_overrides({"passes": 1})
