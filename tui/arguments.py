"""Argument definitions that the commands share."""

from argparse import _ActionsContainer
from pathlib import Path


def add_output_arguments(parser: _ActionsContainer, help: str, metavar: str = "FILE") -> None:
    """Add `-o` as `arguments.output` (a Path or None) and `--force`. `parser` may be an argument group."""
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help=help)
    parser.add_argument("--force", action="store_true", help="let -o replace an existing file of another kind")


def parse_name_or_path(text: str) -> str:
    """The `type` of an argument that is a bundled name or a path. Like `type=Path`, it enables wildcard expansion."""
    return text
