"""Deciding a statement on one game, in ball arithmetic at whatever precision that takes."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import as_file, files
from os import PathLike
from pathlib import Path

import flint
import numpy as np
from numpy.typing import ArrayLike

from regretcheck.adversaries.target import Target
from regretcheck.core.compiler.evaluation import Assessment, assess
from regretcheck.core.games.game import Game, Problem
from regretcheck.core.games.gamefile import load_game
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.learners.referee import DOUBLE
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import Arb, Array
from regretcheck.core.numbers.precision import with_rising_precision
from regretcheck.core.runs.run import Progress, Run

TIE_ATTEMPTS = 4  # no precision separates two equal sides, so stop well short of the budget
TWINS = 2
_WITNESSES = files("regretcheck.adversaries") / "witnesses"


@dataclass(frozen=True)
class Certificate:
    """A statement assessed on a run in Arb. If it is `undecided` with no `reason`, it is a tie."""

    assessment: Assessment
    run: Run

    @property
    def violated(self) -> bool:
        return self.assessment.outcome == "violated"

    @property
    def bits(self) -> int:
        return self.run.arithmetic.bits

    @property
    def doubt(self) -> str:
        return (
            self.assessment.reason or f"{self.bits} bits of precision do not tell the sides apart"
        )


def certify(target: Target, game: Game, progress: Progress | None = None) -> Certificate:
    """Raises `Undecided` if the run itself cannot be enclosed within the precision budget."""
    ties = 0

    def attempt(arithmetic: Arb) -> Certificate | None:
        nonlocal ties
        run = target.play(game, arithmetic, progress)
        assessment = target.judge(run)
        if assessment.outcome == "violated" and run.transcript:
            return Certificate(_beyond_rounding(target, game, run, assessment), run)
        ties += assessment.outcome == "undecided"
        settled = assessment.outcome != "undecided" or assessment.tried or ties == TIE_ATTEMPTS
        return Certificate(assessment, run) if settled else None

    return with_rising_precision(attempt)


def stored_witness(name: str) -> Game:
    with as_file(_WITNESSES / f"{name}.json") as path:
        return load_game(path)


def stored_witnesses() -> list[str]:
    return sorted(file.name.removesuffix(".json") for file in _WITNESSES.iterdir())


def find_game(name: str | PathLike[str]) -> Game:
    """The game in this file, or if there is no such file the stored witness of this name."""
    is_stored = not Path(name).is_file() and str(name) in stored_witnesses()
    return stored_witness(str(name)) if is_stored else load_game(name)


def _beyond_rounding(target: Target, game: Game, run: Run, violation: Assessment) -> Assessment:
    """A float program's violation counts if rounding can neither explain it nor undo it."""

    def survives(one: Run) -> bool:
        return assess(target.statement, target.model(_widened(game, one))).outcome == "violated"

    if not survives(run):
        drift = run.excursion + game.horizon * run.rounding
        reason = f"rounding may have moved a float play by {drift:.2g}, which could explain the gap"
        return replace(violation, outcome="undecided", reason=reason)
    for seed in range(TWINS):
        twin = replace(target, learner=partial(_Nudged, target.learner, seed))
        with suppress(Misbehaved):
            if not survives(twin.play(game, run.arithmetic)):
                reason = "the gap closes when the gradients change by a few roundings"
                return replace(violation, outcome="undecided", reason=reason)
    return violation


def _widened(game: Game, run: Run) -> Run:
    """The run in balls that allow each play its excursion from C and t roundings by round t."""
    number, T = run.arithmetic.number, game.horizon
    curvature = number(max(loss.curvature for _, loss, _ in game.sequence.written()))

    def move(t: float) -> flint.arb:
        return flint.arb(0, run.excursion + t * run.rounding)

    regret = run.regret + T * move((T + 1) / 2) * (number(game.G) + curvature * move(T))
    if run.record is None:
        return replace(run, regret=regret)
    moves = np.array([[move(t)] for t in range(1, T + 1)])
    record = {"x": run.record["x"] + moves, "g": run.record["g"] + curvature * moves}
    final = {key: value + move(T + 1) for key, value in run.final.items()}
    return replace(run, regret=regret, record={**run.record, **record}, final=final)


class _Nudged:
    """A learner whose gradients are a few roundings short, to show errors that it amplifies."""

    def __init__(self, factory: Factory, seed: int, problem: Problem) -> None:
        self._learner, self._rng = factory(problem), np.random.default_rng(seed)

    def predict(self) -> ArrayLike:
        return self._learner.predict()

    def update(self, gradient: Array) -> None:
        self._learner.update(gradient * (1 - DOUBLE * self._rng.integers(4, size=len(gradient))))
