"""The units in which learners compute: y = (x − origin)/D, and gradients over G.

The literal formulas overflow at G = D = 1e150, and lose digits on a domain far from 0. In these
units every quantity of `repaired` is of order 1. The origin is 0 whenever the domain holds 0.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regretcheck.core.games.domains import Box, Domain
from regretcheck.core.games.game import Game, Problem
from regretcheck.core.numbers.arithmetic import FLOAT64, Arithmetic, Array
from regretcheck.proofs.rationals import positive, rational


class Boxes(NamedTuple):
    """One box for each game of a batch: two arrays [N, d]."""

    lower: Array
    upper: Array


class Balls(NamedTuple):
    """One ball for each game of a batch: centres [N, d] and radii [N]."""

    center: Array
    radius: Array


@dataclass(frozen=True)
class Frame:
    """A game's constants, all Fractions or all floats.

    A scalar is an array [1] and a point an array [d]. In a batch both have a leading axis of games.
    """

    horizon: int
    is_ball: bool
    # In the game's units.
    G: Array
    D: Array
    origin: Array
    # In the learner's units: λD/G, δD², and the domain. A box has radius 0, and a ball has
    # infinite sides.
    lam: Array
    delta: Array
    lower: Array
    upper: Array
    center: Array
    radius: Array

    @staticmethod
    def exact(source: Game | Problem) -> "Frame":
        G, D, delta = (positive(getattr(source, name), name) for name in ("G", "D", "delta"))
        constants = [[G], [D], [rational(source.lam, "lambda")], [delta]]
        return Frame.of(source.horizon, _shape(source.domain, object), *np.array(constants))

    @staticmethod
    def floats(problem: Problem) -> "Frame":
        constants = FLOAT64.array([[problem.G], [problem.D], [problem.lam], [problem.delta]])
        return Frame.of(problem.horizon, _shape(problem.domain, float), *constants)

    @staticmethod
    def of(
        horizon: int, domain: Boxes | Balls, G: Array, D: Array, lam: Array, delta: Array
    ) -> "Frame":
        if isinstance(domain, Balls):
            center, radius = domain.center, domain.radius[..., None]
            lower, upper = center - radius, center + radius
        else:
            lower, upper = domain
            center, radius = lower, 0 * D
        origin = np.minimum(np.maximum(0 * D, lower), upper)
        # A ball in one dimension is an interval, and clipping is both faster and sharper.
        is_ball = isinstance(domain, Balls) and origin.shape[-1] > 1
        lower, upper, center = (lower - origin) / D, (upper - origin) / D, (center - origin) / D
        radius = radius / D if is_ball else 0 * D
        if is_ball:
            lower, upper = np.full(origin.shape, -np.inf), np.full(origin.shape, np.inf)
        lam, delta = lam * D / G, delta * D * D
        return Frame(horizon, is_ball, G, D, origin, lam, delta, lower, upper, center, radius)

    @property
    def dimension(self) -> int:
        return self.origin.shape[-1]

    def table(self, curvature: Array, linear: Array) -> Array:
        """Losses [L] and [L, d] in the learner's units. A row is [*linear, curvature]."""
        G, D, origin = self.G[..., None, :], self.D[..., None, :], self.origin[..., None, :]
        curvature = curvature[..., None]
        return np.concatenate([(linear + curvature * origin) / G, curvature * D / G], axis=-1)

    def start(self, arithmetic: Arithmetic) -> Array:
        """The point of the domain that is nearest to the game's 0."""
        if not self.is_ball:
            return arithmetic.array(0 * self.origin)
        distance = np.concatenate([self.origin, self.D], axis=-1) / self.D
        return self.minimiser(distance, arithmetic)

    def minimiser(self, loss: Array, arithmetic: Arithmetic) -> Array:
        """Where a row of a table is least. With Fractions, each case is decided exactly."""
        linear, curvature = loss[..., :-1], loss[..., -1:]
        curved = curvature > 0
        free = -linear / np.where(curved, curvature, 1)
        if not self.is_ball:
            corner = np.where(linear > 0, self.lower, np.where(linear < 0, self.upper, 0))
            clipped = np.minimum(np.maximum(free, self.lower), self.upper)
            return arithmetic.array(np.where(curved, clipped, corner))
        slope = curvature * self.center + linear
        size = np.abs(slope).max(axis=-1, keepdims=True)
        unit = np.where(size > 0, size, 1)
        squared = ((slope / unit) ** 2).sum(axis=-1, keepdims=True)
        inside = squared <= (curvature * self.radius / unit) ** 2
        with arithmetic.precision():
            norm = arithmetic.sqrt(np.where(inside, 1, squared))
            edge = (
                arithmetic.array(self.center) - arithmetic.array(self.radius * slope / unit) / norm
            )
        return np.where(inside, arithmetic.array(np.where(curved, free, self.center)), edge)


def _shape(domain: Domain, dtype: Any) -> Boxes | Balls:
    if isinstance(domain, Box):
        return Boxes(np.array(domain.lower, dtype), np.array(domain.upper, dtype))
    return Balls(np.array(domain.center, dtype), np.array(domain.radius, dtype))
