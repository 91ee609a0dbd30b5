"""Time and peak memory of commands and API calls. Each runs in its own process, which isolates its memory usage."""

import json
import os
import statistics
import subprocess
import sys
from typing import NamedTuple

# A child inherits its parent's peak memory, so a minimal launcher process spawns the command.
LAUNCHER_SCRIPT = """
import json, os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n" + json.dumps([time.perf_counter() - start, usage.ru_maxrss / 1024, status]))
"""
TIMING_SCRIPT = """
import statistics, time
{setup}
durations = []
for _ in range({repeats} + 1):
    start = time.perf_counter()
    {statement}
    durations.append(time.perf_counter() - start)
print(statistics.median(durations[1:]))
"""


class Measurement(NamedTuple):
    seconds: float
    megabytes: float = 0
    stdout: str = ""


def measure_command(*arguments, repeats=5, threads=1):
    """Return the median wall time and the peak memory of a command that is pinned to `threads` cores."""
    thread_limits = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT"), str(threads))
    cores, measurements = sorted(os.sched_getaffinity(0))[-threads:], []
    for _ in range(repeats):
        process = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER_SCRIPT, *map(str, arguments)],
            env=os.environ | thread_limits,
            capture_output=True,
            text=True,
            errors="replace",
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        stdout, _, last_line = process.stdout.rstrip("\n").rpartition("\n")
        seconds, megabytes, wait_status = json.loads(last_line)
        if wait_status:
            raise RuntimeError(f"{arguments[:3]} failed: {process.stderr}")
        measurements.append(Measurement(seconds, megabytes, stdout.strip()))
    return measurements[-1]._replace(seconds=statistics.median(measurement.seconds for measurement in measurements))


def measure_statement(setup, statement, repeats=5):
    """Return the median time of a Python `statement` after one warm-up run."""
    script = TIMING_SCRIPT.format(setup=setup, statement=statement, repeats=repeats)
    measurement = measure_command(sys.executable, "-c", script, repeats=1)
    return measurement._replace(seconds=float(measurement.stdout.split()[-1]))
