"""`glyphtron train --resume`: selecting the run, and checking the command line against its job."""

import copy
from argparse import ArgumentTypeError, Namespace
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.nn.model import list_bundled_models
from glyphtron.core.outputs import STDOUT
from glyphtron.core.runs.output import reserve_output
from glyphtron.core.runs.run import Run, find_run, list_runs
from glyphtron.core.training.fingerprints import hash_file
from glyphtron.core.training.job import BUNDLED_CELL_FONTS, Job, separate_fonts, to_absolute
from glyphtron.core.training.recipe import resolve_recipe_path
from glyphtron.tui.options import apply_arguments, get_overrides
from glyphtron.tui.options.train import STOP_OPTIONS, TRAIN_OPTIONS
from glyphtron.tui.terminal.status_line import StatusLine

MUTABLE_KEYS = frozenset({"learning.rate", *(option.key for option in STOP_OPTIONS)})


def select_run(arguments: Namespace, status: StatusLine) -> Run:
    """Return the named run, or else the latest run with matching inputs, preferring one with a matching output."""
    if arguments.resume:
        run = find_run(arguments.resume)
        if run is None:
            raise InputError(arguments.resume, "no such run")
    else:
        run = _find_latest_run(arguments, status)
    if run.is_running():
        raise InputError(run.name, f"is already running; monitor it with: glyphtron open {run.name}")
    return run


def build_resumed_job(run: Run, arguments: Namespace) -> Job:
    """Return the run's job with the new rate, stop rules and output. Any other difference is a usage error."""
    job = run.job
    recipe = apply_arguments(job.recipe, get_overrides(arguments, TRAIN_OPTIONS), TRAIN_OPTIONS)
    conflicts = list(_iter_input_conflicts(job, arguments))
    for option in TRAIN_OPTIONS:
        if option.key not in MUTABLE_KEYS and recipe.get_value(option.key) != job.recipe.get_value(option.key):
            conflicts.append(option.flag)
    if conflicts:
        raise ArgumentTypeError(
            f"{conflicts[0]} differs from that of the run {run.name}; --resume can change only the rate, "
            "the stop rules and the output"
        )
    job = copy.replace(job, recipe=recipe)
    if arguments.output:
        job = copy.replace(job, output=to_absolute(arguments.output, [str(STDOUT)]))
    # A run that finished earlier has written its own model to the output path.
    is_own_model = job.output and hash_file(Path(job.output)) == hash_file(run.model_path)
    return reserve_output(job, arguments.force) if arguments.output or arguments.force or is_own_model else job


def _find_latest_run(arguments: Namespace, status: StatusLine) -> Run:
    latest = None
    for run in list_runs():
        try:
            job = run.job
        except InputError as error:
            status.print_message(f"skipping a run: {error}")
            continue
        if any(_iter_input_conflicts(job, arguments)):
            continue
        if not arguments.output or job.output == to_absolute(arguments.output):
            return run
        latest = latest or run
    if latest is None:
        has_inputs = arguments.data or arguments.font or arguments.preset or arguments.base
        raise InputError("--resume", "no such run with these inputs" if has_inputs else "no such run")
    return latest


def _iter_input_conflicts(job: Job, arguments: Namespace) -> Iterator[str]:
    """Yield the name of each input on the command line that is not the one in `job`."""
    data, fonts = separate_fonts(arguments.data, arguments.font)
    if data and not _are_same_paths([data], [job.data]):
        yield "the data set"
    if fonts and not _are_same_paths(fonts, job.recipe.data.fonts, BUNDLED_CELL_FONTS):
        yield "--font"
    if arguments.base and not _are_same_paths([arguments.base], [job.base], list_bundled_models()):
        yield "--from"
    if arguments.preset:
        path = resolve_recipe_path(arguments.preset)
        is_user_file = path == Path(arguments.preset)
        # A bundled preset is identified by its name, because a release may edit its file.
        is_modified = (is_user_file or job.preset_path) and job.preset_digest not in ("", hash_file(path))
        if path.stem != job.preset or is_modified:
            yield "--preset"


def _are_same_paths(
    given: Iterable[Path | str], stored: Iterable[str], reserved_names: Collection[object] = ()
) -> bool:
    def resolve_paths(paths: Iterable[Path | str]) -> set[Path | str]:
        return {path if path in reserved_names else Path(path).resolve() for path in paths if path}

    return resolve_paths(given) == resolve_paths(stored)
