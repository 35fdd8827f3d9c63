"""Deciding a statement on one game, in ball arithmetic at whatever precision that takes."""

from dataclasses import dataclass
from importlib.resources import as_file, files

from regretcheck.core.arithmetic import Arb
from regretcheck.core.game import Game
from regretcheck.core.gamefile import load_game
from regretcheck.core.play import play
from regretcheck.core.precision import with_rising_precision
from regretcheck.core.run import Progress, Run
from regretcheck.core.stepwise import Factory
from regretcheck.proofs.evaluation import Assessment, Model, assess, needs_record
from regretcheck.proofs.kernel.terms import Term

TIE_ATTEMPTS = 4  # no precision separates two equal sides, so stop well short of the budget


@dataclass(frozen=True)
class Certificate:
    """A statement assessed on a run in Arb. Its outcome is `undecided` only for a tie."""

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
        run = play(game, learner, arithmetic, needs_record(statement), progress)
        assessment = assess(statement, Model.of(run))
        ties += assessment.outcome == "undecided"
        settled = assessment.outcome != "undecided" or ties == TIE_ATTEMPTS
        return Certificate(assessment, run) if settled else None

    return with_rising_precision(attempt)


def stored_witness(name: str) -> Game:
    with as_file(files("regretcheck.adversaries") / "witnesses" / f"{name}.json") as path:
        return load_game(path)
