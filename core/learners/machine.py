"""A built-in learner in mid-game, and the way back from its units to the game's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from regretcheck.core.compiler.jit import compiled
from regretcheck.core.compiler.rounds import Update, play_rounds
from regretcheck.core.compiler.state import BETA, DELTA, GAMMA, NU, RADIUS, Layout, State
from regretcheck.core.games.frame import Frame
from regretcheck.core.learners import family
from regretcheck.core.numbers.arithmetic import FLOAT64, Arb, Arithmetic, Array, Number
from regretcheck.proofs.errors import InputError

MAX_STATE = 2**27

Noise = Callable[[tuple[int, ...]], Array]


@dataclass(frozen=True)
class Algorithm:
    """What defines a built-in learner."""

    name: str
    summary: str
    update: Update = field(repr=False)
    setup: Callable[[Frame, family.Settings, Arithmetic], family.Experts] = field(repr=False)
    master: bool = False
    has_v: bool = False
    sums_squares: bool = False  # its v is Σg², and no moving average
    needs_curvature: bool = False
    full_matrix: bool = False
    # The parameters that users can set. "delta" has no default here, since it follows the game.
    defaults: Mapping[str, Fraction | None] = field(default_factory=dict, hash=False)
    changes: Mapping[str, Fraction] = field(default_factory=dict, hash=False)

    @property
    def settings(self) -> family.Settings:
        merged = {**self.defaults, **self.changes}
        return {name: value for name, value in merged.items() if value is not None}


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    room = np.empty(values.size + 8, values.dtype)
    first = -room.ctypes.data % 64 // 8
    copy = room[first : first + values.size].reshape(values.shape)
    copy[...] = values
    return copy


class Machine:
    """A learner at the start of a game, or of every game of a batch if the frame holds one."""

    def __init__(self, algorithm: Algorithm, frame: Frame, arithmetic: Arithmetic) -> None:
        if algorithm.needs_curvature and not (frame.lam > 0).all():
            raise InputError(f"{algorithm.name} needs strongly convex losses, but lambda is 0")
        self.algorithm, self.frame, self.arithmetic = algorithm, frame, arithmetic
        self.G, self.D, self.origin = map(arithmetic.array, (frame.G, frame.D, frame.origin))
        with arithmetic.precision(), np.errstate(all="ignore"):
            experts = algorithm.setup(frame, algorithm.settings, arithmetic)
            self.layout = Layout(frame.dimension, len(experts.eta), np.shape(experts.diagonal)[-1])
            if self.layout.size > MAX_STATE:
                raise InputError(
                    f"{algorithm.name} would keep {self.layout.size:,} numbers in dimension "
                    f"{frame.dimension}: the limit is {MAX_STATE:,}"
                )
            shape = (*frame.G.shape[:-1], self.layout.size)
            self.memory: Array = aligned(np.full(shape, arithmetic.number(0), arithmetic.dtype))
            self.prior = arithmetic.array(experts.prior)
            self._fill(experts)

    def _fill(self, experts: family.Experts) -> None:
        state, frame, array = self.state, self.frame, self.arithmetic.array
        state.play[...] = frame.start(self.arithmetic)
        state.points[...] = state.play[..., None, :]
        state.eta[...], state.alpha[...] = array(experts.eta), array(experts.alpha)
        state.tilt[...] = state.eta * self.prior
        state.lower[...], state.upper[...] = array(frame.lower), array(frame.upper)
        state.center[...] = array(frame.center)
        settings = self.algorithm.settings
        scalars = {RADIUS: frame.radius, DELTA: experts.delta, GAMMA: settings.get("gamma", 1)}
        scalars |= {BETA: settings.get("beta1", 0), NU: settings.get("nu", 1)}
        for place, value in scalars.items():
            state.scalars[..., place : place + 1] = array(value)
        if self.layout.matrices:
            diagonal, j = array(experts.diagonal)[..., None], np.arange(frame.dimension)
            state.matrices[..., 0, j, j] = diagonal
            state.matrices[..., 1, j, j] = self.arithmetic.sqrt(diagonal)

    @cached_property
    def state(self) -> State:
        return self.layout.view(self.memory)

    @cached_property
    def _play_rounds(self) -> Callable[..., Number]:
        if self.arithmetic == FLOAT64:
            return compiled(play_rounds, self.algorithm.update)
        return partial(play_rounds, self.algorithm.update)

    def __getstate__(self) -> dict[str, Any]:
        # A pickled view would come back as a copy, cut off from `memory`.
        return {k: v for k, v in vars(self).items() if k not in ("state", "_play_rounds")}

    def history(self, rounds: int) -> Array:
        """Room for `advance` to record this many rounds."""
        return np.empty((rounds, self.layout.recorded), self.arithmetic.dtype)

    def advance(self, table: Array, schedule: Array, u: Array, history: Array) -> Number:
        """Play some rounds, and return their regret against u. All is in the frame's units."""
        with self._useful_arithmetic().precision():
            return self._play_rounds(self.state, self.memory, table, schedule, u, history)

    def _useful_arithmetic(self) -> Arithmetic:
        """In Arb, bits far below the radius of the play cost time and sharpen nothing."""
        if not isinstance(self.arithmetic, Arb):
            return self.arithmetic
        radius = min(y.rad() for y in self.state.play)
        if not 0 < radius < 1:
            return self.arithmetic
        return Arb(min(self.arithmetic.bits, 128 - int(radius.man_exp()[1])))

    def is_meaningful(self) -> bool:
        """Whether every point is finite and, in Arb, still known to a useful number of bits."""
        points = np.append(self.state.points, self.state.play)
        if isinstance(self.arithmetic, Arb):
            widest = 2.0 ** -min(48, self.arithmetic.bits // 3)
            return all(y.is_finite() and y.rad() < widest for y in points)
        return bool((abs(points) < np.inf).all())

    @property
    def stretch(self) -> int:
        """How many rounds to play between looks at the state, the progress bar and Ctrl-C."""
        work = 2**23 if self.arithmetic == FLOAT64 else 2**13
        return max(1, min(work // self.layout.size, 2**13))

    def perturb(self, noise: Noise, floor: float = 0) -> None:
        """Change everything that the learner has learnt by the relative amounts `noise(shape)`.

        A point moves in proportion to its coordinates in the game, plus `floor` times D.
        """
        state, array = self.state, self.arithmetic.array
        with self.arithmetic.precision():
            for points in state.play, state.points:
                size = abs(points + self.origin / self.D) + floor
                points += size * array(noise(points.shape))
            # This changes a weight, or its logarithm, by the relative amount.
            state.losses[...] += (1 + abs(state.losses)) * array(noise(state.losses.shape))
            for part in state.squares, state.momenta, state.matrices:
                part += part * array(noise(part.shape))

    def position(self, y: Array) -> Array:
        """Points in the game's units."""
        with self.arithmetic.precision():
            return self.origin + self.D * y

    def v(self, squares: Array) -> Array:
        """Sums of squared gradients in the game's units."""
        with self.arithmetic.precision():
            if self.algorithm.master:
                return squares / self.D[..., None] / self.D[..., None]
            return squares[..., 0, :] * self.G * self.G
