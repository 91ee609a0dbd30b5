"""The arguments that `train` and `sweep` share."""

import copy
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from glyphtron.core.runs.output import reserve_output
from glyphtron.core.training.job import Job, plan_job
from glyphtron.core.training.recipe import list_presets
from glyphtron.tui.arguments import add_output_arguments, parse_name_or_path
from glyphtron.tui.options import add_options, apply_arguments
from glyphtron.tui.options.train import TRAIN_OPTION_GROUPS, TRAIN_OPTIONS


def add_job_arguments(parser: ArgumentParser, multiple_values: bool = False) -> None:
    parser.add_argument(
        "data", nargs="?", type=Path, help="IDX, .npz, .csv, a font or a directory; by default the bundled fonts"
    )
    parser.add_argument(
        "--preset",
        type=parse_name_or_path,
        metavar="NAME|FILE",
        help=f"{', '.join(list_presets())}, or a recipe in TOML",
    )
    parser.add_argument(
        "--font",
        action="append",
        default=[],
        type=parse_name_or_path,
        metavar="FILE",
        help="train on this font or directory of fonts",
    )
    parser.add_argument(
        "--from",
        dest="base",
        type=parse_name_or_path,
        metavar="NAME|FILE",
        help="initialize the weights from this model",
    )
    add_output_arguments(parser, "write the best model to this file")
    for title, options in TRAIN_OPTION_GROUPS.items():
        add_options(parser, title, options, multiple_values)
    # By default, argparse parses a value such as the range -0.5,0.5 as a flag.
    parser._negative_number_matcher = re.compile(r"-\.?\d")


def build_job(arguments: Namespace, overrides: dict[str, object]) -> Job:
    job = plan_job(arguments.data, arguments.preset, None, arguments.font, arguments.base, arguments.output)
    job = copy.replace(job, recipe=apply_arguments(job.recipe, overrides, TRAIN_OPTIONS))
    return reserve_output(job, arguments.force)
