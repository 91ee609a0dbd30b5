"""Detection of common training problems from a run's history."""

from typing import NamedTuple

from glyphtron.core.runs.history import History
from glyphtron.core.training.recipe import Recipe


class Diagnosis(NamedTuple):
    name: str
    advice: str

    def __str__(self) -> str:
        return f"{self.name}: {self.advice}"


def diagnose_run(history: History, recipe: Recipe) -> Diagnosis | None:
    epochs = history.epochs
    if history.finished and history.finished.outcome == "diverged":
        return Diagnosis("Divergence", "The updates overshot and the error exploded. Try a tenth of the rate.")
    if not epochs or recipe.network.counting:
        return None
    last = epochs[-1]
    max_saturation = 0.6 if recipe.network.activation == "relu" else 0.8
    if last.saturation > max_saturation and last.accuracy < 0.8:
        advice = "Try a smaller rate, or a narrower initial range."
        return Diagnosis("Paralysis", f"{last.saturation:.0%} of the units are saturated and cannot learn. {advice}")
    lowest = min(epochs, key=lambda epoch: epoch.validation_error)
    is_gap_growing = last.validation_error > 1.1 * lowest.validation_error and last.error < 0.9 * lowest.error
    if last.number - lowest.number >= 3 and is_gap_growing:
        advice = "Try more samples, augmentation or fewer units; the best weights are kept."
        return Diagnosis("Overfitting", f"Only the training error still decreases. {advice}")
    if len(epochs) >= 4 and last.accuracy < 0.95 and last.error > 0.99 * epochs[-4].error:
        return Diagnosis("Plateau", "The error has stopped decreasing. Try another rate, more units, or another seed.")
    return None
