"""How long work tells its caller how far it has come."""

from collections.abc import Callable
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # the work done, and the whole of it

# Any command may meet a large game file, deep inside its work. The terminal listens here.
while_reading: ContextVar[Progress] = ContextVar("while_reading", default=lambda done, total: None)
