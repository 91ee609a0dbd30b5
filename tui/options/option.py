"""The definition of an option, from which its flag and its row in the app are derived."""

import re
import reprlib
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import msgspec
lazy from msgspec.inspect import type_info

from glyphtron.core.errors import InputError
from glyphtron.core.settings import Settings
from glyphtron.tui.options.value_types import ValueType, analyze_annotation, get_field_annotation
lazy from glyphtron.core.validation import describe_type, join_alternatives

DECIMAL_PATTERN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")
EMPTY_LIST_SPELLINGS = ("", "none", "auto")


class OptionError(InputError):
    """`value` is invalid for the option whose flag is `subject`."""

    def __init__(self, flag: str, value: str, cause: str) -> None:
        super().__init__(flag, cause)
        self.value = value
        self.args = flag, value, cause  # pickle passes `args` to the constructor

    def __str__(self) -> str:
        return f"invalid {self.subject} value {reprlib.repr(self.value)}: {self.cause}"


@dataclass(frozen=True)
class Option:
    flag: str
    key: str  # the dotted settings key, such as learning.rate
    help: str
    metavar: str = ""
    suggestions: tuple[str, ...] = ()  # values that the app cycles through; others can be typed
    _: KW_ONLY
    step: float = 0  # the amount by which an arrow key changes the value in the app
    short_label: str = ""  # the label in the app, if the flag is too long
    value_type: Any = str  # a type annotation; for Path, the app opens the file dialog
    accepts_path: bool = False  # whether a string value may be a path, whose wildcards are then expanded

    @property
    def label(self) -> str:
        return self.short_label or self.flag.removeprefix("--").removeprefix("no-").replace("-", " ")

    @property
    def is_switch(self) -> bool:
        return self._type.scalar is bool

    @property
    def is_negated(self) -> bool:
        return self.flag.startswith("--no-")

    @property
    def is_path(self) -> bool:
        return self._type.scalar is Path

    @property
    def choices(self) -> tuple[str, ...]:
        """The suggestions, or else the values that the type allows."""
        if self.suggestions:
            return self.suggestions
        if self._type.is_list and self._type.literals:
            return ("none", *self._type.literals)
        return self._type.literals

    @property
    def _type(self) -> ValueType:
        return analyze_annotation(self.value_type)

    def parse_value(self, text: str) -> object:
        """Split a list and resolve `none` and `auto`. Numbers remain strings until `convert_value`."""
        if not self._type.is_list:
            return None if self._type.is_optional and text == "auto" else text
        if text.lower() in EMPTY_LIST_SPELLINGS:
            return None if self._type.is_optional else []
        return [item.strip() for item in text.split(",")]

    def convert_value(self, value: object) -> object:
        """Return `value` as `value_type`, or raise OptionError."""
        normalized = _parse_decimals(value) if self._type.scalar in (int, float) else value
        try:
            return msgspec.convert(normalized, self.value_type, strict=False)
        except msgspec.ValidationError as error:
            raise OptionError(self.flag, self.format_value(value), f"expected {self._describe_type()}") from error

    def format_value(self, value: object) -> str:
        """The inverse of `parse_value`."""
        if value is None:
            return "auto"
        if isinstance(value, tuple | list):
            return ",".join(map(self.format_value, value)) or "none"
        if isinstance(value, float) and float(f"{value:g}") == value:
            return f"{value:g}"
        return str(value)

    def _describe_type(self) -> str:
        if self._type.literals:  # in declaration order, whereas msgspec.inspect sorts them
            return join_alternatives(self._type.literals)
        return describe_type(type_info(self.value_type))


def create_option(
    settings_type: type[Settings], flag: str, key: str, help: str, *arguments: Any, **keywords: Any
) -> Option:
    """Return an Option with the type, bounds and choices of the field at `key` in `settings_type`.

    `{choices}` in `help` is replaced with the allowed values.
    """
    annotation = get_field_annotation(settings_type, key)
    if literals := analyze_annotation(annotation).literals:
        help = help.format(choices=", ".join(literals))
    return Option(flag, key, help, *arguments, value_type=annotation, **keywords)


def _parse_decimals(value: object) -> object:
    """Convert the number formats that msgspec rejects, such as `.5`, `+3` and `0,5`."""
    if isinstance(value, list):
        return [_parse_decimals(item) for item in value]
    if isinstance(value, str) and DECIMAL_PATTERN.fullmatch(value):
        number = float(value.replace(",", "."))
        return int(number) if number.is_integer() else number
    return value
