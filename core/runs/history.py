"""A run's events, read incrementally from its log."""

from contextlib import suppress
from pathlib import Path

import msgspec

from glyphtron.core.training.events import Epoch, Event, Finished, Progress, Started
from glyphtron.core.training.stopping import get_best_epoch

DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


class History:
    def __init__(self, log_path: Path | None = None) -> None:
        self.started: Started | None = None
        self.progress: list[Progress] = []
        self.epochs: list[Epoch] = []
        self.finished: Finished | None = None
        self._log_path, self._offset = log_path, 0
        self.read_new_events()

    @property
    def best(self) -> Epoch | None:
        return get_best_epoch(self.epochs) if self.epochs else None

    @property
    def has_validation_data(self) -> bool:
        """If false, the accuracy and the validation error of each epoch were measured on training samples."""
        return self.started is None or self.started.validation_samples > 0

    def read_new_events(self) -> bool:
        """Return whether the log had new complete lines. Lines that a crash truncated are skipped."""
        content = b""
        if self._log_path:
            with suppress(OSError), self._log_path.open("rb") as file:
                file.seek(self._offset)
                content = file.read()
        content = content[: content.rfind(b"\n") + 1]
        self._offset += len(content)
        for line in content.splitlines():
            with suppress(ValueError, RecursionError):
                self.add_event(DECODER.decode(line))
        return bool(content)

    def add_event(self, event: Event) -> None:
        match event:
            case Started():  # a resumed run repeats the events after its checkpoint
                self.started, self.finished = event, None
                self.progress = [progress for progress in self.progress if progress.epochs <= event.epochs]
                self.epochs = [epoch for epoch in self.epochs if epoch.number <= event.epochs]
            case Progress():
                self.progress.append(event)
            case Epoch():
                self.epochs = [*self.epochs[: event.number - 1], event]
            case Finished():
                self.finished = event
