"""Deciding a statement on one game, in ball arithmetic at whatever precision that takes."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import as_file, files

import flint

from regretcheck.core.arithmetic import Arb
from regretcheck.core.game import Game
from regretcheck.core.gamefile import load_game
from regretcheck.core.learners import BuiltIn, learner_name
from regretcheck.core.play import play
from regretcheck.core.precision import with_rising_precision
from regretcheck.core.run import Progress, Run
from regretcheck.core.stepwise import Factory
from regretcheck.proofs.evaluation import Assessment, Model, assess, needs_record
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import subterms
from regretcheck.proofs.setting import squares

TIE_ATTEMPTS = 4  # no precision separates two equal sides, so stop well short of the budget
# The v of these learners is Σg². That of RMSProp and SAdam is not, though it has the same name.
_KEEP_SQUARES = "adagrad", "sc-adagrad"
_WITNESSES = files("regretcheck.adversaries") / "witnesses"


@dataclass(frozen=True)
class Certificate:
    """A statement assessed on a run in Arb.

    Its outcome is `undecided` for a tie, and for a violation by a float program that is no larger
    than the rounding of its plays can explain. Only the second has a `reason`.
    """

    assessment: Assessment
    run: Run

    @property
    def violated(self) -> bool:
        return self.assessment.outcome == "violated"

    @property
    def bits(self) -> int:
        return self.run.arithmetic.bits


def certify(
    statement: Term, game: Game, learner: str | Factory, progress: Progress | None = None
) -> Certificate:
    """Raises `Undecided` if the run itself cannot be enclosed within the precision budget."""
    ties = 0

    def attempt(arithmetic: Arb) -> Certificate | None:
        nonlocal ties
        run = play(game, learner, arithmetic, wants_record(statement, learner), progress)
        assessment = assess(statement, model_of(run))
        if assessment.outcome == "violated" and run.transcript:
            return Certificate(_beyond_slack(statement, game, run, assessment), run)
        ties += assessment.outcome == "undecided"
        settled = assessment.outcome != "undecided" or ties == TIE_ATTEMPTS
        return Certificate(assessment, run) if settled else None

    return with_rising_precision(attempt)


def wants_record(statement: Term, learner: str | Factory) -> bool:
    """Whether the statement speaks of more than this learner's final state shows."""
    return needs_record(statement) or (_has_squares(statement) and not _keeps_squares(learner))


def model_of(run: Run) -> Model:
    """The run's model, in which Σg² comes from the gradients unless the learner keeps it."""
    model = Model.of(run)
    if _keeps_squares(run.learner) and not run.transcript:
        return model
    return replace(model, values={k: v for k, v in model.values.items() if k is not squares})


def stored_witness(name: str) -> Game:
    with as_file(_WITNESSES / f"{name}.json") as path:
        return load_game(path)


def stored_witnesses() -> list[str]:
    return sorted(file.name.removesuffix(".json") for file in _WITNESSES.iterdir())


def _beyond_slack(statement: Term, game: Game, run: Run, violation: Assessment) -> Assessment:
    """Float plays stray from C. A violation counts if it survives every move of that size."""
    if assess(statement, model_of(_widened(game, run))).outcome == "violated":
        return violation
    reason = f"moving each float play by its slack of {run.excursion:.2g} could explain the gap"
    return replace(violation, outcome="undecided", reason=reason)


def _widened(game: Game, run: Run) -> Run:
    """The run in balls that also hold the nearest plays in C, their gradients and regret."""
    number = run.arithmetic.number
    move = flint.arb(0, run.excursion)
    curvature = number(max(loss.curvature for _, loss, _ in game.sequence.written()))
    regret = run.regret + game.horizon * move * (number(game.G) + curvature * move)
    record = run.record and {
        **run.record,
        "x": run.record["x"] + move,
        "g": run.record["g"] + curvature * move,
    }
    return replace(run, regret=regret, record=record)


@cache
def _has_squares(statement: Term) -> bool:
    return any(part is squares for part in subterms(statement))


def _keeps_squares(learner: str | Factory) -> bool:
    built_in = isinstance(learner, str | BuiltIn)
    return built_in and learner_name(learner).partition(":")[0] in _KEEP_SQUARES
