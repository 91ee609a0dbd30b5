"""Error messages for invalid settings, derived from their types.

msgspec reports the location of an invalid value only in its message text, so the fields are validated one by one.
"""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import inspect

OVERFLOW_BOUND = 10**9  # upper bounds of at least this value only prevent overflow, and are reported only if exceeded


def locate_invalid_value(value: object, annotation: Any) -> tuple[str, str]:
    """Return the dotted key of the invalid part of `value`, and the reason."""
    type_info = inspect.type_info(annotation)
    if isinstance(value, Mapping) and (struct := _select_struct(type_info, value)):
        return _locate_in_struct(value, struct)
    if isinstance(type_info, inspect.VarTupleType) and isinstance(value, list | tuple):
        item_type = type_info.item_type
        for item in value:
            if isinstance(item_type, inspect.StructType) and _find_error(item, item_type.cls):
                return locate_invalid_value(item, item_type.cls)
    return (
        "",
        f"invalid value {reprlib.repr(value)}: expected {describe_type(type_info, _exceeds_overflow_bound(value))}",
    )


def describe_type(type_info: inspect.Type, all_bounds: bool = False) -> str:
    """Return the type description for an "expected ..." message. `all_bounds` includes bounds above OVERFLOW_BOUND."""
    match type_info:
        case inspect.LiteralType(values=values):
            return join_alternatives([str(value) for value in values])
        case inspect.IntType():
            return "an integer" + _describe_bounds(type_info, all_bounds)
        case inspect.FloatType():
            return "a number" + _describe_bounds(type_info, all_bounds)
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType(min_length=min_length):
            return "a non-empty string" if min_length else "a string"
        case inspect.TupleType(item_types=item_types):
            descriptions = [describe_type(item_type, all_bounds) for item_type in item_types]
            if len(set(descriptions)) == 1:
                return f"{len(descriptions)} values, each {descriptions[0]}"
            return f"{len(descriptions)} values: {', '.join(descriptions)}"
        case inspect.CollectionType(item_type=item_type, min_length=min_length):
            return f"a {'non-empty ' if min_length else ''}list, each item {describe_type(item_type, all_bounds)}"
        case inspect.DictType(value_type=value_type) if not isinstance(value_type, inspect.AnyType):
            return f"a table, each value {describe_type(value_type, all_bounds)}"
        case inspect.StructType(tag_field=str(tag_field), tag=tag):
            return f"a table with {tag_field} {tag}"
        case inspect.UnionType(types=types):
            members = (member for member in types if not isinstance(member, inspect.NoneType))
            return join_alternatives(list(dict.fromkeys(describe_type(member, all_bounds) for member in members)))
    return "a table"


def join_alternatives(names: Sequence[str]) -> str:
    """Format as `a, b or c`."""
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _select_struct(type_info: inspect.Type, fields: Mapping[str, object]) -> inspect.StructType | None:
    """Return the struct that `fields` is converted to: the only one, or the union member with its tag."""
    members = type_info.types if isinstance(type_info, inspect.UnionType) else (type_info,)
    structs = [member for member in members if isinstance(member, inspect.StructType)]
    for struct in structs:
        default_tag = struct.tag if len(structs) == 1 else None  # a tag is optional unless it selects a union member
        if struct.tag_field is None or fields.get(struct.tag_field, default_tag) == struct.tag:
            return struct
    return None


def _locate_in_struct(fields: Mapping[str, object], struct: inspect.StructType) -> tuple[str, str]:
    declared = {field.encode_name: field for field in msgspec.structs.fields(struct.cls)}
    for name, value in fields.items():
        if name not in declared and name != struct.tag_field:
            return str(name), "unknown setting"
        if name in declared and _find_error(value, declared[name].type):
            key, cause = locate_invalid_value(value, declared[name].type)
            return f"{name}.{key}" if key else name, cause
    for name, field in declared.items():
        if field.required and name not in fields:
            return name, "a value is required"
    return "", str(_find_error(fields, struct.cls))  # raised by __post_init__


def _find_error(value: object, annotation: Any) -> msgspec.ValidationError | None:
    try:
        msgspec.convert(value, annotation, strict=False)
    except msgspec.ValidationError as error:
        return error
    return None


def _exceeds_overflow_bound(value: object) -> bool:
    """Whether `value` is or contains NaN or a number above OVERFLOW_BOUND, possibly as a string."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_exceeds_overflow_bound, value))
    try:
        return not float(str(value)) <= OVERFLOW_BOUND
    except ValueError:
        return False


def _describe_bounds(number: inspect.IntType | inspect.FloatType, all_bounds: bool) -> str:
    bounds = {">=": number.ge, ">": number.gt, "<=": number.le, "<": number.lt}
    conditions = [
        f" {operator} {bound:,.15g}"
        for operator, bound in bounds.items()
        if bound is not None and (all_bounds or bound < OVERFLOW_BOUND)
    ]
    return " and".join(conditions)
