"""A program that speaks JSON lines, seen as a learner."""

import json
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from regretcheck.core.games.game import Problem
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance.errors import describe_exit

LONGEST_ANSWER = 16 << 20


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return {
        "dimension": problem.dimension,
        "horizon": problem.horizon,
        "G": problem.G,
        "D": problem.D,
        "lambda": problem.lam,
        "delta": problem.delta,
        "domain": problem.domain.to_json(float),
    }


class Dialogue:
    """One process for all games, so it is both the factory and the learner.

    Every call may block: the worker that holds it keeps the time.
    """

    def __init__(self, words: Sequence[str]) -> None:
        (their_input, self._input), (self._output, their_output) = os.pipe(), os.pipe()
        try:
            self._process = subprocess.Popen(words, stdin=their_input, stdout=their_output)
        except OSError as error:
            raise InputError(f"cannot start {words[0]}: {error.strerror}") from None
        os.close(their_input)
        os.close(their_output)
        self._answer: dict[str, Any] = {}

    def __call__(self, problem: Problem) -> Self:
        self._ask({"problem": problem_to_json(problem)})
        return self

    @property
    def boxes_only(self) -> bool:
        return self._answer.get("boxes_only") is True

    def predict(self) -> Any:
        return self._answer["play"]

    def experts(self) -> Any:
        return self._answer.get("experts")

    def update(self, gradient: Array) -> None:
        self._ask({"gradient": gradient.tolist()})

    def close(self) -> None:
        os.close(self._input)
        self._process.wait()

    def _ask(self, request: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):  # what it printed before it ended says more
            os.write(self._input, json.dumps(request).encode() + b"\n")
        line, _, surplus = self._read_line().partition(b"\n")
        try:
            self._answer = json.loads(line)
        except (ValueError, RecursionError):
            raise Misbehaved(
                0,
                f"printed {_quote(line)}, which is not one line of JSON "
                "(messages belong on standard error)",
                fatal=True,
            ) from None
        if not isinstance(self._answer, dict) or "play" not in self._answer:
            raise Misbehaved(
                0, f'answered {_quote(line)} in place of {{"play": [...]}}', fatal=True
            )
        if surplus:
            raise Misbehaved(
                0, f"printed {_quote(surplus)} after its one line of answer", fatal=True
            )

    def _read_line(self) -> bytes:
        """The next line that is not blank, and whatever came with it."""
        text = bytearray()
        while True:
            chunk = os.read(self._output, 1 << 16)
            text += chunk if text else chunk.lstrip()
            if text and (b"\n" in chunk or not chunk):
                return bytes(text.rstrip())
            if len(text) > LONGEST_ANSWER:
                limit = LONGEST_ANSWER >> 20
                raise Misbehaved(
                    0, f"flooded its output with a line of over {limit} MB", fatal=True
                )
            if not chunk:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                cause = describe_exit(self._process.returncode)
                raise Misbehaved(0, f"ended without an answer: {cause}", fatal=True)


def _quote(line: bytes) -> str:
    return repr(line[:120].decode(errors="replace")) + "..." * (len(line) > 120)
