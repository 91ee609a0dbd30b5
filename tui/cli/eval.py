"""The `glyphtron eval` command."""

import copy
import json
from argparse import ArgumentParser, Namespace
from functools import singledispatch
from itertools import batched
from pathlib import Path

from glyphtron.core.files import write_bytes
from glyphtron.core.nn.model import load_model
from glyphtron.core.outputs import STDOUT, TEXT_OUTPUT, check_output
from glyphtron.core.text.escaping import escape_controls
from glyphtron.core.training.evaluation import EVALUATORS, Confusion, GlyphReport, LineReport, Report
from glyphtron.core.training.recipe import Recipe
from glyphtron.core.training.tasks.base import Example
from glyphtron.tui.arguments import add_output_arguments, parse_name_or_path
from glyphtron.tui.options import add_options, apply_arguments, get_overrides
from glyphtron.tui.options.train import CALIBRATION_OPTIONS
lazy from glyphtron.core.imaging.half_blocks import render_half_blocks

EXAMPLES_PER_ROW = 4
EXAMPLE_COLUMNS = 16
EXAMPLE_SEPARATOR = "   "
MAX_TEXT_LENGTH = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=parse_name_or_path, metavar="MODEL", help="a model file, or print or digits")
    parser.add_argument("data", type=Path, metavar="DATA", help="a data set; only its test split, if it has one")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_output_arguments(parser, "write to a UTF-8 file, or - for stdout; .json implies --json")
    add_options(parser, "calibration of a glyph model", CALIBRATION_OPTIONS)


def run_command(arguments: Namespace) -> int:
    output_path: Path = arguments.output or STDOUT
    if output_path != STDOUT:
        check_output(output_path, TEXT_OUTPUT, [Path(arguments.model), arguments.data], force=arguments.force)
    model = load_model(arguments.model, *EVALUATORS)
    overrides = get_overrides(arguments, CALIBRATION_OPTIONS)
    recipe = apply_arguments(Recipe(answering=model.header.calibration), overrides, CALIBRATION_OPTIONS)
    model.header = copy.replace(model.header, calibration=recipe.answering)
    report = EVALUATORS[model.header.kind](model, arguments.data)
    if arguments.json or output_path.suffix.lower() == ".json":
        text = json.dumps({key: value for key, value in vars(report).items() if key != "worst"})
    else:
        text = "\n".join(map(escape_controls, _format_report(report)))
    if output_path == STDOUT:
        print(text)
    else:
        write_bytes(output_path, f"{text}\n".encode())
    return 0


@singledispatch
def _format_report(report: Report) -> list[str]:
    raise TypeError(f"no formatter is registered for {type(report).__name__}")


@_format_report.register
def _format_glyph_report(report: GlyphReport) -> list[str]:
    lines = [
        f"accuracy {report.accuracy:.2%} on {report.samples:,} samples",
        f"rejected {report.rejected:.2%}; accuracy on accepted samples {report.accepted_accuracy:.2%}",
    ]
    if report.unknown:
        lines.append(f"labels unknown to the model, counted as errors: {' '.join(report.unknown)}")
    lines += ["", "label  samples  accuracy"]
    lines += [f"{label:>5} {count:8,} {accuracy:9.2%}" for label, (count, accuracy) in report.labels.items()]
    lines += _format_confusions(report.confusions)
    for row_index, examples in enumerate(batched(report.worst, EXAMPLES_PER_ROW, strict=False)):
        lines += [""] if row_index else ["", "errors with the highest confidence"]
        lines += _format_examples(examples)
    return lines


@_format_report.register
def _format_line_report(report: LineReport) -> list[str]:
    lines = [f"character error rate {report.cer:.2%} on {report.samples:,} images; {report.exact:.1%} match exactly"]
    lines += _format_confusions(report.confusions)
    for result in report.worst:
        label, prediction = result.label[:MAX_TEXT_LENGTH], result.prediction[:MAX_TEXT_LENGTH]
        lines += ["", result.file_name, f"  expected  {label}", f"  predicted {prediction}"]
    return lines


def _format_examples(examples: tuple[Example, ...]) -> list[str]:
    """Render the bitmaps side by side, each above its caption."""
    columns = [
        [
            *render_half_blocks(example.bitmap, EXAMPLE_COLUMNS),
            f"label {example.label}".center(EXAMPLE_COLUMNS),
            f"predicted {example.prediction}".center(EXAMPLE_COLUMNS),
            f"{example.confidence:.0%}".center(EXAMPLE_COLUMNS),
        ]
        for example in examples
    ]
    return [EXAMPLE_SEPARATOR.join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _format_confusions(confusions: list[Confusion]) -> list[str]:
    rows = [f"{count:6,}  label {label!r}, predicted {prediction!r}" for label, prediction, count in confusions]
    return ["", "most frequent confusions", *rows] if rows else []
