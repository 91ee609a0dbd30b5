"""Writing a run's model to the job's output path without destroying another file.

When the user specifies the path, the job records a digest of the file that is there. The run may replace only that
content, however much later it finishes.
"""

import copy
from pathlib import Path

from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import read_bytes, write_bytes
from glyphtron.core.nn.model import MODEL_OUTPUT
from glyphtron.core.outputs import check_output
from glyphtron.core.training.fingerprints import hash_file
from glyphtron.core.training.job import Job


def reserve_output(job: Job, force: bool = False) -> Job:
    """Validate `job.output`, and return a job that may replace its current content."""
    if not job.output:
        return job
    path = Path(job.output)
    check_output(path, MODEL_OUTPUT, job.list_inputs(path), force=force)
    return copy.replace(job, output_digest=hash_file(path))


def verify_output(job: Job, force: bool = False) -> None:
    """Raise if `job.output` is not writable, or if it has changed since `reserve_output` and `force` is false."""
    path = Path(job.output)
    is_unchanged = hash_file(path) in ("", job.output_digest)
    check_output(path, MODEL_OUTPUT, job.list_inputs(path), force=force or is_unchanged)
    if not (force or is_unchanged):
        raise InputError(path, "was written after this run started; specify another path with -o, or pass --force")


def copy_model(source: Path, destination: Path) -> None:
    with wrap_errors(source):
        content = read_bytes(source)
    write_bytes(destination, content)


def write_output(job: Job, model_path: Path, force: bool = False) -> None:
    try:
        verify_output(job, force)
        copy_model(model_path, Path(job.output))
    except InputError as error:
        raise InputError(error.subject, f"{error.cause}; the trained model is in {model_path}") from error
