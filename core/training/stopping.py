"""Stop rules, and the selection of the best epoch."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from glyphtron.core.settings import Count, NonNegative, Settings
from glyphtron.core.training.events import Epoch

LIMIT_RULES = ("epochs", "seconds")
EPSILON = 1e-30
MIN_ACCURACY_SAMPLES = 30  # with fewer validation samples, accuracy is too coarse to rank epochs


class StopRules(Settings, frozen=True):
    """0 disables a rule. The limits `epochs` and `seconds` always end a run.

    The criteria `error`, `change` and `patience` end it when any or all of them are met, according to `need`.
    """

    epochs: Count = 10
    seconds: NonNegative = 0
    error: NonNegative = 0  # the target training error per sample
    change: NonNegative = 0  # the minimum change of the training error per epoch
    patience: Count = 0  # early stopping: the maximum number of epochs without a new best
    need: Literal["any", "all"] = "any"
    keep: Literal["accuracy", "error"] = "accuracy"  # the metric that selects the best epoch; error is less noisy

    def __post_init__(self) -> None:
        if not (self.epochs or self.seconds or self.error or self.change or self.patience):
            raise ValueError("epochs, seconds, error, change and patience are all 0, so the run would never end")


class RuleProgress(NamedTuple):
    rule: str  # a field of StopRules
    fraction: float  # 1 when the rule is met
    reason: str  # reported if the rule ends the run


def get_best_epoch(history: Sequence[Epoch]) -> Epoch:
    return next((epoch for epoch in reversed(history) if epoch.best), history[0])


def is_improvement(rules: StopRules, epoch: Epoch, history: Sequence[Epoch], validation_sample_count: int) -> bool:
    """Whether `epoch` is better than all of `history`. The validation error breaks ties in accuracy."""
    if not history:
        return True
    best = get_best_epoch(history)
    if rules.keep == "accuracy" and validation_sample_count >= MIN_ACCURACY_SAMPLES and epoch.accuracy != best.accuracy:
        return epoch.accuracy > best.accuracy
    return epoch.validation_error < best.validation_error


def compute_rule_progress(
    rules: StopRules, history: Sequence[Epoch], epochs: float, seconds: float
) -> list[RuleProgress]:
    """Return the progress toward each enabled rule after `epochs` epochs and `seconds` of training."""
    progress = []
    if rules.epochs:
        progress.append(RuleProgress("epochs", epochs / rules.epochs, f"reached {_format_epochs(rules.epochs)}"))
    if rules.seconds:
        progress.append(RuleProgress("seconds", seconds / rules.seconds, f"reached the limit of {rules.seconds:g} s"))
    if rules.error:
        fraction = rules.error / max(history[-1].error, EPSILON) if history else 0
        progress.append(RuleProgress("error", fraction, f"the error fell to {rules.error:g}"))
    if rules.change:
        fraction = rules.change / max(abs(history[-1].error - history[-2].error), EPSILON) if len(history) > 1 else 0
        progress.append(RuleProgress("change", fraction, f"the error changed by less than {rules.change:g}"))
    if rules.patience:
        fraction = (history[-1].number - get_best_epoch(history).number) / rules.patience if history else 0
        reason = f"validation did not improve for {_format_epochs(rules.patience)}"
        progress.append(RuleProgress("patience", fraction, reason))
    return [item._replace(fraction=min(item.fraction, 1)) for item in progress]


def find_stop_reason(rules: StopRules, history: Sequence[Epoch], seconds: float) -> str | None:
    """Return the reason to end the run after the last epoch of `history`, or None to continue."""
    progress = compute_rule_progress(rules, history, len(history), seconds)
    criteria = [item for item in progress if item.rule not in LIMIT_RULES]
    reasons = [item.reason for item in criteria if item.fraction == 1]
    if reasons and (rules.need == "any" or len(reasons) == len(criteria)):
        return " and ".join(reasons)
    return next((item.reason for item in progress if item.rule in LIMIT_RULES and item.fraction == 1), None)


def _format_epochs(count: int) -> str:
    return "1 epoch" if count == 1 else f"{count} epochs"
