"""The input of a tiles model: the ink coverage of one terminal cell."""

from typing import Annotated

from msgspec import Meta

from glyphtron.core.settings import Settings


class TilePreprocessing(Settings, frozen=True, tag_field="method", tag="tile"):
    size: Annotated[int, Meta(ge=2, le=256)]  # the tile height in pixels; the width is half of it

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.size, self.size // 2, 1
