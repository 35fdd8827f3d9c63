"""Built-in learners, one round at a time."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from regretcheck.core.games.game import Problem
from regretcheck.core.learners.machine import Machine
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.proofs.errors import InputError


class Learner(Protocol):
    """What any learner offers. A master may add `experts()`, its experts' points in grid order."""

    def predict(self) -> ArrayLike: ...

    def update(self, gradient: Array) -> None: ...


Factory = Callable[[Problem], Learner]


class Stepwise:
    """A built-in learner that takes gradients and gives plays, in the game's units."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        # A gradient is a linear loss, so a step is a game of one round.
        self._table = machine.arithmetic.array(np.zeros((1, machine.frame.dimension + 1)))
        self._rest = np.zeros(1, np.int64), machine.state.play.copy(), machine.history(0)

    def predict(self) -> Array:
        return self._machine.position(self._machine.state.play)

    def update(self, gradient: Any) -> None:
        machine = self._machine
        g = machine.arithmetic.array(gradient)
        if g.size != machine.layout.dimension or g.ndim > 1:
            raise InputError(
                f"a gradient has {machine.layout.dimension} coordinates, not the shape {g.shape}"
            )
        with machine.arithmetic.precision():
            self._table[0, :-1] = g / machine.G
        machine.advance(self._table, *self._rest)

    def perturb(self, rng: np.random.Generator, epsilon: float, floor: float = 0) -> None:
        """Change every number of the state by a random relative amount up to `epsilon`.

        A twin that is perturbed in each round shows how far rounding errors of that size can carry
        a correct program. Coordinates of points move by up to epsilon·(|x| + floor·D).
        """
        self._machine.perturb(lambda shape: rng.uniform(-epsilon, epsilon, shape), floor)


class StepwiseMaster(Stepwise):
    def experts(self) -> Array:
        """The experts' points [K, d], in grid order."""
        return self._machine.position(self._machine.state.points)
