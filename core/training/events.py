"""The events that the trainer yields. A run's log stores one per line, as JSON."""

from typing import Literal

import msgspec

type Outcome = Literal["done", "stopped", "diverged", "failed"]


class BaseEvent(msgspec.Struct, frozen=True, tag_field="event", tag=str.lower):
    pass


class Started(BaseEvent, frozen=True):
    epochs: float  # above 0 when training resumes from a checkpoint
    samples: int  # per epoch
    validation_samples: int  # 0 if nothing is held out; the scores in `Epoch` are then those of training samples
    labels: tuple[str, ...]
    weights: int


class Progress(BaseEvent, frozen=True):
    epochs: float
    error: float  # the mean loss per sample since the previous event
    rate: float
    speed: float  # samples per second
    seconds: float


class Epoch(BaseEvent, frozen=True):
    number: int
    error: float  # the mean training loss per sample
    validation_error: float
    accuracy: float  # on validation data, from 0 to 1
    saturation: float  # the fraction of dead or saturated units
    speed: float
    seconds: float
    best: bool = False  # whether it is the best epoch so far, whose weights are kept


class Finished(BaseEvent, frozen=True):
    outcome: Outcome
    reason: str


type Event = Started | Progress | Epoch | Finished
