"""Learning rate schedules: the rate as a function of the training progress, from 0 to 1."""

import math
from collections.abc import Callable
from typing import Literal

type ScheduleName = Literal["constant", "linear", "cosine"]

SCHEDULES: frozendict[str, Callable[[float], float]] = frozendict(
    constant=lambda progress: 1,
    linear=lambda progress: 1 - progress,
    cosine=lambda progress: (1 + math.cos(math.pi * progress)) / 2,
)


def compute_learning_rate(schedule: ScheduleName, peak_rate: float, warmup: float, progress: float) -> float:
    """Rise linearly to `peak_rate` over the first `warmup` fraction of training, then decay by `schedule`.

    `progress` is 0 throughout a run without an epoch or time limit, which therefore trains at `peak_rate`.
    """
    if 0 < progress < warmup:
        return peak_rate * progress / warmup
    decay_progress = min(max(progress - warmup, 0) / (1 - warmup), 1)
    return peak_rate * SCHEDULES[schedule](decay_progress)
