"""The result of a game, and the losses of a game as arrays."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from regretcheck.core.games.frame import Frame
from regretcheck.core.games.game import Game, Problem
from regretcheck.core.games.schedule import Schedule
from regretcheck.core.numbers.arithmetic import FLOAT64, Arithmetic, Array, Number
from regretcheck.proofs.errors import InputError

Progress = Callable[[int, int], None]
# Receives the plays and the gradients [rounds, d] of one stretch of rounds after another.
Watcher = Callable[[Array, Array], None]


@dataclass(frozen=True)
class Run:
    """A finished game. Every number is in the game's units and in the run's arithmetic."""

    # A `Problem` where the losses were given as float arrays.
    game: Game | Problem
    learner: str
    arithmetic: Arithmetic
    regret: Number
    comparator: Array
    final: Mapping[str, Array] = field(repr=False)
    record: Mapping[str, Array] | None = field(repr=False)
    # True if the plays came from a float64 program, so that the run is about that program.
    transcript: bool = False
    # Of such a program: how far its plays left the domain at most, the relative spacing of their
    # float type, and how far rounding may move a play in one round.
    excursion: float = 0.0
    spacing: float = 2.0**-52
    rounding: float = 0.0


@dataclass(frozen=True)
class Script:
    """A game's losses: a table of the distinct ones, and which of them each round plays."""

    source: Game | Problem
    frame: Frame
    curvature: Array
    linear: Array
    # In the frame's units: the table, and the sum of the losses of all rounds.
    table: Array
    total: Array
    between: Callable[[int, int], Array]

    @staticmethod
    def of_game(game: Game) -> "Script":
        _, losses, counts = zip(*game.sequence.written(), strict=True)
        frame = Frame.exact(game)
        curvature = np.array([loss.curvature for loss in losses])
        linear = np.array([loss.linear for loss in losses])
        table = frame.table(curvature, linear)
        total = _sum_rows(table * np.array(counts, object)[:, None])
        return Script(game, frame, curvature, linear, table, total, Schedule(game.sequence).between)

    @staticmethod
    def of_arrays(
        problem: Problem, curvature: Array, linear: Array, schedule: Array | None
    ) -> "Script":
        linear = FLOAT64.array(linear)
        if linear.ndim != 2 or linear.shape[1] != problem.domain.dimension:
            raise InputError(f"linear must have one row a loss, not the shape {linear.shape}")
        if np.shape(curvature) not in ((), linear.shape[:1]):
            raise InputError(f"curvature must have one number a loss, not {np.shape(curvature)}")
        curvature = np.full(len(linear), curvature, float)
        order = checked_schedule(schedule, len(linear))
        if order.shape != (problem.horizon,):
            raise InputError(f"the horizon is {problem.horizon}, but {order.size} rounds are given")
        frame = Frame.floats(problem)
        table = frame.table(curvature, linear)
        total = np.bincount(order, minlength=len(table)) @ table
        return Script(problem, frame, curvature, linear, table, total, lambda a, b: order[a:b])

    @cached_property
    def scale(self) -> Fraction:
        """A bound on the size of the regret in the frame's units, from the losses themselves."""
        frame = self.frame
        reach = abs(frame.center) + frame.radius if frame.is_ball else frame.upper - frame.lower
        slopes = abs(self.table[:, :-1]) + self.table[:, -1:] * reach
        return 2 * frame.horizon * (slopes * reach).sum(axis=1).max()

    def stretches(self, longest: int, first: int | None = None) -> Iterator[tuple[int, Array]]:
        """The schedule in pieces, each with the rounds before it. They double from `first` up."""
        done, length = 0, first or longest
        while done < self.frame.horizon:
            stop = min(done + length, self.frame.horizon)
            yield done, self.between(done, stop)
            done, length = stop, min(2 * length, longest)

    def losses(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """The loss of every round, for a record."""
        order = self.between(0, self.frame.horizon)
        return {
            "curvature": arithmetic.array(self.curvature)[order],
            "linear": arithmetic.array(self.linear)[order],
        }


def checked_schedule(schedule: Array | None, losses: int) -> Array:
    """Row numbers that a kernel can follow without leaving its table."""
    order = np.arange(losses) if schedule is None else np.asarray(schedule)
    if order.dtype.kind not in "iub" or not order.size or order.min() < 0 or order.max() >= losses:
        raise InputError(f"a schedule must list whole numbers from 0 to {losses - 1}")
    return np.require(order, np.int64, ["C", "W"])


def _sum_rows(rows: Array) -> Array:
    """In halves, so that unlike denominators meet as late as they can."""
    if len(rows) <= 64:
        return rows.sum(axis=0)
    return _sum_rows(rows[: len(rows) // 2]) + _sum_rows(rows[len(rows) // 2 :])
