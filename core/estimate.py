"""The regret of a game that is too long for ball arithmetic, with a measured error."""

import math
from fractions import Fraction

import numpy as np

from regretcheck.core.arithmetic import Arb, Arithmetic, Array, Number, ends
from regretcheck.core.machine import Algorithm, Machine, Noise
from regretcheck.core.precision import PrecisionLost
from regretcheck.core.run import Progress, Script

# The error is taken to be this many times the largest disagreement of a twin.
MARGIN = 16
# Floats can square and divide numbers within this factor of 1 without leaving their range.
FLOAT_RANGE = 10**100


def fits_floats(script: Script) -> bool:
    frame = script.frame
    sides = frame.radius if frame.is_ball else [frame.lower, frame.upper]
    parts = script.table, frame.lam, frame.delta, frame.center, sides
    sizes = np.abs(np.concatenate([np.ravel(part) for part in parts]))
    return all(size == 0 or Fraction(1, FLOAT_RANGE) < size < FLOAT_RANGE for size in sizes)


def estimate_regret(
    script: Script, algorithm: Algorithm, arithmetic: Arithmetic, progress: Progress | None = None
) -> Number:
    """A ball about the regret, from a run in float64 or mpmath. It is an estimate and no proof.

    Three twins play beside the run. Their losses are off by a few roundings, and after each stretch
    their whole state is off by as much as if every rounding in it had gone one way: one way
    throughout, the opposite way, and a new way each time.
    """
    T = script.frame.horizon
    machines = [Machine(algorithm, script.frame, arithmetic) for _ in range(4)]
    u = script.frame.minimiser(script.total, arithmetic)
    with arithmetic.precision(), np.errstate(all="ignore"):
        epsilon = arithmetic.number(Fraction(2, 2**arithmetic.bits))
        table = arithmetic.array(script.table)
        errors = [_Signs(seed=0, way=1), _Signs(seed=0, way=-1), _Signs(seed=1, way=1)]
        tables = [table, *(table + table * signs(table.shape) * 4 * epsilon for signs in errors)]
        regrets, summing = [Fraction()] * 4, Fraction()
        for done, schedule in script.stretches(machines[0].stretch, first=1):
            size, stop = len(schedule), done + len(schedule)
            for n, machine in enumerate(machines):
                regret = machine.advance(tables[n], schedule, u, machine.history(0))
                if not (machine.is_meaningful() and abs(regret) < math.inf):
                    raise PrecisionLost(stop, T, arithmetic.bits)
                regrets[n] += ends(regret)[0]
            summing += size * abs(ends(regret)[0])
            errors[:2] = _Signs(seed=0, way=1), _Signs(seed=0, way=-1)
            for twin, signs in zip(machines[1:], errors, strict=True):
                twin.perturb(signs.times(size * epsilon))
            if progress:
                progress(stop, T)
    spread = max(abs(regret - regrets[0]) for regret in regrets)
    # The twins would not show the rounding in the sum of the rounds' regrets.
    rounding = (summing + 4 * script.scale) * Fraction(2, 2**arithmetic.bits)
    unit, balls = script.frame.G[0] * script.frame.D[0], Arb(arithmetic.bits + 64)
    error = MARGIN * spread + rounding
    with balls.precision():
        low, high = balls.array([(regrets[0] - error) * unit, (regrets[0] + error) * unit])
        return low.union(high)


class _Signs:
    """Arrays of ±1. Two with the same seed and opposite ways give opposite signs."""

    def __init__(self, seed: int, way: int) -> None:
        self._rng, self._way = np.random.default_rng(seed), way

    def __call__(self, shape: tuple[int, ...]) -> Array:
        return np.where(self._rng.random(shape) < 0.5, self._way, -self._way)

    def times(self, size: Number) -> Noise:
        return lambda shape: self(shape) * size
