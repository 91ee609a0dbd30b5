"""Key bindings of the Art screen, in order of frequency of use."""

from textual.binding import Binding, BindingType

from glyphtron.tui.bindings import DIRECTIONS, create_binding_group

SCROLL_ACTIONS = {key: f"scroll_art({8 * right}, {4 * down})" for key, (right, down) in DIRECTIONS.items()}
SINGLE_FILE_ACTIONS = {"open_sibling", "show_gallery", "scroll_art", "save_art", "copy_art", "copy_command"}
ART_BINDINGS: list[BindingType] = [
    Binding("o", "open_file", "open", tooltip="open an image, art, a directory, a palette, a font or a tiles model"),
    Binding("n", "open_sibling(1)", "next", tooltip="open the next file in the directory"),
    Binding("b", "open_sibling(-1)", "back", show=False, tooltip="open the previous file in the directory"),
    Binding("p", "cycle_option('palette')", "palette", tooltip="select the next palette"),
    Binding("g", "cycle_option('glyphs')", "glyphs", tooltip="select the next glyph set"),
    Binding("s", "save_art", "save", tooltip="save in the format that the extension selects"),
    Binding("t", "edit_text", "text", tooltip="edit the text of a banner"),
    Binding("i", "toggle_logo", "image", tooltip="show the banner with or without the image"),
    Binding("d", "show_gallery", "gallery", tooltip="show the file's directory as a gallery"),
    Binding("v", "toggle_original", "original", tooltip="show the original image beside the art"),
    Binding("c", "copy_art", "copy", tooltip="copy the art with its colors"),
    Binding("y", "copy_command", "copy command", tooltip="copy the equivalent command line"),
    Binding("e", "toggle_settings", "settings", tooltip="show or hide the settings"),
    Binding("r", "reset_settings", "reset", tooltip="reset all settings to their defaults"),
    *create_binding_group("scroll", "hjkl", "scroll art that is larger than the pane", SCROLL_ACTIONS),
]
