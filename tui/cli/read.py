"""The `glyphtron read` command."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.outputs import STDOUT, check_output
from glyphtron.core.processes import set_default_blas_threads
from glyphtron.tui.arguments import add_output_arguments, parse_name_or_path
from glyphtron.tui.terminal.status_line import StatusLine

# These import NumPy, which must not happen before `set_default_blas_threads`.
lazy from glyphtron.core.read import Page, ReadSettings
lazy from glyphtron.core.read.batch import PageResult, read_pages
lazy from glyphtron.core.read.exporters import EXPORTERS, Exporter, ExportSettings, PageStream, get_exporter
lazy from glyphtron.core.read.sources import PageSource, list_pages
lazy from glyphtron.tui.options import add_options, apply_arguments, get_overrides
lazy from glyphtron.tui.options.read import READ_OPTIONS


def add_arguments(parser: ArgumentParser) -> None:
    set_default_blas_threads(1)  # pages run in parallel instead, and BLAS threads stall when another core is busy
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files or directories; - is standard input"
    )
    parser.add_argument(
        "--model", default="print", type=parse_name_or_path, metavar="NAME|FILE", help="print, digits or a model file"
    )
    add_options(parser, "recognition", READ_OPTIONS)
    output = parser.add_argument_group("output")
    add_output_arguments(output, f"write to a file in UTF-8: {' '.join(EXPORTERS)}; - is standard output")
    formats = output.add_mutually_exclusive_group()
    json_help = "one object per page, with lines, words, boxes and confidence"
    formats.add_argument("--json", dest="format", action="store_const", const=".json", help=json_help)
    formats.add_argument("--hocr", dest="format", action="store_const", const=".hocr", help="one hOCR document")
    output.add_argument("--keep-spacing", action="store_true", help="preserve indentation and wide spaces")
    output.add_argument("--mark-doubts", action="store_true", help="enclose low-confidence characters in ⟨ ⟩")


def run_command(arguments: Namespace) -> int:
    settings = apply_arguments(ReadSettings(), get_overrides(arguments, READ_OPTIONS), READ_OPTIONS)
    output_path = arguments.output or STDOUT
    exporter = _select_exporter(arguments.format, output_path)
    sources = list_pages(arguments.images)
    input_paths = {source.path for source in sources}
    if output_path != STDOUT:
        check_output(output_path, exporter.output_kind, [*input_paths, Path(arguments.model)], force=arguments.force)
    export_settings = ExportSettings(arguments.keep_spacing, arguments.mark_doubts, file_headers=len(input_paths) > 1)

    with StatusLine() as status_line, closing(read_pages(sources, arguments.model, settings)) as results:
        reporter = _ProgressReporter(status_line, len(sources))
        pages = reporter.filter_results(results)
        if output_path == STDOUT:
            for chunk in exporter.export_pages(pages, export_settings):
                status_line.clear_progress()
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
        else:
            exporter.save_pages(output_path, pages, export_settings)
    return 1 if reporter.error_count else 0


def _select_exporter(extension: str | None, output_path: Path) -> Exporter:
    """A format flag takes precedence over the extension of `output_path`."""
    try:
        return EXPORTERS[extension] if extension else get_exporter(output_path)
    except InputError as error:
        raise ArgumentTypeError(f"-o {error}") from error


class _ProgressReporter:
    def __init__(self, status_line: StatusLine, page_count: int) -> None:
        self.error_count = 0
        self._status_line = status_line
        self._page_count = page_count

    def filter_results(self, results: Iterable[PageResult]) -> PageStream:
        """Yield the recognized pages, and report errors, empty pages and progress on standard error."""
        for done_count, (source, result) in enumerate(results, 1):
            if source.file_path is None and source.page_index == 0:  # a stream was counted as one page
                self._page_count += source.page_count - 1
            if isinstance(result, InputError):
                self.error_count += 1
                self._status_line.print_message(f"glyphtron: {result}")
            else:
                yield source, result
                if not result.lines:
                    self._status_line.print_message(_describe_empty_page(source, result))
            if self._page_count > 1:
                self._status_line.show_progress(
                    done_count / self._page_count, f"{done_count} of {self._page_count} pages"
                )


def _describe_empty_page(source: PageSource, page: Page) -> str:
    name = f"{source.path}, page {source.page_index + 1}" if source.page_count > 1 else source.path
    if not page.guesses:
        return f"{name}: no text found"
    predictions = ", ".join(f"{label}: {probability:.0%}" for label, probability in page.guesses[:3])
    return f"{name}: not recognized ({predictions})"
