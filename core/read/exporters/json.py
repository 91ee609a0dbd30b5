"""JSON Lines: one ASCII-only object for each page."""

import json
from collections.abc import Iterator
from typing import Any

from glyphtron.core.read.document import Line, Word
from glyphtron.core.read.exporters.settings import ExportSettings, PageStream
from glyphtron.core.read.exporters.text import format_text

CONFIDENCE_DIGITS = 4


def export_json(pages: PageStream, settings: ExportSettings) -> Iterator[bytes]:
    for source, page in pages:
        fields = {
            "path": str(source.path),
            "page": source.page_index + 1,
            "text": format_text(page, settings.keep_spacing, settings.mark_doubts),
            "confidence": round(page.confidence, CONFIDENCE_DIGITS),
            "size": page.size,
            "angle": round(page.angle, 2),
            "lines": [_get_fields(line) | {"words": list(map(_get_fields, line.words))} for line in page.lines],
        }
        if page.guesses:
            fields["guesses"] = {label: round(probability, CONFIDENCE_DIGITS) for label, probability in page.guesses}
        yield f"{json.dumps(fields)}\n".encode()


def _get_fields(element: Line | Word) -> dict[str, Any]:
    return {"text": element.text, "confidence": round(element.confidence, CONFIDENCE_DIGITS), "box": element.box}
