"""The errors that end a job without an answer."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is at fault. The message names the cause."""


class BadDefinition(InputError):
    def __init__(self, place: str, complaint: str) -> None:
        super().__init__(place, complaint)

    def __str__(self) -> str:
        return ": ".join(self.args)


class Undecided(Exception):
    """The precision budget ran out before the question was settled."""


class Unsound(Exception):
    """A run contradicts what was derived or proved. That is a fault in regretcheck."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the place before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
