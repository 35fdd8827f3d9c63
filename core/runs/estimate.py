"""The regret of a game that is too long for ball arithmetic, with a measured error."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import repeat

import numpy as np
from flint import arb

from regretcheck.core.games.script import Script
from regretcheck.core.learners.runner import Noise, Runner
from regretcheck.core.numbers.arithmetic import FLOAT64, Arb, Arithmetic, Array, ends
from regretcheck.core.numbers.precision import PrecisionLost
from regretcheck.core.progress import Progress
from regretcheck.proofs.algorithms.algorithm import Algorithm

# The error is taken to be this many times the largest disagreement of a twin.
MARGIN = 16


def estimate_regret(
    script: Script, algorithm: Algorithm, arithmetic: Arithmetic, progress: Progress | None = None
) -> arb:
    """A ball about the regret, from a run in float64 or mpmath. It is an estimate and no proof.

    Three twins play beside the run. Their losses are off by a few roundings, and after each stretch
    their whole state is off by as much as if all roundings in it had added up: in one direction
    throughout, in the opposite one, and in a new one each time.
    """
    T, epsilon = script.frame.horizon, Fraction(2, 2**arithmetic.bits)
    runs = [
        _Twin(script, algorithm, arithmetic, sign * epsilon, steady)
        for sign, steady in [(0, True), (1, True), (-1, True), (1, False)]
    ]
    with ThreadPoolExecutor(len(runs)) as pool:
        # Only compiled code gains from threads, and all threads share mpmath's precision.
        each: Callable[..., Iterator[bool]] = pool.map if arithmetic == FLOAT64 else map
        for done, schedule in script.stretches(runs[0].runner.stretch, first=1):
            if not all(list(each(_Twin.advance, runs, repeat(schedule)))):
                raise PrecisionLost(done + len(schedule), T, arithmetic.bits)
            if progress:
                progress(done + len(schedule), T)
    regret = runs[0].regret
    spread = max(abs(run.regret - regret) for run in runs)
    # The twins would not show the rounding in the sum of the rounds' regrets.
    error = MARGIN * spread + (runs[0].summed + 4 * script.scale) * epsilon
    unit, balls = script.frame.G[0] * script.frame.D[0], Arb(arithmetic.bits + 64)
    with balls.precision():
        low, high = balls.number((regret - error) * unit), balls.number((regret + error) * unit)
        return low.union(high)


class _Twin:
    """A run with an error of `epsilon` a round, whose signs are drawn once if it is `steady`."""

    def __init__(
        self,
        script: Script,
        algorithm: Algorithm,
        arithmetic: Arithmetic,
        epsilon: Fraction,
        steady: bool,
    ) -> None:
        self.runner = Runner(algorithm, script.frame, arithmetic)
        self.regret = self.summed = Fraction()
        self._epsilon, self._steady = epsilon, steady
        self._rng = np.random.default_rng(int(steady))
        self._u = script.comparator(arithmetic)
        with arithmetic.precision():
            table = script.table(arithmetic)
            self._table = table + table * self._noise(4)(table.shape)

    @np.errstate(all="ignore")
    def advance(self, schedule: Array) -> bool:
        """Play a stretch, and say whether the numbers are still finite."""
        regret = self.runner.advance(self._table, schedule, self._u)
        if not (self.runner.is_meaningful() and abs(regret) < math.inf):
            return False
        self.regret += ends(regret)[0]
        self.summed += len(schedule) * abs(ends(regret)[0])
        if self._steady:
            self._rng = np.random.default_rng(2)
        self.runner.perturb(self._noise(len(schedule)))
        return True

    def _noise(self, roundings: int) -> Noise:
        size = self.runner.arithmetic.number(self._epsilon * roundings)
        return lambda shape: np.where(self._rng.random(shape) < 0.5, 1, -1) * size
