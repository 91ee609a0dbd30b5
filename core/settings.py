"""The base class of all settings: frozen structs that validate external data."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec

from glyphtron.core.errors import SettingError
lazy from glyphtron.core.validation import locate_invalid_value

type Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
type Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
type NonNegative = Annotated[float, msgspec.Meta(ge=0, le=1e12)]
type Positive = Annotated[float, msgspec.Meta(gt=0, le=1e12)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    @classmethod
    def parse(cls, fields: object, source: object) -> Self:
        """Validate builtin types, converting numeric strings. `source` is the subject of the SettingError."""
        try:
            return msgspec.convert(fields, cls, strict=False)
        except msgspec.ValidationError as error:
            raise SettingError(source, *locate_invalid_value(fields, cls)) from error

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def get_value(self, key: str) -> Any:
        """Return the value at a dotted key, such as `learning.rate`."""
        value: Any = self
        for name in key.split("."):
            value = getattr(value, name)
        return value

    def apply_overrides(self, overrides: Mapping[str, object]) -> Self:
        """Return a validated copy with the values at the dotted keys of `overrides` replaced."""
        fields = self.to_dict()
        for key, value in overrides.items():
            *table_names, name = key.split(".")
            table = fields
            for table_name in table_names:
                table = table.setdefault(table_name, {})
                if not isinstance(table, dict):
                    raise SettingError("settings", key, "unknown setting")
            table[name] = value.tolist() if hasattr(value, "tolist") else value  # a NumPy scalar or array
        return self.parse(fields, "settings")
