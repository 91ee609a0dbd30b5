"""Signal handling that checkpoints and stops a training session on SIGINT, SIGTERM or a terminal hangup."""

import signal
from typing import Any, Self

from glyphtron.core.platform import STOP_SIGNALS
lazy from glyphtron.core.runs.session import Session


class StopSignals:
    """A context manager that restores the previous signal handlers on exit."""

    def __init__(self, session: Session) -> None:
        self.received_signal: int | None = None
        self._session = session
        self._previous_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    def install_handlers(self) -> None:
        """Install the handlers (idempotent).

        Call this after training starts, so that signals still interrupt loading.
        """
        for number in STOP_SIGNALS.keys() - self._previous_handlers.keys():
            if signal.getsignal(number) != signal.SIG_IGN:  # an ignored signal, as under nohup, stays ignored
                self._previous_handlers[number] = signal.signal(number, self._handle_signal)

    def _handle_signal(self, number: int, _: object) -> None:
        self.received_signal = number
        self._session.request_stop(STOP_SIGNALS[number])
