"""The subject as a job sees it inside the worker: every call is watched, every answer checked."""

import ctypes
import reprlib
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from regretcheck.core.arithmetic import Array
from regretcheck.core.game import Problem
from regretcheck.core.stepwise import Factory
from regretcheck.property_tests.conformance.errors import Breakdown
from regretcheck.property_tests.conformance.subjects import Subject

Result = TypeVar("Result")


class Pulse(ctypes.Structure):
    """Memory shared with the parent, which learns from it that the subject lives, and where."""

    _fields_ = (("beats", ctypes.c_int64), ("round", ctypes.c_int64))


class Session:
    def __init__(self, subject: Subject, pulse: Pulse) -> None:
        self.subject, self.pulse = subject, pulse

    @cached_property
    def factory(self) -> Factory:
        return self.subject.load()

    def start(self, problem: Problem) -> Any:
        factory = self.factory
        return self.call(lambda: factory(problem))

    def call(self, action: Callable[[], Result]) -> Result:
        """Run some of the subject's code. Whatever that raises is the subject's own error."""
        self.pulse.beats += 1
        try:
            return action()
        except Breakdown as breakdown:
            breakdown.round = self.pulse.round
            raise
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)[2:]
            raise Breakdown(
                f"raised {type(error).__name__}: {str(error)[:300]}",
                self.pulse.round,
                traceback="".join(traceback.format_list(frames[-6:])).rstrip(),
            ) from None

    def play_of(self, learner: Any, dimension: int) -> Array:
        play = self.numbers(self.call(lambda: learner.predict()), "played")
        if play.shape != (dimension,):
            message = f"played the shape {play.shape} in place of ({dimension},)"
            raise Breakdown(message, self.pulse.round)
        return play

    def experts_of(self, learner: Any, dimension: int) -> Array | None:
        # Many learners keep a list called `experts`, which is no offer to show them.
        shown = self.call(lambda: callable(getattr(learner, "experts", None)))
        answer = self.call(lambda: learner.experts()) if shown else None
        if answer is None:
            return None
        points = self.numbers(answer, "gave the experts")
        if points.ndim == 1 and dimension in (1, len(points)):  # MATLAB drops an axis of length 1
            return points.reshape(-1, dimension)
        if points.shape[1:] != (dimension,):
            message = f"gave experts of the shape {points.shape} in place of (experts, {dimension})"
            raise Breakdown(message, self.pulse.round)
        return points

    def numbers(self, answer: Any, verb: str) -> Array:
        try:
            given = np.asarray(answer)
            if answer is not None and given.dtype.kind in "fiuO":
                return np.array(given, float, ndmin=1)
            cause = ""
        except Exception as error:
            cause = f" ({error})"
        message = f"{verb} {reprlib.repr(answer)}, which is not an array of numbers{cause}"
        raise Breakdown(message, self.pulse.round)
