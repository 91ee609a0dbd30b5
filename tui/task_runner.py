"""Background tasks of which only the most recent result is used."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol


class TaskRunner(Protocol):
    def submit_task[T](self, task: Callable[[], T], on_result: Callable[[T], None], /) -> None:
        """Run `task`, and call `on_result` on the UI thread unless the task was superseded or canceled."""

    def cancel_task(self) -> None: ...


class Scheduler(Protocol):
    """The interface for scheduling UI-thread callbacks. Every Textual screen implements it."""

    def call_later(self, callback: Callable[[], None], /) -> object:
        """Call `callback` on the UI thread. Must be thread-safe."""


class _Request(NamedTuple):
    task: Callable[[], Any]
    on_result: Callable[[Any], None]


class LatestTaskRunner:
    """Runs one thread at a time, so that key repeat cannot accumulate tasks. The thread never blocks process exit."""

    def __init__(self, scheduler: Scheduler, on_error: Callable[[Exception], None]) -> None:
        self._scheduler = scheduler
        self._on_error = on_error
        self._latest_request: _Request | None = None
        self.busy = False

    def submit_task[T](self, task: Callable[[], T], on_result: Callable[[T], None]) -> None:
        self._latest_request = _Request(task, on_result)
        if not self.busy:
            self._start_thread()

    def cancel_task(self) -> None:
        """Discard the result of the current task. The task still runs to completion."""
        self._latest_request = None

    def _start_thread(self) -> None:
        self.busy = self._latest_request is not None
        if self.busy:
            threading.Thread(target=self._run_request, args=[self._latest_request], daemon=True).start()

    def _run_request(self, request: _Request) -> None:
        try:
            callback = partial(request.on_result, request.task())
        except Exception as error:
            callback = partial(self._on_error, error)
        self._scheduler.call_later(partial(self._finish_request, request, callback))

    def _finish_request(self, request: _Request, callback: Callable[[], None]) -> None:
        if request is self._latest_request:
            self._latest_request = None
            try:
                callback()
            except Exception as error:
                self._on_error(error)
        self._start_thread()
