import pytest

from glyphtron.core.text.escaping import escape_controls, escape_lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[2J", r"\x1b[2J"),
        ("a\tb\r\n", r"a\tb\r\n"),
        ("\x00\x7f\x9b", r"\x00\x7f\x9b"),
        ("\udcff.png", r"\udcff.png"),
        ("\uffff", r"\uffff"),
    ],
)
def test_control_codes_are_escaped(text, expected):
    assert escape_controls(text) == expected


def test_spaces_and_joiners_are_preserved():
    text = "10\u00a0kg 1\u202f000 a\u200cb\u200dc soft\u00adhyphen \u3000"
    assert escape_controls(text) == text


def test_escape_lines_preserves_only_newlines():
    assert escape_lines("a\x07\nb\r") == "a\\x07\nb\\r"
