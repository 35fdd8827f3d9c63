"""Progress callbacks for long computations."""

from collections.abc import Callable
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # the work done, and the whole of it

# Called while a game file is read. The terminal sets it, so that no caller has to pass it down.
while_reading: ContextVar[Progress] = ContextVar("while_reading", default=lambda done, total: None)
