"""Errors that are reported to the user. Callers use their fields, never their message text."""

from collections.abc import Iterator
from contextlib import contextmanager

from glyphtron.core.platform import is_unmatched_wildcard


class InputError(Exception):
    """An invalid or unusable file or setting. `subject` identifies it, and `cause` is the reason."""

    def __init__(self, subject: object, cause: str) -> None:
        super().__init__(subject, cause)
        self.subject, self.cause = str(subject), cause

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}"


class SettingError(InputError):
    """The value at the dotted `key` is invalid. `key` is empty if the top-level fields contradict each other."""

    def __init__(self, subject: object, key: str, cause: str) -> None:
        super().__init__(subject, cause)
        self.key = key
        self.args = subject, key, cause  # pickle passes `args` to the constructor

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.subject, self.key, self.cause)))


@contextmanager
def wrap_errors(subject: object, cause: str = "", *error_types: type[BaseException]) -> Iterator[None]:
    """Re-raise OSError, and `error_types` with the given `cause`, as an InputError about `subject`."""
    caught_types: tuple[type[BaseException], ...] = (OSError, *error_types)
    try:
        yield
    except caught_types as error:
        if isinstance(error, OSError) and is_unmatched_wildcard(error):
            raise InputError(subject, "no file matches the wildcard") from error
        if isinstance(error, OSError) and error.strerror:
            raise InputError(subject, error.strerror[0].lower() + error.strerror[1:]) from error
        raise InputError(subject, f"{cause} ({error})" if cause else str(error)) from error
