import os
import signal
import subprocess
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

import pytest
from filelock import FileLock

from glyphtron.core import processes
from glyphtron.core.errors import InputError
from glyphtron.core.processes import BLAS_THREAD_VARIABLES, PrefetchWorker, WorkerPool, set_default_blas_threads
from support import wait_until

# The main process blocks in its first task until a worker has started a task, so no test depends on timing.
TASK_MODULE = """
import os, signal, time
from pathlib import Path
from filelock import FileLock
from glyphtron.core.errors import InputError

def create_function():
    return run_in_worker

def run_in_worker(task):
    with FileLock("worker.lock"):
        Path("started").touch()
        if task == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if task == "raise":
            raise InputError("task", "failed")
        if task == "block":
            time.sleep(600)
    return task, os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]

def run_in_parent(task):
    while not Path("started").exists():
        time.sleep(0.01)
    return task, os.getpid(), None
"""
BLOCKING_SCRIPT = """
import pool_tasks
from glyphtron.core.processes import WorkerPool
pool = WorkerPool(pool_tasks.create_function, None, 1)
try:
    list(pool.map_tasks(pool_tasks.run_in_parent, ["block"] * 2, lambda task: False))
except KeyboardInterrupt:
    pass
"""
PREFETCHING_SCRIPT = """
import pool_tasks
from glyphtron.core.processes import PrefetchWorker
worker = PrefetchWorker(pool_tasks.run_in_worker, 2, "the worker")
try:
    list(worker.map_tasks(["block"] * 3))
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def tasks_module(tmp_path, monkeypatch):
    directory = tmp_path / "modules"
    directory.mkdir()
    (directory / "pool_tasks.py").write_text(TASK_MODULE)
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)
    monkeypatch.setattr(processes, "MIN_REMAINING_SECONDS", 0.01)
    return import_module("pool_tasks")


def map_tasks(module, tasks, is_local=lambda task: task == "local"):
    pool = WorkerPool(module.create_function, lambda task, exit_status: exit_status, 1)
    return pool.map_tasks(module.run_in_parent, tasks, is_local)


def test_results_are_ordered_and_local_tasks_stay_in_the_main_process(tasks_module):
    tasks = ["local", *range(30), "local", 30]
    results = list(map_tasks(tasks_module, tasks))
    assert [task for task, _, _ in results] == tasks
    assert {pid for task, pid, _ in results if task == "local"} == {os.getpid()}
    assert results[1][1] != os.getpid()


def test_a_worker_does_not_import_from_the_working_directory(tasks_module):
    for name in ("signal", "struct", "pickle", "threading", "filelock"):
        Path(f"{name}.py").write_text("open('imported', 'w').close(); open('started', 'w').close()")
    assert list(map_tasks(tasks_module, ["local", 1]))[1][1] != os.getpid()
    assert not Path("imported").exists()


def test_a_worker_uses_one_blas_thread(tasks_module, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    assert list(map_tasks(tasks_module, ["local", 1]))[1][2] == "1"


def test_a_killed_worker_fails_only_its_own_task(tasks_module):
    _, exit_status, *results = map_tasks(tasks_module, ["local", "kill", *range(20)])
    assert exit_status == -signal.SIGKILL
    assert [task for task, _, _ in results] == list(range(20))


def test_a_worker_exception_is_raised_in_the_main_process(tasks_module):
    with pytest.raises(InputError, match="task: failed"):
        list(map_tasks(tasks_module, ["local", "raise"]))


def test_the_main_process_runs_all_tasks_if_no_worker_can_start(monkeypatch):
    attempts = []

    def raise_startup_error():
        attempts.append(True)
        raise BlockingIOError

    def run_task(task):
        wait_until(lambda: attempts)
        return -task

    monkeypatch.setattr(processes, "_start_worker", raise_startup_error)
    assert list(WorkerPool(None, None, 1).map_tasks(run_task, [1, 2, 3], lambda task: False)) == [-1, -2, -3]


def test_no_worker_starts_without_a_sufficient_backlog(monkeypatch):
    attempts, threads = [], set()
    existing_threads = set(threading.enumerate())

    def run_task(task):
        threads.update(set(threading.enumerate()) - existing_threads)
        time.sleep(2 * processes.POLL_INTERVAL_SECONDS)

    monkeypatch.setattr(processes, "MIN_REMAINING_SECONDS", 1e6)
    monkeypatch.setattr(processes, "_start_worker", lambda: attempts.append(True))
    list(WorkerPool(None, None, 1).map_tasks(run_task, [1, 2], lambda task: False))
    wait_until(lambda: not any(thread.is_alive() for thread in threads))
    assert (len(threads), attempts) == (1, [])


def test_lookahead_is_bounded(tasks_module):
    inspected_tasks = set()
    results = map_tasks(tasks_module, range(1000), inspected_tasks.add)
    next(results)
    results.close()
    assert len(inspected_tasks) == 2 * processes.LOOKAHEAD_PER_PROCESS


def test_a_prefetch_worker_runs_ahead_in_one_process_until_it_is_deleted(tasks_module):
    worker, tasks = PrefetchWorker(tasks_module.run_in_worker, 3, "the worker"), iter(range(100))
    results = worker.map_tasks(tasks)
    task, pid, _ = next(results)
    assert (task, next(tasks)) == (0, 4)
    results.close()
    assert list(worker.map_tasks("ab")) == [("a", pid, "1"), ("b", pid, "1")]
    del worker
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize(
    ("task", "message"), [("raise", "task: failed"), ("kill", "the worker: exited with status -9")]
)
def test_a_prefetch_worker_reports_its_failure(tasks_module, task, message):
    with pytest.raises(InputError, match=message):
        list(PrefetchWorker(tasks_module.run_in_worker, 2, "the worker").map_tasks([1, task, 2, 3]))


@pytest.mark.parametrize("script", [BLOCKING_SCRIPT, PREFETCHING_SCRIPT], ids=["pool", "prefetch"])
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_busy_worker_exits_silently_with_its_parent(tasks_module, signal_name, script):
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, process_group=0) as parent:
        wait_until(Path("started").exists)
        os.killpg(parent.pid, getattr(signal, signal_name))
        assert parent.stderr.read() == b""
    with FileLock("worker.lock", timeout=300) as lock:  # the worker holds the lock until it exits
        assert lock.is_locked


@pytest.mark.parametrize(
    ("environment", "expected"),
    [({}, dict.fromkeys(BLAS_THREAD_VARIABLES, "1")), ({"OMP_NUM_THREADS": "3"}, {"OMP_NUM_THREADS": "3"})],
)
def test_the_default_blas_thread_count_does_not_override_the_user(monkeypatch, environment, expected):
    monkeypatch.setattr(os, "environ", environment)
    set_default_blas_threads(1)
    assert environment == expected
