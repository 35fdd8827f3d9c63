"""The diagonal learners as their papers print them, with a switch for each known misreading."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np

from regretcheck.core.games.ball import Ball
from regretcheck.core.games.game import Problem
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.property_tests.conformance.games import Losses
from regretcheck.property_tests.conformance.reference import POINT_FLOOR, Noise, Player

MASTERS = ("paper", "repaired")
LEARNERS = (*MASTERS, "ogd", "ogd-strong", "adagrad", "sc-adagrad")


def grid_size(horizon: int) -> int:
    """k + 1, for k = ⌈½log₂T⌉."""
    return ((int(horizon) - 1).bit_length() + 1) // 2 + 1


class Slip(Enum):
    """Each value completes "matches the reference with ..."."""

    PLAIN_AVERAGE = "a plain average in place of the one tilted by η"
    UNIFORM_PRIOR = "a uniform prior"
    EXPONENT_SIGN = "the wrong sign in the exponent of the weights"
    FROZEN_WEIGHTS = "weights that are never updated"
    LOSS_GRADIENT = "the loss's gradient in place of the surrogate's"
    NO_PULL = "∇s = ηg, without its second term"
    DROPPED_TWO = "the 2 dropped from ∇s"
    PULL_SIGN = "the wrong sign on the second term of ∇s"
    SQUARE_ROOT = "a square root of A"
    ROOT_OF_V = "a square root of v in A"
    LATE_ACCUMULATOR = "v updated after the step"
    NO_MEMORY = "v overwritten in each round, and not summed"
    ONE_ACCUMULATOR = "one accumulator for all coordinates"
    RATE_D = "η = D in place of D/√2"
    STUCK_COUNTER = "a step schedule that never advances"
    COUNTER_AHEAD = "a step counter that is one ahead"
    COUNTER_BY_COORDINATE = "a step counter that advances once a coordinate"
    EUCLIDEAN = "a Euclidean projection"
    INVERSE_NORM = "a projection in the norm of A⁻¹"
    NO_PROJECTION = "no projection"
    BALL_AT_ORIGIN = "a projection onto the ball about 0"
    START_AT_ZERO = "a start at 0, even outside the domain"
    START_AT_CENTRE = "a start at the centre of the domain"


class Placement(Enum):
    """Where AdaGrad's ε stands."""

    OUTSIDE = "outside the root, as in √v + ε"
    INSIDE = "inside the root, as in √(v + ε), which equals an accumulator that starts at ε"
    FLOOR = "as a floor, as in max(√v, ε)"


@dataclass(frozen=True)
class Literal:
    """A `Reference`. With no slip and no ε it is the built-in learner of that name."""

    learner: str
    slip: Slip | None = None
    epsilon: float = 0
    placement: Placement = Placement.OUTSIDE
    epsilon_in_norm: bool = True  # whether the projection sees ε too

    def __call__(self, problem: Problem, losses: Losses) -> Player:
        return _LiteralPlayer(self, problem, losses)


class _LiteralPlayer:
    def __init__(self, form: Literal, problem: Problem, losses: Losses) -> None:
        self.form, self.slip, self.problem, self.losses = form, form.slip, problem, losses
        self.master = form.learner in MASTERS
        i = np.arange(grid_size(problem.horizon) if self.master else 1)[:, None]
        self.eta = 2.0**-i / (5 * problem.G * problem.D)
        self.logits = -np.log((i + 1) * (i + 2)) * (self.slip is not Slip.UNIFORM_PRIOR)
        self.x = self._start()
        self.points = np.tile(self.x, (len(i), 1))
        self.v = np.zeros_like(self.points)

    def advance(self, start: int, stop: int) -> Array:
        states = np.empty((stop - start, 1 + len(self.points), len(self.x)))
        for t, state in enumerate(states, start):
            state[0], state[1:] = self.x, self.points
            g = self.losses.curvature[t] * self.x + self.losses.linear[t]
            slopes = self._surrogate_gradients(g) if self.master else g[None]
            step, A = self._step(slopes, t + 1)
            pairs = zip(self.points - step, A, strict=True)
            self.points = np.array([self._project(z, a) for z, a in pairs])
            self.x = self._average() if self.master else self.points[0].copy()
        return states

    def perturb(self, noise: Noise) -> None:
        for points in self.x, self.points:
            points += (abs(points) + POINT_FLOOR * self.problem.D) * noise(points.shape)
        self.logits += (1 + abs(self.logits)) * noise(self.logits.shape)
        self.v += self.v * noise(self.v.shape)

    def _start(self) -> Array:
        domain, zero = self.problem.domain, np.zeros(self.problem.dimension)
        if self.slip is Slip.START_AT_CENTRE:
            return (domain.farthest(zero + 1) + domain.farthest(zero - 1)) / 2
        return zero if self.slip is Slip.START_AT_ZERO else domain.project(zero)

    def _surrogate_gradients(self, g: Array) -> Array:
        """Charge each expert its surrogate loss, and return the gradients of those."""
        eta, offsets = self.eta, self.points - self.x
        pull = (eta * self.problem.G) ** 2 * offsets
        sign = {Slip.EXPONENT_SIGN: -1, Slip.FROZEN_WEIGHTS: 0, None: 1}.get(self.slip, 1)
        self.logits -= sign * ((eta * g + pull) * offsets).sum(axis=1, keepdims=True)
        if self.slip is Slip.LOSS_GRADIENT:
            return g + 0 * pull
        factors = {Slip.NO_PULL: 0, Slip.DROPPED_TWO: 1, Slip.PULL_SIGN: -2, None: 2}
        return eta * g + factors.get(self.slip, 2) * pull

    def _step(self, slopes: Array, t: int) -> tuple[Array, Array]:
        """α·A⁻¹·slopes, and the diagonal of the projection's norm."""
        G, D, lam, delta = self.problem.G, self.problem.D, self.problem.lam, self.problem.delta
        match self.form.learner:
            case "ogd":
                return D / G * slopes / np.sqrt(self._counter(t)), np.ones_like(slopes)
            case "ogd-strong":
                return slopes / (lam * self._counter(t)), np.ones_like(slopes)
            case "adagrad":
                return self._adagrad_step(slopes)
            case "sc-adagrad":
                alpha, delta = G * G / lam, delta * (G * D) ** 2
            case name:
                alpha = 1 / (4 * self.eta**2) if name == "paper" else 1
        v = self._accumulate(slopes)
        A = (np.sqrt(v) if self.slip is Slip.ROOT_OF_V else v) + delta
        A = np.sqrt(A) if self.slip is Slip.SQUARE_ROOT else A
        return alpha * slopes / A, A

    def _adagrad_step(self, slopes: Array) -> tuple[Array, Array]:
        v, epsilon = self._accumulate(slopes), self.form.epsilon
        match self.form.placement:
            case Placement.OUTSIDE:
                H = np.sqrt(v) + epsilon
            case Placement.INSIDE:
                H = np.sqrt(v + epsilon)
            case Placement.FLOOR:
                H = np.maximum(np.sqrt(v), epsilon)
        eta = self.problem.D / (1 if self.slip is Slip.RATE_D else math.sqrt(2))
        step = eta * slopes / np.where(H > 0, H, math.inf)
        return step, H if self.form.epsilon_in_norm else np.sqrt(v)

    def _accumulate(self, slopes: Array) -> Array:
        before, squares = self.v, slopes**2
        if self.slip is Slip.ONE_ACCUMULATOR:
            squares = squares.sum(axis=1, keepdims=True)
        self.v = (self.slip is not Slip.NO_MEMORY) * before + squares
        return before if self.slip is Slip.LATE_ACCUMULATOR else self.v

    def _counter(self, t: int) -> Array | int:
        if self.slip is Slip.COUNTER_BY_COORDINATE:
            return (t - 1) * len(self.x) + 1 + np.arange(len(self.x))
        return {Slip.STUCK_COUNTER: 1, Slip.COUNTER_AHEAD: t + 1, None: t}.get(self.slip, t)

    def _project(self, z: Array, a: Array) -> Array:
        domain = self.problem.domain
        match self.slip:
            case Slip.NO_PROJECTION:
                return z
            case Slip.EUCLIDEAN:
                return domain.project(z)
            case Slip.INVERSE_NORM if a.all():
                return domain.project(z, 1 / a)
            case Slip.BALL_AT_ORIGIN if isinstance(domain, Ball):
                center = np.array(domain.center, float)
                return domain.project(z + center, a) - center
        return domain.project(z, a)

    def _average(self) -> Array:
        weights = np.exp(self.logits - self.logits.max())
        tilted = weights if self.slip is Slip.PLAIN_AVERAGE else weights * self.eta
        return (tilted * self.points).sum(axis=0) / tilted.sum()
