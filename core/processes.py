"""Ordered maps over child processes: one that shares the tasks with this process, and one that prefetches.

`multiprocessing` is unsuitable: its children import from the working directory, receive the terminal's Ctrl+C and
outlive a killed parent, and the parent is idle while they start.
"""

import gc
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple
lazy import pickle
lazy import subprocess
lazy from concurrent.futures import ThreadPoolExecutor

from glyphtron.core.errors import InputError
from glyphtron.core.platform import get_detach_options

BLAS_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
MIN_REMAINING_SECONDS = 0.5  # about twice the start-up time of a worker; less work is not worth sharing
POLL_INTERVAL_SECONDS = 0.05
LOOKAHEAD_PER_PROCESS = 4  # bounds the number of results that are buffered behind a slow task


def set_default_blas_threads(thread_count: int) -> None:
    """Limit BLAS threads unless the user has set a limit. This takes effect only before NumPy is imported."""
    if not any(name in os.environ for name in BLAS_THREAD_VARIABLES):
        os.environ.update(dict.fromkeys(BLAS_THREAD_VARIABLES, str(thread_count)))


class _Failure(NamedTuple):
    error: Exception


class WorkerPool[T, R]:
    """Runs one `map_tasks` call on this process and on up to `worker_count` child processes.

    Each worker calls the picklable `create_function` once, and applies the returned function to its tasks. If it
    dies during a task, the task's result is `on_worker_exit(task, exit_status)`, and the worker is replaced.
    """

    def __init__(
        self, create_function: Callable[[], Callable[[T], R]], on_worker_exit: Callable[[T, int], R], worker_count: int
    ) -> None:
        self._create_function = create_function
        self._on_worker_exit = on_worker_exit
        self._worker_count = worker_count
        # Unlike locks and conditions, a SimpleQueue cannot be left inconsistent by KeyboardInterrupt.
        self._pending: SimpleQueue[tuple[int, T] | None] = SimpleQueue()
        self._completed: SimpleQueue[tuple[int, R | _Failure]] = SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._is_closed = False
        self._local_task_count = 0  # started by this process

    def map_tasks(self, function: Callable[[T], R], tasks: Sequence[T], is_local: Callable[[T], bool]) -> Generator[R]:
        """Yield the results in order. This process uses `function`, and runs every task that satisfies `is_local`."""
        thread_count = min(self._worker_count, len(tasks) - 1)
        lookahead = LOOKAHEAD_PER_PROCESS * (thread_count + 1)
        results: dict[int, R] = {}
        queued_count = 0
        try:
            for _ in range(thread_count):
                threading.Thread(target=self._supervise_worker, args=[len(tasks)], daemon=True).start()
            for index, task in enumerate(tasks):
                while queued_count < min(index + lookahead, len(tasks)):
                    if not is_local(tasks[queued_count]):
                        self._pending.put((queued_count, tasks[queued_count]))
                    queued_count += 1
                if is_local(task):
                    self._local_task_count += 1
                    results[index] = function(task)
                while index not in results:
                    result_index, result = self._get_next_result(function)
                    if isinstance(result, _Failure):
                        raise result.error
                    results[result_index] = result
                yield results.pop(index)
        finally:
            self._stop_workers(thread_count)

    def _get_next_result(self, function: Callable[[T], R]) -> tuple[int, R | _Failure]:
        """Prefer a worker's result, then a pending task. Block only if there is neither."""
        item = None
        if self._completed.empty():
            with suppress(Empty):
                item = self._pending.get_nowait()
        if item is None:
            return self._completed.get()
        index, task = item
        self._local_task_count += 1
        return index, function(task)

    def _stop_workers(self, thread_count: int) -> None:
        self._is_closed = True
        for _ in range(thread_count):
            self._pending.put(None)
        for process in self._processes:
            process.kill()

    def _wait_for_backlog(self, task_count: int) -> None:
        """Block until the unstarted tasks are estimated to take `MIN_REMAINING_SECONDS`, or the pool closes."""
        start_time = time.monotonic()
        while not self._is_closed:
            time.sleep(POLL_INTERVAL_SECONDS)
            seconds_per_task = (time.monotonic() - start_time) / max(self._local_task_count, 1)
            remaining_seconds = (task_count - self._local_task_count) * seconds_per_task
            if remaining_seconds >= MIN_REMAINING_SECONDS and not self._pending.empty():
                return

    def _supervise_worker(self, task_count: int) -> None:
        self._wait_for_backlog(task_count)
        # If a worker cannot start, the other processes take its tasks.
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            while not self._is_closed and not self._pending.empty():
                with _start_worker() as process:
                    self._processes.append(process)
                    self._dispatch_tasks(process)

    def _dispatch_tasks(self, process: subprocess.Popen[bytes]) -> None:
        """Return when the pool closes or `process` dies. Take no task until `process` has initialized."""
        _exchange_message(process, (self._create_function, gc.get_threshold()))
        while (item := self._pending.get()) and not self._is_closed:
            index, task = item
            try:
                self._completed.put((index, _exchange_message(process, task)))
            except OSError, EOFError, pickle.UnpicklingError:
                process.kill()
                self._completed.put((index, self._on_worker_exit(task, process.wait())))
                return
            except Exception as error:  # `map_tasks` would otherwise wait forever
                self._completed.put((index, _Failure(error)))
                return


class PrefetchWorker[T, R]:
    """Applies the picklable `function` in one child process, up to `prefetch_count` tasks ahead of the consumer.

    The child keeps its caches between `map_tasks` calls, and is killed when this object is garbage collected.
    """

    def __init__(self, function: Callable[[T], R], prefetch_count: int, name: str) -> None:
        self._prefetch_count, self._name = prefetch_count, name
        self._process = _start_worker()
        self._executor = ThreadPoolExecutor(1)  # its thread drains the pipe while the consumer computes
        self._stop_process = weakref.finalize(self, _stop_worker, self._process)
        create_function = partial(_get_function, function)
        self._executor.submit(_exchange_message, self._process, (create_function, gc.get_threshold()))

    def map_tasks(self, tasks: Iterable[T]) -> Generator[R]:
        """Yield the results in order, or raise the exception that `function` raised."""
        results = self._executor.map(partial(_exchange_message, self._process), tasks, buffersize=self._prefetch_count)
        while True:
            try:
                result = next(results)
            except StopIteration:
                return
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self._stop_process()
                raise InputError(self._name, f"exited with status {self._process.returncode}") from error
            except KeyboardInterrupt:
                self._stop_process()  # otherwise the interpreter would wait for the current task before it exits
                raise
            if isinstance(result, _Failure):
                raise result.error
            yield result


def _get_function[F](function: F) -> F:
    return function


def _exchange_message(process: subprocess.Popen[bytes], message: object) -> Any:
    assert process.stdin
    assert process.stdout
    _send_message(process.stdin, message)
    return pickle.load(process.stdout)


def _stop_worker(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # closes the pipes and reaps the process
        process.kill()


def _start_worker() -> subprocess.Popen[bytes]:
    """`-P` keeps the working directory off `sys.path`. Detaching keeps Ctrl+C from reaching the worker."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import run_worker; run_worker()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | dict.fromkeys(BLAS_THREAD_VARIABLES, "1"),
        **get_detach_options(),
    )


def _send_message(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def run_worker() -> None:
    """The entry point of a worker: read tasks from standard input, and write results to standard output."""
    gc.disable()  # the imports that unpickling triggers create no garbage
    create_function, gc_thresholds = pickle.load(sys.stdin.buffer)
    gc.set_threshold(*gc_thresholds)
    gc.enable()
    tasks: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive_tasks, args=[tasks], daemon=True).start()
    try:
        function = create_function()
        _send_message(sys.stdout.buffer, "ready")
        while True:
            try:
                result = function(tasks.get())
            except Exception as error:
                result = _Failure(error)
            _send_message(sys.stdout.buffer, result)
    finally:
        os._exit(1)  # a normal shutdown aborts while `_receive_tasks` holds the lock of standard input


def _receive_tasks(tasks: SimpleQueue[Any]) -> None:
    """Exit at EOF, even during a task. The pipe closes however the parent ends, including by SIGKILL."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
