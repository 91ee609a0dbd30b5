import pickle
from typing import Annotated, Literal

import msgspec
import numpy as np
import pytest

from glyphtron.core.errors import SettingError
from glyphtron.core.settings import Count, Fraction, Positive, Settings


class Interval(Settings, frozen=True):
    low: Count
    high: Count = 9

    def __post_init__(self):
        if self.low > self.high:
            raise ValueError("low exceeds high")


class Circle(Settings, frozen=True, tag_field="type", tag="circle"):
    radius: Positive = 1


class Square(Settings, frozen=True, tag_field="type", tag="square"):
    pass


class Example(Settings, frozen=True):
    mode: Literal["a", "b", "c"] = "a"
    enabled: bool = False
    ratio: Fraction | None = None
    rate: Positive = 1
    size: tuple[Count, Count] = (1, 1)
    pair: tuple[str, Fraction] = ("", 0)
    widths: tuple[Count, ...] = ()
    weights: dict[str, Positive] = msgspec.field(default_factory=dict)
    interval: Interval | None = None
    intervals: Annotated[tuple[Interval, ...], msgspec.Meta(min_length=1)] = (Interval(0),)
    shape: Circle | Square = Square()


@pytest.mark.parametrize(
    ("fields", "expected_key", "expected_cause"),
    [
        ({"mode": "d"}, "mode", "invalid value 'd': expected a, b or c"),
        ({"enabled": "maybe"}, "enabled", "expected true or false"),
        ({"ratio": 2}, "ratio", "expected a number >= 0 and <= 1"),
        ({"rate": 0}, "rate", "expected a number > 0"),
        ({"rate": "1e13"}, "rate", "expected a number > 0 and <= 1,000,000,000,000"),
        ({"rate": float("nan")}, "rate", "expected a number > 0 and <= 1,000,000,000,000"),
        ({"size": [1]}, "size", "expected 2 values, each an integer >= 0"),
        ({"pair": ["a", 2]}, "pair", "expected 2 values: a string, a number >= 0 and <= 1"),
        ({"widths": [10**10]}, "widths", "expected a list, each item an integer >= 0 and <= 1,000,000,000"),
        ({"weights": {"a": -1}}, "weights", "expected a table, each value a number > 0"),
        ({"color": 1}, "color", "unknown setting"),
        ({"interval": 3}, "interval", "expected a table"),
        ({"interval": {}}, "interval.low", "a value is required"),
        ({"interval": {"low": 10}}, "interval", "low exceeds high"),
        ({"intervals": []}, "intervals", "expected a non-empty list, each item a table"),
        ({"intervals": [{"low": 1}, {"low": -1}]}, "intervals.low", "expected an integer >= 0"),
        ({"shape": {"type": "circle", "radius": 0}}, "shape.radius", "expected a number > 0"),
        ({"shape": {"type": "oval"}}, "shape", "expected a table with type circle or a table with type square"),
        ({"shape": {}}, "shape", "expected a table with type circle or a table with type square"),
        ([], "", "invalid value []: expected a table"),
    ],
)
def test_setting_error_has_the_key_and_the_expected_type(fields, expected_key, expected_cause):
    with pytest.raises(SettingError) as caught:
        Example.parse(fields, "a.toml")
    assert (caught.value.subject, caught.value.key) == ("a.toml", expected_key)
    assert caught.value.cause.endswith(expected_cause)


def test_overrides_accept_strings_and_numpy_values():
    overrides = {"rate": "0.5", "ratio": np.float32(0.25), "widths": np.array([3, 4])}
    assert Example().apply_overrides(overrides) == Example(rate=0.5, ratio=0.25, widths=(3, 4))


def test_override_below_a_scalar_is_an_unknown_setting():
    with pytest.raises(SettingError, match=r"rate\.low: unknown setting"):
        Example().apply_overrides({"rate.low": 1})


def test_setting_error_can_be_pickled():
    error = pickle.loads(pickle.dumps(SettingError("a.toml", "rate", "too high")))
    assert (error.key, str(error)) == ("rate", "a.toml: rate: too high")
