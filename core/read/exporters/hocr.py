"""hOCR: one XHTML document for all pages."""

from collections.abc import Iterator
from pathlib import Path
lazy import html

from glyphtron.core.read.document import Box, Page, Word
from glyphtron.core.read.exporters.settings import ExportSettings, PageStream
from glyphtron.core.text.escaping import escape_controls

HEADER = b"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>Recognized text</title>
<meta http-equiv="Content-Type" content="text/html;charset=utf-8"/>
<meta name="ocr-system" content="glyphtron"/>
<meta name="ocr-capabilities" content="ocr_page ocr_par ocr_line ocrx_word ocrp_wconf"/>
</head>
<body>
"""
FOOTER = b"</body>\n</html>\n"


def export_hocr(pages: PageStream, settings: ExportSettings) -> Iterator[bytes]:
    page_count = 0
    for source, page in pages:
        if not page_count:
            yield HEADER
        yield _format_page(page, source.path, page_count).encode()
        page_count += 1
    if page_count:
        yield FOOTER


def _format_page(page: Page, path: Path, page_index: int) -> str:
    image_name = str(path).replace('"', "%22").replace(";", "%3B")  # these delimit hOCR properties
    title = _escape_xml(f'image "{image_name}"; {_format_box((0, 0, *page.size))}; ppageno {page_index}')
    tags = [f'<div class="ocr_page" id="page_{page_index + 1}" title="{title}">']
    for block in page.blocks:
        tags.append(f' <p class="ocr_par" title="{_format_box(block.box)}">')
        for line in block.lines:
            words = " ".join(map(_format_word, line.words))
            tags.append(f'  <span class="ocr_line" title="{_format_box(line.box)}">{words}</span>')
        tags.append(" </p>")
    return "\n".join([*tags, "</div>\n"])


def _format_word(word: Word) -> str:
    title = f"{_format_box(word.box)}; x_wconf {word.confidence * 100:.0f}"
    return f'<span class="ocrx_word" title="{title}">{_escape_xml(word.text)}</span>'


def _format_box(box: Box) -> str:
    return "bbox {} {} {} {}".format(*box)


def _escape_xml(text: str) -> str:
    """Escape `text` for XML, which forbids control codes even as character references."""
    return html.escape(escape_controls(text))
