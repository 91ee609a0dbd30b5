"""The training loop for every task. It yields events and is independent of their consumers."""

import copy
import math
from collections.abc import Iterator
from time import perf_counter

import msgspec
import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.activations import Activation
from glyphtron.core.nn.model import Model
from glyphtron.core.nn.normalization import fold_batch_norm
from glyphtron.core.nn.optimizers import OPTIMIZERS
from glyphtron.core.nn.schedules import compute_learning_rate
from glyphtron.core.training.events import Epoch, Event, Finished, Progress, Started
from glyphtron.core.training.stopping import find_stop_reason, get_best_epoch, is_improvement
from glyphtron.core.training.tasks.base import Task, Validation

REPORT_INTERVAL_SECONDS = 0.1
DIVERGENCE_FACTOR = 1000  # relative to the loss of the first batch
# A model file may be shared, so its recipe holds neither private paths nor the state of a migrated run.
MODEL_RECIPE_OVERRIDES = frozendict(
    {"base": "", "data.fonts": {}, "data.texts": (), "data.sources": "", "data.split": "grouped"}
)


class TrainerState(msgspec.Struct):
    """The part of a checkpoint that is not a tensor."""

    history: list[Epoch] = []
    batch: int = 0  # the index of the next batch in the current epoch
    error: float = 0.0  # the loss summed over the current epoch
    samples: int = 0  # the number processed in the current epoch
    seconds: float = 0.0
    first_error: float = 0.0
    rate: float = 0.0  # overrides the recipe's peak rate unless it is 0


class Trainer:
    def __init__(self, task: Task) -> None:
        self.task, self.recipe = task, task.recipe
        self.network = task.model.network
        settings = self.recipe.learning
        self.optimizer = OPTIMIZERS[settings.optimizer](
            self.network.get_parameters(), settings.momentum, settings.decay
        )
        self.state = TrainerState()
        self.best_tensors = copy.deepcopy(self.network.get_state())
        self.validation: Validation | None = None
        self.report_interval = REPORT_INTERVAL_SECONDS

    @property
    def completed_epochs(self) -> float:
        return len(self.state.history) + self.state.batch / self.task.batch_count

    def get_tensors(self) -> dict[str, Array]:
        """Return the tensors of a checkpoint by name, without copying them."""
        groups = {
            "network": self.network.get_state(),
            "best": self.best_tensors,
            "optimizer": self.optimizer.get_state(),
        }
        return {f"{group}.{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}

    def iter_events(self) -> Iterator[Event]:
        """Train. After any event, the consumer may pause, save a checkpoint or stop."""
        task, state = self.task, self.state
        weight_count = sum(tensor.size for tensor in self.network.get_state().values())
        yield Started(
            self.completed_epochs, task.sample_count, task.validation_sample_count, task.model.labels, weight_count
        )
        while not (reason := find_stop_reason(self.recipe.stop, state.history, state.seconds)):
            try:
                yield from self._train_epoch()
                yield self._finish_epoch()
            except FloatingPointError as error:
                location = f"in epoch {len(state.history) + 1}, at rate {self.compute_rate():.3g}"
                yield Finished("diverged", f"diverged {location}: {error}; try a smaller rate")
                return
        yield Finished("done", reason)

    def compute_rate(self) -> float:
        """Return the learning rate for the next batch."""
        settings, stop = self.recipe.learning, self.recipe.stop
        progress = max(
            (self.completed_epochs + 0.5 / self.task.batch_count) / stop.epochs if stop.epochs else 0,
            self.state.seconds / stop.seconds if stop.seconds else 0,
        )
        return compute_learning_rate(settings.schedule, self.state.rate or settings.rate, settings.warmup, progress)

    def build_best_model(self) -> Model:
        """Return a model with the weights and the scores of the best epoch."""
        model = self.task.model.copy_with_state(self.best_tensors)
        best = get_best_epoch(self.state.history)
        prefix = "" if self.task.validation_sample_count else "training_"
        scores = {"epoch": best.number, f"{prefix}accuracy": best.accuracy, f"{prefix}error": best.validation_error}
        recipe = self.recipe.apply_overrides(MODEL_RECIPE_OVERRIDES)
        model.header = copy.replace(model.header, recipe=recipe.to_dict(), scores=scores)
        return self.task.finalize_model(model)

    def _train_epoch(self) -> Iterator[Progress]:
        state, time_limit = self.state, self.recipe.stop.seconds or math.inf
        loss_sum, sample_count = 0.0, 0
        now = report_time = perf_counter()
        for batch in self.task.iter_batches(len(state.history), state.batch):
            rate = self.compute_rate()
            with np.errstate(all="ignore"):
                loss = self.task.train_batch(batch, self.optimizer, rate)
            self._check_divergence(loss / len(batch.inputs))
            loss_sum += loss
            sample_count += len(batch.inputs)
            state.batch += 1
            state.error += loss
            state.samples += len(batch.inputs)
            batch_start, now = now, perf_counter()
            state.seconds += now - batch_start
            is_last = state.batch == self.task.batch_count or state.seconds >= time_limit
            if is_last or now - report_time >= self.report_interval:
                speed = sample_count / (now - report_time)
                yield Progress(self.completed_epochs, loss_sum / sample_count, rate, speed, state.seconds)
                loss_sum, sample_count = 0.0, 0
                now = report_time = perf_counter()  # the consumer's time is not training time
            if is_last:
                return

    def _check_divergence(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise FloatingPointError("the weights overflowed")
        self.state.first_error = self.state.first_error or max(loss, 1)
        if loss > DIVERGENCE_FACTOR * self.state.first_error:
            raise FloatingPointError(f"the error grew to {loss:.3g}")

    def _finish_epoch(self) -> Epoch:
        state, start_time = self.state, perf_counter()
        with np.errstate(all="ignore"):
            validation = self.task.validate_network(fold_batch_norm(self.network))
        is_finite = all(np.isfinite(tensor).all() for tensor in self.network.get_state().values())
        self._check_divergence(validation.error if is_finite else math.nan)
        self.validation = validation
        epoch_seconds = state.seconds - (state.history[-1].seconds if state.history else 0)
        state.seconds += perf_counter() - start_time
        epoch = Epoch(
            number=len(state.history) + 1,
            error=state.error / state.samples,
            validation_error=validation.error,
            accuracy=validation.accuracy,
            saturation=self._compute_saturation(),
            speed=state.samples / epoch_seconds,
            seconds=state.seconds,
        )
        if is_improvement(self.recipe.stop, epoch, state.history, self.task.validation_sample_count):
            epoch = copy.replace(epoch, best=True)
            self.best_tensors = copy.deepcopy(self.network.get_state())
        state.history.append(epoch)
        state.batch, state.error, state.samples = 0, 0.0, 0
        return epoch

    def _compute_saturation(self) -> float:
        layers = [layer for layer in self.network.iter_leaves() if isinstance(layer, Activation)]
        if self.recipe.network.activation == "sigmoid" and len(layers) > 1:
            layers.pop()  # the output units of a trained network are expected to saturate
        return max((layer.compute_saturation() for layer in layers if hasattr(layer, "output")), default=0.0)
