"""How a subject's process ends, or its time."""

import signal


class OutOfTime(Exception):
    """The subject kept answering, but the time for the whole run is spent."""


def describe_exit(code: int | None) -> str:
    if code is None:
        return "it closed its output"
    if code < 0:
        return f"killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exit status {code}"
