"""The learner that a subject is held against, and its perturbed twins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regretcheck.core.games.frame import Frame
from regretcheck.core.games.game import Problem
from regretcheck.core.learners.machine import Machine, check_fit
from regretcheck.core.learners.showing import recorded
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.property_tests.conformance.games import Losses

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
    """An algorithm as a `Reference`."""

    learner: Algorithm

    def __call__(self, problem: Problem, losses: Losses) -> Player:
        check_fit(self.learner, frame := Frame.exact(problem))
        return _CompiledPlayer(Machine(self.learner, frame, FLOAT64), losses)


class _CompiledPlayer:
    def __init__(self, machine: Machine, losses: Losses) -> None:
        self._machine = machine
        curvature, G, D = losses.curvature[:, None], machine.G, machine.D
        linear = losses.linear + curvature * machine.origin
        self._table = np.hstack([linear / G, curvature * D / G])

    def advance(self, start: int, stop: int) -> Array:
        machine = self._machine
        history = machine.history(stop - start)
        machine.advance(self._table, np.arange(start, stop), 0 * machine.origin, history)
        shown = recorded(machine, history)
        plays = shown["x"]()[: stop - start, None]
        return np.concatenate(
            [plays, shown["experts"]()[:-1] if "experts" in shown else plays], axis=1
        )

    def perturb(self, noise: Noise) -> None:
        self._machine.perturb(noise, POINT_FLOOR)
