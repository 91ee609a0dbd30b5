"""The options of `glyphtron train` and `sweep`, and of the Train screen."""

from functools import partial

from glyphtron.core.training.recipe import Recipe
from glyphtron.tui.options import create_option

_define_option = partial(create_option, Recipe)

NETWORK_OPTIONS = (
    _define_option(
        "--hidden", "network.hidden", "hidden layer sizes, or none", "N[,N]", ("none", "30", "100", "300", "300,100")
    ),
    _define_option("--activation", "network.activation", "activation function: {choices}", "NAME"),
    _define_option("--steepness", "network.steepness", "slope of the sigmoid", "N", step=0.5),
    _define_option(
        "--initial", "network.initial", "initial weight range, or auto", "LOW,HIGH", ("auto", "-0.1,0.1", "-1,1", "0,1")
    ),
    _define_option("--size", "preparation.size", "side length of the input bitmap, in pixels", "N", step=2),
    _define_option("--no-align", "preparation.align", "cropping to the ink and centering"),
)
OPTIMIZER_OPTIONS = (
    _define_option(
        "--rate",
        "learning.rate",
        "peak learning rate",
        "N",
        ("0.001", "0.003", "0.01", "0.03", "0.1", "0.3", "1", "3", "10"),
    ),
    _define_option(
        "--batch", "learning.batch", "batch size; 0 is the whole training set", "N", ("1", "8", "32", "128", "512", "0")
    ),
    _define_option("--optimizer", "learning.optimizer", "optimization algorithm: {choices}", "NAME"),
    _define_option("--momentum", "learning.momentum", "momentum coefficient, at least 0 and below 1", "N", step=0.1),
    _define_option("--schedule", "learning.schedule", "learning rate schedule: {choices}", "NAME"),
    _define_option("--seed", "seed", "random seed; the same seed gives the same model", "N", step=1),
)
STOP_OPTIONS = (
    _define_option("--epochs", "stop.epochs", "maximum number of epochs; 0 disables any stop rule", "N", step=1),
    _define_option("--seconds", "stop.seconds", "maximum training time", "N", step=10),
    _define_option("--target-error", "stop.error", "stop at this training error per sample", "N", step=0.01),
    _define_option(
        "--min-change", "stop.change", "stop when an epoch changes the error by less than this", "N", step=0.001
    ),
    _define_option("--patience", "stop.patience", "stop after this many epochs without improvement", "N", step=1),
    _define_option("--need", "stop.need", "which of the three goals above must be met: {choices}", "any|all"),
)
DATA_OPTIONS = (
    _define_option("--alphabet", "data.alphabet", "the characters to render from fonts", "TEXT"),
    _define_option("--validation", "data.validation", "fraction of the data held out for validation", "N", step=0.05),
)
CALIBRATION_OPTIONS = (
    _define_option(
        "--threshold", "answering.threshold", "reject predictions below this confidence, 0 to 1", "N", step=0.05
    ),
    _define_option("--shifts", "answering.shifts", "use the best score over shifts of up to N pixels", "N", step=1),
)
TRAIN_OPTION_GROUPS = frozendict(
    network=NETWORK_OPTIONS,
    optimizer=OPTIMIZER_OPTIONS,
    stopping=STOP_OPTIONS,
    data=DATA_OPTIONS,
    prediction=CALIBRATION_OPTIONS,
)
TRAIN_OPTIONS = tuple(option for group in TRAIN_OPTION_GROUPS.values() for option in group)
