"""Games played by a float64 program: its plays are exact numbers, and are judged as they are."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from regretcheck.core.arithmetic import FLOAT64, Arithmetic, Array
from regretcheck.core.errors import InputError
from regretcheck.core.game import Game, Problem
from regretcheck.core.learners import BuiltIn, learner_name
from regretcheck.core.run import Progress, Run, Script, Watcher
from regretcheck.core.stepwise import Factory

# A play may lie outside the domain by SLACK·D, plus SLACK_ULPS spacings of its own float type at
# the size ‖x‖ + D.
SLACK = 1e-9
SLACK_ULPS = 16

_STRETCH = 1024


class Misbehaved(Exception):
    """A user's learner raised, or played what no learner may. Round 0 is its construction."""

    def __init__(self, round: int, cause: str) -> None:
        super().__init__(round, cause)
        self.round, self.cause = round, cause

    def __str__(self) -> str:
        when = f"in round {self.round}" if self.round else "when it was created"
        return f"the learner {self.cause} {when}"


class Referee:
    """Runs a learner, and raises `Misbehaved` as soon as it does."""

    def __init__(self, factory: Factory, problem: Problem) -> None:
        if not (0 < min(problem.G, problem.D) <= max(problem.G, problem.D) < math.inf):
            raise InputError("G or D is outside the range of float64, which this learner uses")
        self.problem, self.round, self.excursion = problem, 0, 0.0
        if isinstance(factory, BuiltIn):  # Its refusal of a problem is no misbehaviour.
            self._learner = factory(problem)
        else:
            self._learner = self._call(lambda: factory(problem))

    def predict(self) -> Array:
        self.round += 1
        answer = self._call(lambda: self._learner.predict())
        try:
            given = np.asarray(answer)
            if given.dtype.kind not in "fiuO" or answer is None:
                raise TypeError
            x = np.array(given, float, ndmin=1)
        except Exception:
            raise Misbehaved(self.round, f"played {answer!r:.60}, which is no point,") from None
        if x.shape != (self.problem.dimension,):
            expected = (self.problem.dimension,)
            raise Misbehaved(self.round, f"played the shape {x.shape} in place of {expected}")
        self._check(x, float(np.finfo(np.float32 if given.dtype == np.float32 else float).eps))
        return x

    def update(self, gradient: Array) -> None:
        self._call(lambda: self._learner.update(gradient))

    def _check(self, x: Array, spacing: float) -> None:
        size, D = math.hypot(*x), self.problem.D
        if not size < math.inf:
            raise Misbehaved(self.round, f"played {'NaN' if np.isnan(x).any() else 'infinity'}")
        distance = self.problem.domain.distance(x)
        if distance > SLACK * D + SLACK_ULPS * spacing * (size + D):
            raise Misbehaved(self.round, f"left the domain by {distance:.3g}")
        # The distance is itself rounded, and so is the domain that it is measured from.
        self.excursion = max(self.excursion, distance + 2**-50 * (size + D))

    def _call(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except (Exception, SystemExit) as error:
            raise Misbehaved(self.round, f"raised {error!r:.300}") from error


def play_program(
    script: Script,
    factory: Factory,
    arithmetic: Arithmetic,
    record: bool = False,
    progress: Progress | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Run a program in floats, and evaluate its transcript in `arithmetic`."""
    source = script.source
    referee = Referee(factory, source.problem if isinstance(source, Game) else source)
    stretches = _stretches(script, referee, progress, watch)
    run = _evaluate(script, stretches, learner_name(factory), arithmetic, record)
    return replace(run, excursion=referee.excursion)


def score_plays(game: Game, plays: Array, arithmetic: Arithmetic = FLOAT64) -> Run:
    """The recorded run of a learner that made these plays [T, d], feasible or not."""
    plays = FLOAT64.array(plays)
    if plays.shape != (game.horizon, game.dimension):
        raise InputError(
            f"the game has {game.horizon} rounds in dimension {game.dimension}, "
            f"but the plays have the shape {plays.shape}"
        )
    script = Script.of_game(game)
    stretches = iter([(script.between(0, game.horizon), plays)])
    run = _evaluate(script, stretches, "transcript", arithmetic, record=True)
    return replace(run, excursion=max(map(game.domain.distance, plays)))


def _stretches(
    script: Script, referee: Referee, progress: Progress | None, watch: Watcher | None
) -> Iterator[tuple[Array, Array]]:
    """The schedule and the plays, a stretch of rounds at a time."""
    # Gradients are taken about a float near the domain, so that they keep their digits far from 0.
    anchor = FLOAT64.array(script.frame.origin)
    exact = np.array([Fraction(x) for x in anchor]).astype(script.linear.dtype)
    at_anchor = FLOAT64.array(script.linear + script.curvature[:, None] * exact)
    curvature = FLOAT64.array(script.curvature)
    for done, schedule in script.stretches(_STRETCH):
        plays, gradients = np.empty((2, len(schedule), len(anchor)))
        for t, row in enumerate(schedule):
            plays[t] = x = referee.predict()
            gradients[t] = g = curvature[row] * (x - anchor) + at_anchor[row]
            referee.update(g)
        yield schedule, plays
        if watch:
            watch(plays, gradients)
        if progress:
            progress(done + len(schedule), script.frame.horizon)


def _evaluate(
    script: Script,
    stretches: Iterator[tuple[Array, Array]],
    name: str,
    arithmetic: Arithmetic,
    record: bool,
) -> Run:
    frame = script.frame
    G, D, origin, table = map(arithmetic.array, (frame.G, frame.D, frame.origin, script.table))
    u = frame.minimiser(script.total, arithmetic)
    regret, points, gradients = arithmetic.number(0), [], []
    # The program runs outside the precision, which it may be setting for itself.
    for schedule, plays in stretches:
        with arithmetic.precision():
            x = arithmetic.array(plays)
            y, linear, curvature = (x - origin) / D, table[schedule, :-1], table[schedule, -1:]
            regret += ((y - u) * (curvature * (y + u) / 2 + linear)).sum()
            if record:
                points.append(x)
                gradients.append((curvature * y + linear) * G)
    with arithmetic.precision():
        regret, comparator = regret * G[0] * D[0], origin + D * u
    kept = None
    if record:
        kept = {"x": np.vstack(points), "g": np.vstack(gradients), **script.losses(arithmetic)}
    return Run(script.source, name, arithmetic, regret, comparator, {}, kept, transcript=True)
