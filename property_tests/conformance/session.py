"""The subject as a job sees it inside the worker, where the parent watches every call."""

import ctypes
from collections.abc import Callable
from functools import cached_property
from typing import Any

from regretcheck.core.games.game import Problem
from regretcheck.core.learners.referee import Referee, Result
from regretcheck.core.learners.stepwise import Factory
from regretcheck.property_tests.conformance.subjects import Subject


class Pulse(ctypes.Structure):
    """Memory shared with the parent, which learns from it that the subject lives, and where."""

    _fields_ = (("beats", ctypes.c_int64), ("round", ctypes.c_int64))


class Session(Referee):
    blamed = (BaseException,)  # No Ctrl-C reaches the worker.

    def __init__(self, subject: Subject, pulse: Pulse) -> None:
        self.subject, self._pulse = subject, pulse

    @cached_property
    def factory(self) -> Factory:
        return self.subject.load()

    def start(self, problem: Problem) -> Any:
        factory = self.factory
        return self.call(lambda: factory(problem))

    def call(self, action: Callable[[], Result]) -> Result:
        self._pulse.beats += 1
        self._pulse.round = self.round
        return super().call(action)
