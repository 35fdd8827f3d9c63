"""A process of its own for the subject, so that a hang, a crash or a flood ends in a report."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from multiprocessing.connection import Connection, wait
from typing import Any, Concatenate, ParamSpec, Self

import psutil

from regretcheck.core.games.game import Problem
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.learners.referee import Referee, Result
from regretcheck.core.learners.stepwise import Factory
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance.subjects import Subject, describe_exit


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


FLOOD_BYTES = 64 << 20  # printed in one game
_KEPT_BYTES = 2000
_POLL_SECONDS = 0.1
_PR_SET_CHILD_SUBREAPER = 36

Arguments = ParamSpec("Arguments")


class OutOfTime(Exception):
    """The subject kept answering, but the time for the whole run is spent."""


class Worker:
    """Runs jobs on a subject in a forked process, and ends all that it started on leaving.

    Forking lets a subject be any callable, even one defined in a notebook or in a test.
    """

    def __init__(self, subject: Subject, timeout: float, deadline: float) -> None:
        self._timeout, self._deadline = timeout, deadline
        self.subject = subject
        self._tail = b""
        self.printed_bytes = 0

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("fork")
        self._pulse = context.RawValue(Pulse)
        self._jobs, jobs = context.Pipe()
        self._output, output = os.pipe()
        self._process = context.Process(
            target=_serve, args=(self.subject, jobs, output, self._pulse)
        )
        self._process.start()
        jobs.close()
        os.close(output)
        os.set_blocking(self._output, False)
        return self

    def __exit__(self, *exception: object) -> None:
        leader, family = self._process.pid, []
        assert leader is not None
        with suppress(psutil.Error):
            family = psutil.Process(leader).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
        for member in family:  # some may have left the process group
            with suppress(psutil.Error):
                member.kill()
        self._process.kill()
        self._process.join()
        self._jobs.close()
        os.close(self._output)

    @property
    def output(self) -> str:
        """The end of what the subject printed."""
        return self._tail.decode(errors="replace").strip()

    def run(
        self,
        job: Callable[Concatenate[Session, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call `job(session, *args)` in the worker. Raises `Misbehaved` if the subject does."""
        return self.begin(job, *args, **kwargs)()

    def begin(
        self,
        job: Callable[Concatenate[Session, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Callable[[], Result]:
        """Start a job, and return the call that waits for it. One job runs at a time."""
        with suppress(BrokenPipeError):  # the wait reports a worker that has died
            self._jobs.send((job, args, kwargs))
        return self._result

    def _result(self) -> Any:
        answer = self._wait_for_answer()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _wait_for_answer(self) -> Any:
        beats, last_beat = self._pulse.beats, time.monotonic()
        flood_at = self.printed_bytes + FLOOD_BYTES
        while True:
            ready = wait([self._jobs, self._output], _POLL_SECONDS)
            self._read_output()
            if self._jobs in ready:
                with suppress(EOFError, ConnectionResetError):
                    return self._jobs.recv()
            if self._jobs in ready or not self._process.is_alive():
                raise self._fatal(f"crashed: {self._cause_of_death()}")
            now = time.monotonic()
            if self._pulse.beats != beats:
                beats, last_beat = self._pulse.beats, now
            if self.printed_bytes > flood_at:
                raise self._fatal(f"flooded its output with over {FLOOD_BYTES >> 20} MB")
            if now > last_beat + self._timeout:
                raise self._fatal(f"gave no answer in {self._timeout:g} s{self.subject.hang_hint}")
            if now > self._deadline:
                raise OutOfTime

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            text = os.read(self._output, 1 << 16)
            self.printed_bytes += len(text)
            self._tail = (self._tail + text)[-_KEPT_BYTES:]

    def _cause_of_death(self) -> str:
        self._process.join(1)
        self._read_output()
        return describe_exit(self._process.exitcode)

    def _fatal(self, message: str) -> Misbehaved:
        return Misbehaved(self._pulse.round, message, fatal=True)


def _serve(subject: Subject, jobs: Connection, output: int, pulse: Pulse) -> None:
    _detach(output)
    session = Session(subject, pulse)
    while True:
        job, args, kwargs = jobs.recv()
        try:
            answer = job(session, *args, **kwargs)
        except (Misbehaved, InputError) as error:
            answer = error
        except Exception:
            answer = RuntimeError(traceback.format_exc())
        jobs.send(answer)


def _detach(output: int) -> None:
    """Leave the caller's terminal, and lead a process group that ends when the caller does."""
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = os.fdopen(output, "w", buffering=1, errors="replace")
    if sys.platform == "linux":  # orphans stay among our descendants, where they can be found
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.killpg(0, signal.SIGKILL)
