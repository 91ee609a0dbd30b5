"""Training in a child process, which communicates with its parent through the run's directory."""

import os
import subprocess
import sys
import threading

from glyphtron.core.platform import get_detach_options, open_file
from glyphtron.core.runs.run import Control, Run
from glyphtron.core.training.threads import get_thread_environment
lazy from glyphtron.core.runs.session import Session


def launch_worker(run: Run, entry_module: str, paused: bool = False) -> subprocess.Popen[bytes]:
    """Run `entry_module` with the run's directory as its argument. It must call `stop_on_parent_exit`.

    The entry point is outside the core because it installs signal handlers.
    """
    run.write_control(Control(paused=paused))
    with open_file(run.stderr_path, "ab") as stderr:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", entry_module, run.directory],  # -P: no imports from the working directory
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env=os.environ | get_thread_environment(),
            **get_detach_options(),
        )


def stop_on_parent_exit(session: Session) -> None:
    """In a worker, stop `session` with a checkpoint when the parent exits, unless the run is detached."""

    def wait_for_parent() -> None:
        os.read(0, 1)  # the pipe closes however the parent exits, even on SIGKILL
        if not session.run.read_control().detached:
            session.request_stop("the parent process exited")

    threading.Thread(target=wait_for_parent, daemon=True).start()
