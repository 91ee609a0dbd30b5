"""Key bindings of the Train screen, the most used first."""

from textual.binding import Binding, BindingType

TRAIN_BINDINGS: list[BindingType] = [
    Binding("space", "toggle_run", "start/pause", tooltip="start, pause or resume the run"),
    Binding("v", "cycle_view", "view", tooltip="the next view: curves, stop rules, confusion, errors, weights"),
    Binding("e", "toggle_settings", "settings", tooltip="edit the preset, the data and the settings"),
    Binding("u", "open_model", "use", tooltip="open the model in Read, or a tiles model in Art"),
    Binding("l", "list_runs", "runs", tooltip="list earlier runs, to compare and resume them"),
    Binding("o", "open_input", "data", tooltip="open a data set, a font or a recipe"),
    Binding("s", "save_model", "save", tooltip="save the best model so far"),
    Binding("r", "reset_run", "reset", tooltip="stop the run or sweep and clear the screen; it stays in the list"),
    Binding("n", "step_run", "step", tooltip="pause, and train one batch"),
    Binding("plus,equals_sign", "scale_rate(1.5)", "raise rate", False, tooltip="raise the rate, also during a run"),
    Binding("minus", "scale_rate(0.6667)", "lower rate", False, tooltip="lower the rate"),
    Binding("w", "start_sweep", "sweep", tooltip="train three rates with two seeds each, and rank them"),
    Binding("g", "toggle_log_scale", "log scale", False, tooltip="switch the curves between a log and a linear scale"),
    Binding("c", "copy_command", "copy command", False, tooltip="copy the equivalent command line"),
]
