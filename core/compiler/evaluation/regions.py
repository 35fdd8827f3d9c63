"""The sets that a ∀ ranges over, where it is no range of integers: C, all vectors, or all reals.

A point is chosen as floats y, and `place` makes a point of the set from them in the run's own
arithmetic. So a poor choice can miss a violation, but never invent one.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import flint
import numpy as np

from regretcheck.core.games.domains import Ball, Box, Domain
from regretcheck.core.numbers.arithmetic import Arithmetic, Array

MOST_SAMPLED_AXES = 4
BISECTIONS = 48


class Quadratic(NamedTuple):
    """c + Σⱼ(aⱼyⱼ² + bⱼyⱼ), for many cases at once. The last axis is j, and has length 1 in c."""

    a: Array
    b: Array
    c: Array

    def scaled(self) -> tuple["Quadratic", Array]:
        """In floats, divided by the size of a and b, which may lie beyond their range."""
        size = (abs(self.a) + abs(self.b)).sum(axis=-1, keepdims=True)
        size = np.where(size > 0, size, 1)
        return Quadratic(*(np.nan_to_num((part / size).astype(float)) for part in self)), size


class Region(ABC):
    """The points middle + half·y, for y in a set about 0."""

    def __init__(self, arithmetic: Arithmetic, middle: Array, half: Array) -> None:
        self.arithmetic, self.middle, self.half = arithmetic, middle, half

    @property
    def dimension(self) -> int:
        return len(self.middle)

    def samples(self) -> Array:
        """The middle, and the extremes along a few directions."""
        axes = np.eye(min(self.dimension, MOST_SAMPLED_AXES), self.dimension)
        alternating = (-1.0) ** np.arange(self.dimension)
        directions = np.vstack([0 * alternating, axes, abs(alternating), alternating])
        return np.unique(np.vstack([directions, -directions]) + 0.0, axis=0)

    def locate(self, points: Array) -> Array:
        """About the y of these points."""
        offsets = (points - self.middle) / np.where(self.half > 0, self.half, 1)
        return np.nan_to_num(offsets.astype(float))

    @abstractmethod
    def place(self, y: Array) -> Array:
        """Points of the set at these y, or near them."""

    @abstractmethod
    def peak(self, gap: Quadratic) -> Array:
        """About the y at which the gap is largest, or one where it is positive if it has no top."""

    @abstractmethod
    def ceiling(self, gap: Quadratic) -> Array:
        """In Arb, a bound on the gap over the whole set. NaN if there is none."""


class Bounded(Region):
    """Its y lie in the cube [−1, 1]ᵈ."""

    def meets(self, centres: Array, radii: Array) -> Array:
        """False only for those cells of the cube that hold no y of the set."""
        return np.ones(len(centres), bool)

    def _over_interval(self, a: Array, slope: Array) -> Array:
        """A bound on a·y² + slope·y for 0 ≤ y ≤ 1, where slope ≥ 0."""
        unsure = self.arithmetic.maximum(a, 0) + slope
        vertex = -slope * slope / np.where(a < 0, 4 * a, 1)
        return np.where(2 * a + slope >= 0, a + slope, np.where(a < 0, vertex, unsure))


class _Box(Bounded):
    def __init__(self, arithmetic: Arithmetic, box: Box) -> None:
        lower, upper = np.array(box.lower), np.array(box.upper)
        super().__init__(arithmetic, *arithmetic.array([(upper + lower) / 2, (upper - lower) / 2]))
        self._lower, self._upper = arithmetic.array([lower, upper])

    def place(self, y: Array) -> Array:
        share = self.arithmetic.array((np.clip(y, -1, 1) + 1) / 2)
        return (1 - share) * self._lower + share * self._upper  # exact at a corner

    def peak(self, gap: Quadratic) -> Array:
        size = abs(gap.a) + abs(gap.b)  # Each coordinate is a problem of its own.
        size = np.where(size > 0, size, 1)
        a, b = (np.nan_to_num((part / size).astype(float)) for part in (gap.a, gap.b))
        return np.where(a < 0, np.clip(-b / (2 * a), -1, 1), np.where(b > 0, 1, -1))

    def ceiling(self, gap: Quadratic) -> Array:
        return gap.c[..., 0] + self._over_interval(gap.a, abs(gap.b)).sum(axis=-1)


class _Ball(Bounded):
    """For any μ ≥ 0 above every aⱼ, the gap is at most c + μ + Σbⱼ²/(4(μ − aⱼ)) on the unit ball.
    The least such bound is reached.
    """

    def __init__(self, arithmetic: Arithmetic, ball: Ball) -> None:
        radii = [ball.radius] * ball.dimension
        super().__init__(arithmetic, *arithmetic.array([ball.center, radii]))

    def meets(self, centres: Array, radii: Array) -> Array:
        return (np.maximum(abs(centres) - radii, 0) ** 2).sum(axis=-1) <= 1 + 1e-9

    def place(self, y: Array) -> Array:
        exact = self.arithmetic.array(y)
        length = self.arithmetic.sqrt((exact * exact).sum(axis=-1, keepdims=True))
        return self.middle + self.half * exact / self.arithmetic.maximum(length, 1)

    def peak(self, gap: Quadratic) -> Array:
        (a, b, _), _ = gap.scaled()
        mu = self._multiplier(a, b)
        y = b / (2 * (mu - a))
        # Where a coordinate is convex, the peak is on the sphere even if that has no slope.
        top = np.arange(self.dimension) == a.argmax(axis=-1, keepdims=True)
        rest = np.sqrt(np.maximum(1 - (y * y * ~top).sum(axis=-1, keepdims=True), 0))
        y = np.where(top & (a > 0), np.copysign(rest, b), y)
        return y * np.where((y * y).sum(axis=-1, keepdims=True) > 1 - 1e-9, 1 + 1e-8, 1)

    def ceiling(self, gap: Quadratic) -> Array:
        numbers, ((a, b, _), size) = self.arithmetic, gap.scaled()
        mu = numbers.array(self._multiplier(a, b)) * size
        room = np.where(mu - gap.a > 0, mu - gap.a, numbers.number(np.nan))
        dual = mu[..., 0] + (gap.b * gap.b / (4 * room)).sum(axis=-1)
        # With all aⱼ raised to the largest, no float enters. That decides a tie in exact numbers.
        largest = np.frompyfunc(flint.arb.max, 2, 1).reduce(gap.a, axis=-1)
        radial = self._over_interval(largest, numbers.root((gap.b * gap.b).sum(axis=-1)))
        return gap.c[..., 0] + np.where(dual < radial, dual, radial)

    @staticmethod
    def _multiplier(a: Array, b: Array) -> Array:
        """About the best μ, by bisection on the logarithm of its excess over the least one."""
        least = np.maximum(a.max(axis=-1, keepdims=True), 0) * (1 + 1e-14)
        low, high = np.full_like(least, -70), np.zeros_like(least)  # a and b are scaled
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            y = b / (2 * (least + np.exp(middle) - a))
            outside = (y * y).sum(axis=-1, keepdims=True) > 1
            low, high = np.where(outside, middle, low), np.where(outside, high, middle)
        return least + np.exp(high)


class Space(Region):
    """All vectors of a dimension."""

    def __init__(self, arithmetic: Arithmetic, dimension: int) -> None:
        super().__init__(arithmetic, *arithmetic.array([[0] * dimension, [1] * dimension]))

    def samples(self) -> Array:
        directions = super().samples()
        return np.unique(np.vstack([size * directions for size in (1 / 8, 1, 7, 2**20)]), axis=0)

    def place(self, y: Array) -> Array:
        return self.arithmetic.array(y)

    def peak(self, gap: Quadratic) -> Array:
        """With neither slope nor constant, 0 would only tie, so this is the most convex axis."""
        (a, b, c), _ = gap.scaled()
        vertex = np.where(a < 0, -b / (2 * a), 0)
        steepest = np.where(a == 0, abs(b) * 1e-300, a).argmax(axis=-1, keepdims=True)
        homogeneous = (c == 0) & (b == 0).all(axis=-1, keepdims=True)
        leaves = (np.arange(self.dimension) == steepest) & ((a >= 0) | homogeneous)
        far = 1 + 2 * np.where(a > 0, np.sqrt(abs(c / a)), np.where(b != 0, abs(c / b), 0))
        return np.nan_to_num(np.where(leaves, np.where(b < 0, -far, far), vertex))

    def ceiling(self, gap: Quadratic) -> Array:
        a, b, c = gap
        flat = np.where((a <= 0) & (b == 0), b, self.arithmetic.number(np.nan))
        return c[..., 0] + np.where(a < 0, -b * b / np.where(a < 0, 4 * a, 1), flat).sum(axis=-1)


def region_of(domain: Domain, arithmetic: Arithmetic) -> Bounded:
    return _Box(arithmetic, domain) if isinstance(domain, Box) else _Ball(arithmetic, domain)
