"""Key bindings of the Read screen, the most frequently used first."""

from textual.binding import Binding, BindingType

from glyphtron.tui.bindings import DIRECTIONS, create_binding_group

# These actions are disabled while the drawing pad is active.
IMAGE_ACTIONS = frozenset({"move_selection", "zoom_view", "pan_view", "open_adjacent_page", "copy_text", "save_text"})

READ_BINDINGS: list[BindingType] = [
    Binding("o", "open_file", "open", tooltip="open an image or a model"),
    Binding("n", "open_adjacent_page(1)", "next", tooltip="open the next page, or the next image in the directory"),
    Binding("b", "open_adjacent_page(-1)", "previous", show=False, tooltip="open the previous page or image"),
    Binding("d", "toggle_drawing", "draw", tooltip="switch between the image and the drawing pad"),
    Binding("m", "select_next_model", "model", tooltip="select the next model"),
    Binding("c", "copy_text", "copy", tooltip="copy the text"),
    Binding("s", "save_text", "save", tooltip="save as .txt, .json or .hocr"),
    Binding("a", "label_sample", "label", tooltip="label the selection, and save it as a training sample"),
    Binding("t", "train_model", "train", tooltip="train on the labeled samples, and load the model"),
    Binding("e", "toggle_settings", "settings", tooltip="edit the layout, language, allowed characters and more"),
    *create_binding_group(
        "select",
        "arrows",
        "select a line and a character",
        {
            "up": "move_selection(-1, 0)",
            "down": "move_selection(1, 0)",
            "left": "move_selection(0, -1)",
            "right": "move_selection(0, 1)",
        },
    ),
    *create_binding_group(
        "zoom", "+ -", "zoom in and out", {"plus,equals_sign": "zoom_view(1.5)", "minus": "zoom_view(0.6667)"}
    ),
    *create_binding_group(
        "pan",
        "hjkl",
        "pan the image",
        {key: f"pan_view({8 * right}, {4 * down})" for key, (right, down) in DIRECTIONS.items()},
    ),
    *create_binding_group(
        "shift",
        "HJKL",
        "shift the model input by a pixel",
        {key.upper(): f"shift_input({right}, {down})" for key, (right, down) in DIRECTIONS.items()},
    ),
    Binding("z", "add_noise", "noise", tooltip="add noise to the model input"),
    Binding("i", "invert_input", "invert", tooltip="invert the model input"),
    Binding("r", "reset_perturbation", "reset", show=False, tooltip="reset the shift, the noise and the inversion"),
    *create_binding_group(
        "threshold",
        "[ ]",
        "lower or raise a glyph model's rejection threshold",
        {"left_square_bracket": "adjust_threshold(-0.05)", "right_square_bracket": "adjust_threshold(0.05)"},
    ),
]
