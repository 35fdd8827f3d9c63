"""The ways in which a subject keeps a game from being played."""

import signal
from dataclasses import dataclass


@dataclass
class Breakdown(Exception):
    """The subject hung, crashed, raised, flooded its output or answered in the wrong form."""

    message: str  # completes "The subject ..."
    round: int = 0  # 0 before a game has begun
    fatal: bool = False  # the worker is lost, or trying again would cost a whole timeout
    traceback: str = ""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Breakdown, (self.message, self.round, self.fatal, self.traceback)


class OutOfTime(Exception):
    """The subject kept answering, but the time for the whole run is spent."""


def describe_exit(code: int | None) -> str:
    if code is None:
        return "it closed its output"
    if code < 0:
        return f"killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exit status {code}"
