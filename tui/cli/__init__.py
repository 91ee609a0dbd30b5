"""The `glyphtron` command. Each subcommand is a module with `add_arguments` and `run_command`, imported on demand."""

import argparse
import gc
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
lazy from importlib.metadata import version

from glyphtron.core.errors import InputError
from glyphtron.core.files import expand_wildcards
from glyphtron.core.text.escaping import escape_controls
from glyphtron.tui.arguments import parse_name_or_path
from glyphtron.tui.terminal.streams import discard_stream, is_closed_stdout, prepare_streams, write_stderr

COMMANDS = frozendict(
    open="open the app on an image, art, a run or a model",
    art="convert an image to colored text, or make a banner",
    show="preview images, art files or a directory",
    read="print the text in images",
    train="train a model",
    eval="evaluate a model on labeled data",
    sweep="run a grid search, and keep the best model",
)
EXIT_FAILURE, EXIT_USAGE, EXIT_INTERRUPTED = 1, 2, 130


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        """With a fixed width, the formatter that validates each argument does not import shutil."""
        keywords["formatter_class"] = partial(argparse.HelpFormatter, width=80)
        super().__init__(*arguments, **keywords)

    def print_help(self, file: Any = None) -> None:
        self.formatter_class = argparse.HelpFormatter  # wraps at the terminal's width
        super().print_help(file)

    def error(self, message: str) -> NoReturn:
        write_stderr(f"{self.prog}: {escape_controls(message)}; see {self.prog} --help\n")
        self.exit(EXIT_USAGE)

    def expand_path_arguments(self, arguments: argparse.Namespace) -> argparse.Namespace:
        """Expand wildcards after parsing, so that a value that is not a path, as in --allow "*", stays literal."""
        for action in self._actions:
            value = getattr(arguments, action.dest, None)
            if not value or action.type not in (Path, parse_name_or_path):
                continue
            patterns = value if isinstance(value, list) else [value]
            paths = [type(pattern)(path) for pattern in patterns for path in expand_wildcards(str(pattern))]
            if not isinstance(value, list) and len(paths) > 1:
                self.error(f"{value} matches {len(paths)} paths; expected one")
            setattr(arguments, action.dest, paths if isinstance(value, list) else paths[0])
        return arguments


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # imports allocate many objects but no garbage, so early collections only cost time
    prepare_streams()
    try:
        try:
            exit_status = _dispatch_command(list(sys.argv[1:] if arguments is None else arguments) or ["open"])
        finally:
            sys.stdout.flush()  # also after --help, which raises SystemExit
    except InputError as error:
        print_error(error)
        return EXIT_FAILURE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except MemoryError:
        print_error("out of memory")
        return EXIT_FAILURE
    except OSError as error:  # file errors are wrapped where they occur, so this one is from standard output
        discard_stream(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 0
        print_error(f"{error.filename or 'standard output'}: {error.strerror}")
        return EXIT_FAILURE
    gc.freeze()  # skips the collection at exit
    return exit_status


def print_error(message: object) -> None:
    write_stderr(f"glyphtron: {escape_controls(message)}\n")


def _dispatch_command(words: list[str]) -> int:
    name, *command_words = words
    if name == "--version":
        print("glyphtron", version("glyphtron"))
        return 0
    if name not in COMMANDS:
        _create_root_parser().parse_args(words)  # exits with the help or a usage error
    command = import_module(f"{__name__}.{name}")
    parser = Parser(f"glyphtron {name}", description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False)
    command.add_arguments(parser)
    arguments = parser.expand_path_arguments(parser.parse_intermixed_args(command_words))
    if is_closed_stdout(getattr(arguments, "output", None)):
        raise InputError(arguments.output, "standard output is closed")
    try:
        exit_status: int = command.run_command(arguments)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    return exit_status


def _create_root_parser() -> Parser:
    parser = Parser("glyphtron", description="Without a command, glyphtron opens the app.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparsers.add_parser(name, help=summary)
    return parser
