"""Games as real vectors. Every vector is a game that meets the assumptions.

A game runs through its phases in order. Each phase repeats a short cycle of losses for its share
of the rounds. That covers constant, periodic and blockwise sequences, and with one cycle as long
as the game, every sequence. Each loss has the curvature λ: a learner sees only gradients, and more
curvature would only lower its regret.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

import numpy as np

from regretcheck.adversaries.search.pins import Pins
from regretcheck.core.games.ball import Balls
from regretcheck.core.games.box import Boxes
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.core.runs.batch import Batch

DECADES = 4  # for each unit of the genes of G, D and δD²
LEAST_CURVATURE = 1e-9  # of λD/G, where λ must not be 0


class Gene(IntEnum):
    """The columns of `Plans.scalars`. At 0, G = D = δD² = 1 and the domain is as large as D."""

    G = 0  # 1e-12 to 1e12
    D = 1  # the same
    DELTA = 2  # δD² from 1e-24 to 1e8
    LAMBDA = 3  # 0 to its maximum
    SMALLNESS = 4  # from 1 on, the diameter falls, down to D/100
    REMOTENESS = 5  # from 1 on, the domain moves away from 0
    LAP = 6  # the phases start again after one cycle each, later, or never


LOWEST = np.array([-3, -3, -6, -1, 0, 0, -1])
HIGHEST = np.array([3, 3, 2, 1, 2, 2, 1])


@dataclass(frozen=True)
class Plans:
    """N games of one shape. Past the ends of its range, a gene changes nothing."""

    horizon: int
    ball: bool
    scalars: Array  # [N, len(Gene)]
    aspect: Array  # [N, d]: the logarithms of a box's sides
    offset: Array  # [N, d]: the domain's centre. At ±1, the start is on the boundary.
    lengths: Array  # [N, phases]: the logarithms of their shares
    slopes: Array  # [N, phases, cycle, d]: gradients at the centre. Norm 1 is the most allowed.

    def __len__(self) -> int:
        return len(self.scalars)

    def __getitem__(self, games: slice | Array) -> Plans:
        return Plans(self.horizon, self.ball, *(part[games] for part in self._parts))

    @property
    def phases(self) -> int:
        return self.slopes.shape[1]

    @property
    def cycle(self) -> int:
        return self.slopes.shape[2]

    @property
    def dimension(self) -> int:
        return self.slopes.shape[3]

    @property
    def genes(self) -> Array:
        """[N, n], as an optimiser sees them."""
        return np.hstack([part.reshape(len(self), -1) for part in self._parts])

    def with_genes(self, genes: Array) -> Plans:
        ends = np.cumsum([part[0].size for part in self._parts])
        pairs = zip(np.split(genes, ends[:-1], axis=1), self._parts, strict=True)
        parts = (new.reshape(len(genes), *old.shape[1:]) for new, old in pairs)
        return Plans(self.horizon, self.ball, *parts)

    def with_scalar(self, gene: Gene, value: float | Array) -> Plans:
        scalars = self.scalars.copy()
        scalars[:, gene] = value
        return replace(self, scalars=scalars)

    def scalar(self, gene: Gene) -> Array:
        return np.clip(self.scalars[:, gene], LOWEST[gene], HIGHEST[gene])

    def off_plateaus(self) -> Plans:
        """The same games, with saturated genes pulled back to near where a change matters."""
        reach = _norm(self.offset) if self.ball else abs(self.offset)
        return replace(
            self,
            scalars=np.clip(self.scalars, LOWEST - 0.05, HIGHEST + 0.05),
            aspect=np.clip(self.aspect, -4, 4),
            offset=self.offset / np.maximum(reach / 1.1, 1),
            lengths=np.clip(self.lengths, -4, 4),
            slopes=self.slopes / np.maximum(_norm(self.slopes) / 1.2, 1),
        )

    def live_genes(self, pins: Pins) -> Array:
        """The positions of the genes that are worth varying about the first game."""
        live = self[:1].with_genes(np.ones_like(self.genes[:1], bool))
        pinned = {Gene.G: pins.G, Gene.D: pins.D, Gene.DELTA: pins.delta}
        for gene, value in pinned.items():
            live.scalars[0, gene] = value is None
        live.scalars[0, Gene.LAMBDA] = pins.lam is None or bool(
            pins.lam and not (pins.G and pins.D)
        )
        for gene in Gene.SMALLNESS, Gene.REMOTENESS:
            live.scalars[0, gene] = pins.domain is None and self.scalars[0, gene] > 1
        live.scalars[0, Gene.LAP] = live.lengths[...] = self.phases > 1
        live.aspect[...] = pins.domain is None and not self.ball and self.dimension > 1
        live.offset[...] = pins.domain is None
        return np.flatnonzero(live.genes)

    @property
    def _parts(self) -> tuple[Array, ...]:
        return self.scalars, self.aspect, self.offset, self.lengths, self.slopes

    def phase_ends(self) -> Array:
        """[N, phases]: the cycles played by the end of each phase of the first lap."""
        cycles = -(-self.horizon // self.cycle)
        gene = self.scalar(Gene.LAP)[:, None]
        lap = np.where(gene < 1, np.minimum(self.phases * 64 ** (gene + 1), cycles), cycles)
        shares = np.cumsum(np.exp(3 * np.clip(self.lengths, -4, 4)), axis=1)
        return np.rint(np.rint(lap) * (shares / shares[:, -1:])).astype(np.int64)

    def schedule(self) -> Array:
        """Which loss each round plays: [T] if that is the same in all games, else [N, T]."""
        cycle, place = np.divmod(np.arange(self.horizon), self.cycle)
        if self.phases == 1:
            return place
        ends = self.phase_ends().astype(np.int32)
        within = cycle.astype(np.int32) % ends[:, -1:]
        phase = np.zeros(within.shape, np.uint8)
        for end in ends.T[:-1]:
            phase += within >= end[:, None]
        return phase * np.int64(self.cycle) + place


def decode(plans: Plans, pins: Pins, needs_curvature: bool = False) -> Batch:
    """The games in float64, without their schedule."""
    G, D, lam, delta = _constants(plans, pins, needs_curvature)
    curvature = lam * D / G
    center, half = _domain(plans, pins, curvature)
    slopes = _feasible(
        plans.slopes.reshape(len(plans), -1, plans.dimension), curvature, half, plans.ball
    )
    linear = G[:, None, None] * (slopes - curvature[:, None, None] * center[:, None])
    center, half = D[:, None] * center, D[:, None] * half
    domain = Balls(center, half[:, 0]) if plans.ball else Boxes(center - half, center + half)
    return Batch(domain, G, D, lam, delta, lam[:, None], linear)


def _constants(plans: Plans, pins: Pins, needs_curvature: bool) -> tuple[Array, ...]:
    def free(gene: Gene) -> Array:
        return 10 ** (DECADES * plans.scalar(gene))

    def pinned(value: Fraction | None, otherwise: Array) -> Array:
        return otherwise if value is None else np.full(len(plans), float(value))

    G, D = pinned(pins.G, free(Gene.G)), pinned(pins.D, free(Gene.D))
    # A gradient changes by λ·diameter across the domain, and stays within ±G.
    most = 2 * D / float(pins.domain.squared_diameter) ** 0.5 if pins.domain else 2
    share = ((plans.scalar(Gene.LAMBDA) + 1) / 2) ** 4
    least = LEAST_CURVATURE if needs_curvature or pins.lam else 0
    curvature = np.clip(most * share, least, most * (1 - 1e-9))
    if pins.lam and pins.G is None:
        G = float(pins.lam) * D / curvature
    elif pins.lam and pins.D is None:
        D = curvature * G / float(pins.lam)
    lam = pinned(pins.lam, curvature * G / D)
    return G, D, lam, pinned(pins.delta, free(Gene.DELTA) / D**2)


def _domain(plans: Plans, pins: Pins, curvature: Array) -> tuple[Array, Array]:
    """In units of D: the centres [N, d], and half the sides [N, d] or the radii [N, 1]."""
    if pins.domain is not None:
        lower, upper = pins.domain.shape().bounds()
        exact = (upper + lower) / 2, (upper - lower)[: 1 if plans.ball else None] / 2
        center, half = (np.tile(FLOAT64.array(part / pins.D), (len(plans), 1)) for part in exact)
        return center, half
    smallness, remoteness = (
        np.maximum(plans.scalar(gene)[:, None] - 1, 0) for gene in (Gene.SMALLNESS, Gene.REMOTENESS)
    )
    radius = 100**-smallness / np.maximum(curvature[:, None], 2)
    if plans.ball:
        half, position = radius, plans.offset / np.maximum(_norm(plans.offset), 1)
    else:
        sides = np.exp(2 * np.clip(plans.aspect, -4, 4))
        half, position = radius * sides / _norm(sides), np.clip(plans.offset, -1, 1)
    return half * position * (1 + 9 * remoteness), half


def _feasible(slopes: Array, curvature: Array, half: Array, ball: bool) -> Array:
    """Scale each slope so that, at norm 1, its gradient reaches G somewhere on the domain."""
    size, swing = _norm(slopes), (curvature[:, None] * half)[:, None]
    if ball:
        reach = 1 - swing
    else:
        along = _dot(abs(slopes), swing) / np.maximum(size, 1e-300)
        reach = np.sqrt(np.maximum(along**2 + 1 - _dot(swing, swing), 0)) - along
    return slopes * (np.maximum(reach, 0) / np.maximum(size, 1))


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...j,...j->...", a, b)[..., None]


def _norm(a: Array) -> Array:
    return np.sqrt(_dot(a, a))
