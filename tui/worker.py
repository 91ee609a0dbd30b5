"""The entry point of a training worker process: `python -m glyphtron.tui.worker RUN_DIRECTORY`."""

import sys
from contextlib import suppress
from pathlib import Path

from glyphtron.core.errors import InputError
from glyphtron.core.runs.run import Run
from glyphtron.core.runs.worker import stop_on_parent_exit
from glyphtron.tui.terminal.signals import StopSignals
lazy from glyphtron.core.runs.session import Session

WORKER_MODULE = "glyphtron.tui.worker"


def run_worker(directory: Path) -> None:
    session = Session(Run(directory))
    stop_on_parent_exit(session)
    with suppress(InputError), StopSignals(session) as signals:  # the session logs the error
        for _ in session.iter_events():
            signals.install_handlers()


if __name__ == "__main__":
    run_worker(Path(sys.argv[1]))
