"""The learner that a subject is held against, and its perturbed twins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regretcheck.core.games.frame import Frame
from regretcheck.core.games.game import Problem
from regretcheck.core.learners.loading import BuiltIn
from regretcheck.core.learners.machine import Machine
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.property_tests.conformance.transcripts import Losses

Noise = Callable[[tuple[int, ...]], Array]

# A twin's points move by at least the noise times this share of D, as 0 = c − c does in a program.
POINT_FLOOR = 0.25


class Player(Protocol):
    def advance(self, start: int, stop: int) -> Array:
        """Play these rounds. Returns [rounds, 1 + K, d]: each play, then the experts behind it."""

    def perturb(self, noise: Noise) -> None:
        """Change the whole state by the relative amounts `noise(shape)`."""


Reference = Callable[[Problem, Losses], Player]


@dataclass(frozen=True)
class Compiled:
    """A built-in learner as a `Reference`."""

    learner: BuiltIn

    def __call__(self, problem: Problem, losses: Losses) -> Player:
        return _CompiledPlayer(Machine(self.learner, Frame.exact(problem), FLOAT64), losses)


class _CompiledPlayer:
    def __init__(self, machine: Machine, losses: Losses) -> None:
        self._machine = machine
        curvature, G, D = losses.curvature[:, None], machine.G, machine.D
        linear = losses.linear + curvature * machine.origin
        self._table = np.hstack([linear / G, curvature * D / G])

    def advance(self, start: int, stop: int) -> Array:
        machine = self._machine
        history = machine.history(stop - start + 1)
        history[0] = machine.memory[: machine.layout.recorded]
        machine.advance(self._table, np.arange(start, stop), 0 * machine.origin, history[1:])
        past = machine.layout.view(history[:-1])
        return machine.position(np.concatenate([past.play[:, None], past.points], axis=1))

    def perturb(self, noise: Noise) -> None:
        self._machine.perturb(noise, POINT_FLOOR)
