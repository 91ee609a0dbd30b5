"""The export formats of a canvas, selected by file extension."""

import io
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

lazy from PIL import PngImagePlugin

from glyphtron.core.art.ansi import RESET, SGR_BACKGROUND, SGR_FOREGROUND, to_ansi
from glyphtron.core.art.canvas import BLACK, BRIGHT, DEFAULT_COLOR, LIGHT_GRAY, Canvas
from glyphtron.core.art.charsets import describe_character
from glyphtron.core.art.sauce import BBS_WIDTH, Sauce, append_sauce, has_text_sauce
from glyphtron.core.art.shades import Shades
from glyphtron.core.errors import InputError
from glyphtron.core.files import write_bytes
from glyphtron.core.outputs import TEXT_OUTPUT, OutputKind, is_text_file, read_prefix
lazy from glyphtron.core.art.html_export import to_html
lazy from glyphtron.core.art.rasterization import rasterize_canvas
lazy from glyphtron.core.art.settings import ArtSettings

BBS_DEFAULT_COLORS = (LIGHT_GRAY, BLACK)
SGR_BOLD, SGR_BLINK = 1, 5
CONSOLE_COLORS = (0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15, DEFAULT_COLOR)  # Windows swaps red and blue
PNG_SOFTWARE = "glyphtron art"


class ExportOptions(NamedTuple):
    font: str  # for .png and .html
    sauce: bool  # for .ans
    shades: Shades  # for .png and .html
    exact_colors: bool  # for .ansi


class ExportFormat(NamedTuple):
    serialize_canvas: Callable[[Canvas, ExportOptions], bytes]
    output_kind: OutputKind = TEXT_OUTPUT  # the existing files that it may replace
    has_color: bool = True


def save_art(
    canvas: Canvas,
    path: Path | str,
    font: str = "modern",
    sauce: bool = True,
    shades: Shades = "auto",
    exact_colors: bool = False,
) -> None:
    """Write `canvas` in the format of the extension. `ExportOptions` lists the formats that each option applies to."""
    path = Path(path)
    try:
        content = get_export_format(path).serialize_canvas(canvas, ExportOptions(font, sauce, shades, exact_colors))
    except UnicodeEncodeError as error:
        character = describe_character(error.object[error.start])
        raise InputError(path, f"CP437 has no {character}; choose other glyphs, or save as .ansi") from error
    except ValueError as error:
        raise InputError(path, str(error)) from error
    write_bytes(path, content)


def get_export_format(path: Path) -> ExportFormat:
    if path.suffix.lower() not in EXPORT_FORMATS:
        raise InputError(path, f"the extension must be one of {' '.join(EXPORT_FORMATS)}")
    return EXPORT_FORMATS[path.suffix.lower()]


def get_output_kind(path: Path) -> OutputKind:
    return get_export_format(path).output_kind


def adapt_settings(
    settings: ArtSettings, path: Path, explicit_keys: Collection[str] = (), sauce: bool = True
) -> ArtSettings:
    """Match `settings` to the viewer of the format of `path`. Only defaults outside `explicit_keys` are replaced."""
    if not get_export_format(path).has_color:  # art that loses its colors is unrecognizable
        return settings.apply_overrides({"color": "none"})
    defaults: dict[str, object] = {}
    if path.suffix.lower() == ".ans":
        defaults = {"palette": "vga", "ice": sauce}  # only SAUCE declares bright backgrounds
        if not settings.model:  # a tiles model is specific to its font
            defaults["font"] = "vga"
    elif path.suffix.lower() in (".png", ".html") and settings.font != "vga":
        defaults = {"shades": "flat"}
    return settings.apply_defaults(defaults, explicit_keys)


def to_plain_text(canvas: Canvas) -> str:
    return "".join(line.rstrip(" ") + "\n" for line in canvas.to_lines())


def to_bbs(canvas: Canvas, sauce: bool = True) -> bytes:
    """Encode as CP437, with bold for a bright foreground and blink for a bright background."""
    canvas = canvas.resolve_default_colors()
    columns, rows = canvas.size
    if columns > BBS_WIDTH and not sauce:
        raise ValueError(f"without SAUCE, viewers wrap at {BBS_WIDTH} columns, and the art has {columns}")
    fragments, current_colors = [RESET], BBS_DEFAULT_COLORS
    for runs in canvas.to_color_runs():
        for text, foreground, background in runs:
            fragments += _encode_bbs_color_change(current_colors, (foreground, background)), text
            current_colors = foreground, background
        if columns < BBS_WIDTH:  # a full row wraps automatically
            fragments.append(RESET + "\r\n")
            current_colors = BBS_DEFAULT_COLORS
    content = ("".join(fragments) + RESET).encode("cp437")
    ice = bool((canvas.background >= BRIGHT).any())
    return append_sauce(content, Sauce(max(columns, BBS_WIDTH), rows, ice)) if sauce else content


def to_powershell(canvas: Canvas) -> str:
    """Return a script without escape sequences, which works where VT processing is disabled."""
    lines = [
        "function Paint($Ink, $Paper, $Text) {",
        "    $colors = @{}",
        f"    if ($Ink -lt {DEFAULT_COLOR}) {{ $colors.ForegroundColor = [ConsoleColor]$Ink }}",
        f"    if ($Paper -lt {DEFAULT_COLOR}) {{ $colors.BackgroundColor = [ConsoleColor]$Paper }}",
        "    Write-Host -NoNewline @colors -Object $Text",
        "}",
    ]
    for runs in canvas.to_color_runs():
        calls = (
            f"Paint {CONSOLE_COLORS[foreground]} {CONSOLE_COLORS[background]} {_quote_powershell_string(text)}"
            for text, foreground, background in runs
        )
        lines.append("; ".join([*calls, "Write-Host"]))
    return "\r\n".join(lines) + "\r\n"


def to_png(canvas: Canvas, font: str, shades: Shades) -> bytes:
    metadata, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    metadata.add_text("Software", PNG_SOFTWARE)
    rasterize_canvas(canvas, font, shades).save(buffer, "PNG", pnginfo=metadata)
    return buffer.getvalue()


def _encode_bbs_color_change(old_colors: tuple[int, int], new_colors: tuple[int, int]) -> str:
    codes = []
    if any(old >= BRIGHT > new for old, new in zip(old_colors, new_colors, strict=True)):
        codes, old_colors = [0], BBS_DEFAULT_COLORS  # only a reset clears bold or blink
    layers = zip(old_colors, new_colors, (SGR_BOLD, SGR_BLINK), (SGR_FOREGROUND, SGR_BACKGROUND), strict=True)
    for old, new, bright_code, base_code in layers:
        if new >= BRIGHT > old:
            codes.append(bright_code)
        if new % BRIGHT != old % BRIGHT:
            codes.append(base_code + new % BRIGHT)
    return f"\x1b[{';'.join(map(str, codes))}m" if codes else ""


def _quote_powershell_string(text: str) -> str:
    """PowerShell treats typographic single quotes as straight ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"


def _is_art_png(path: Path) -> bool:
    prefix = read_prefix(path)
    return prefix.startswith(b"\x89PNG") and f"tEXtSoftware\0{PNG_SOFTWARE}".encode() in prefix


EXPORT_FORMATS = frozendict(
    {
        ".ans": ExportFormat(
            lambda canvas, options: to_bbs(canvas, options.sauce),
            OutputKind("ANSI art or a text file", lambda path: is_text_file(path) or has_text_sauce(path)),
        ),
        ".ansi": ExportFormat(
            lambda canvas, options: to_ansi(canvas, "truecolor" if options.exact_colors else "16").encode()
        ),
        ".txt": ExportFormat(lambda canvas, _: to_plain_text(canvas).encode(), has_color=False),
        ".html": ExportFormat(lambda canvas, options: to_html(canvas, options.font, options.shades).encode()),
        ".png": ExportFormat(
            lambda canvas, options: to_png(canvas, options.font, options.shades),
            OutputKind("art saved by glyphtron", _is_art_png),
        ),
        # Windows PowerShell reads a script as UTF-8 only if it has a byte order mark.
        ".ps1": ExportFormat(lambda canvas, _: to_powershell(canvas).encode("utf-8-sig")),
    }
)
