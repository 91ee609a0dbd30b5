"""Run the benchmarks and print a Markdown table. Requires Linux. Peers that are not installed are skipped."""

import argparse
import importlib
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from report import Selection, print_header

GROUPS = ("art", "read", "train", "mnist", "app")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", choices=GROUPS, help="by default all")
    parser.add_argument("--rows", default="", metavar="REGEX", help="run only rows whose first three cells match")
    parser.add_argument("--no-peers", action="store_true", help="do not run other programs for comparison")
    parser.add_argument("--mnist", type=Path, metavar="DIRECTORY", help="gzipped IDX files for the mnist group")
    arguments = parser.parse_args()
    if "mnist" in arguments.groups and not arguments.mnist:
        parser.error("the mnist group requires --mnist")
    return arguments


def run_groups(arguments):
    selection = Selection(arguments.rows, include_peers=not arguments.no_peers)
    mnist_directory = arguments.mnist and arguments.mnist.resolve()
    sys.path.append(str(Path(__file__).resolve().parent.parent))
    print_header()
    for group in arguments.groups or GROUPS:
        module = importlib.import_module(f"{group}_bench")
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            os.environ["GLYPHTRON_HOME"] = directory
            if group != "mnist":
                module.run_benchmarks(selection)
            elif mnist_directory:
                module.run_benchmarks(selection, mnist_directory)


if __name__ == "__main__":
    run_groups(parse_arguments())
