"""Analysis of the settings' type annotations. msgspec.inspect is slow to import and reorders Literal values."""

from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeAliasType, Union, get_args, get_origin

from msgspec.structs import fields


class ValueType(NamedTuple):
    scalar: type  # the type of the value, or of each list item
    literals: tuple[str, ...] = ()  # the allowed values, if the annotation enumerates them
    is_list: bool = False
    is_optional: bool = False


def get_field_annotation(struct_type: type, key: str) -> Any:
    """Return the annotation of the field at the dotted `key`."""
    annotation: Any = struct_type
    for name in key.split("."):
        annotation = _get_annotations(annotation)[name]
    return annotation


def analyze_annotation(annotation: Any) -> ValueType:
    if isinstance(annotation, TypeAliasType):
        return analyze_annotation(annotation.__value__)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return analyze_annotation(arguments[0])
    if origin is Union:
        return analyze_annotation(arguments[0])._replace(is_optional=NoneType in arguments)
    if origin is tuple:
        return analyze_annotation(arguments[0])._replace(is_list=True)
    if origin is Literal:
        return ValueType(str, arguments)
    return ValueType(annotation)


@cache
def _get_annotations(struct_type: Any) -> dict[str, Any]:
    return {field.name: field.type for field in fields(struct_type)}
