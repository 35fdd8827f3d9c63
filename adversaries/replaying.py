"""One statement on one game, as a result that people and programs can read."""

import math
import textwrap
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import flint
import numpy as np

from regretcheck.adversaries.certification import certify, model_of
from regretcheck.adversaries.prefixes import Curve, curve, estimate
from regretcheck.adversaries.target import Target
from regretcheck.core.arithmetic import FLOAT64, Arb, Arithmetic, Number
from regretcheck.core.digits import certain_digits
from regretcheck.core.errors import InputError, Undecided
from regretcheck.core.game import Game
from regretcheck.core.gamefile import game_to_json
from regretcheck.core.learners import BuiltIn
from regretcheck.core.play import Misbehaved, play
from regretcheck.core.rationals import approximately
from regretcheck.core.run import Progress
from regretcheck.proofs.evaluation import Assessment, Case, assess
from regretcheck.proofs.kernel.terms import Term

DIGITS = 10
FLOAT_DIGITS = 6
LARGEST_EXPONENT = 2**18


@dataclass(frozen=True)
class Replay:
    """`comparison` is the part of the statement that decides it, at the expert, round or point
    in `where`. If `certified`, its sides `left` and `right` show only digits that ball arithmetic
    of `bits` bits has established. Otherwise they come from float64, and decide nothing.

    With `about_program`, the result is about a float64 program's plays, and not about an
    algorithm over the reals.
    """

    outcome: Literal["holds", "violated", "undecided", "misbehaved"]
    statement: Term
    learner: str
    game: Game = field(repr=False)
    about_program: bool
    certified: bool = False
    bits: int | None = None
    comparison: str | None = None
    where: dict[str, Any] = field(default_factory=dict)
    left: str | None = None
    right: str | None = None
    ratio: float | None = None  # left over right, if the right side is positive
    reason: str = ""
    curve: Curve = field(default=Curve(), repr=False)

    @property
    def subject(self) -> str:
        """The claim's id, or else the statement."""
        bound = self.game.bound and f"R ≤ {self.game.bound}"
        return self.game.claim or bound or str(self.statement)

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "statement": str(self.statement),
            "claim": self.game.claim,
            "bound": self.game.bound,
            "game": game_to_json(self.game),
            "curve": {name: list(values) for name, values in asdict(self.curve).items()},
        }

    def details(self) -> list[str]:
        """The lines under a headline: the game, the comparison and its sides."""
        game = self.game
        constants = {"G": game.G, "D": game.D, "λ": game.lam, "δ": game.delta}
        listed = ", ".join(f"{name} = {approximately(value)}" for name, value in constants.items())
        rows = {"game": f"T = {game.horizon}, d = {game.dimension}, {game.domain.kind}, {listed}"}
        if self.comparison:
            rows["compares"] = self.comparison
            rows["at"] = ", ".join(_place(*pair) for pair in self.where.items())
            rows |= {"left": str(self.left), "right": str(self.right)}
            rows["ratio"] = "" if self.ratio is None else f"{self.ratio:.6g}"
            rows["digits"] = (
                f"certified in ball arithmetic at {self.bits} bits"
                + ", for this program's float plays" * self.about_program
                if self.certified
                else "float64, not certified"
            )
        return [f"  {name:<9}{text}" for name, text in rows.items() if text]

    def __str__(self) -> str:
        says = {"holds": "holds", "violated": "is violated", "undecided": "is undecided"}
        headline = (
            f"{self.learner} misbehaved"
            if self.outcome == "misbehaved"
            else f"{self.subject} {says[self.outcome]} for {self.learner} on this game"
        )
        return "\n".join([headline + (self.reason and f": {self.reason}") + ".", *self.details()])

    def _repr_markdown_(self) -> str:
        return in_notebook(self.statement, str(self))


def in_notebook(statement: Term, account: str) -> str:
    """The statement as mathematics. The account is a code block, since it holds a user's text."""
    return f"{statement._repr_latex_()}\n\n{textwrap.indent(account, '    ')}"


def replay_game(target: Target, game: Game, progress: Progress | None = None) -> Replay:
    """Decide the target on the game. A game outside its hypotheses is an `InputError`."""
    try:
        certificate = certify(target.statement, game, target.learner, progress)
    except Misbehaved as misbehaviour:
        if unmet := unmet_hypothesis(target.statement, game):
            raise _outside(target, unmet) from None
        return _replay(target, game, "misbehaved", reason=str(misbehaviour))
    assessment = certificate.assessment
    outcome, reason = assessment.outcome, assessment.reason
    if outcome == "inapplicable":
        raise _outside(target, reason)
    if outcome == "undecided" and target.proved:
        outcome, reason = "holds", "the sides tie, and the kernel accepts the claim's proof"
    elif outcome == "undecided":
        reason = reason or f"{certificate.bits} bits of precision do not tell the sides apart"
    sides = _sides(assessment.case, certificate.run.arithmetic)
    return _replay(target, game, outcome, reason=reason, curve=curve(target, game), **sides)


def estimate_game(target: Target, game: Game, reason: str = "") -> Replay:
    """The same in float64, where nothing counts as violated."""
    assessment = Assessment("undecided", math.nan)
    with suppress(Undecided, Misbehaved):
        assessment = estimate(target, game)
    outcome = "holds" if assessment.outcome == "holds" and not reason else "undecided"
    sides = _sides(assessment.case, FLOAT64)
    return _replay(target, game, outcome, reason=reason, curve=curve(target, game), **sides)


def unmet_hypothesis(statement: Term, game: Game, learner: str | BuiltIn = "ogd") -> str:
    """Why the game lies outside the claim, if it does. `ogd` stands in for a failed learner."""
    with suppress(InputError, Undecided):
        assessment = assess(statement, model_of(play(game, learner, record=True)))
        if assessment.outcome == "inapplicable":
            return assessment.reason
    return ""


def _replay(target: Target, game: Game, outcome: Any, **findings: Any) -> Replay:
    about_program = not isinstance(target.learner, BuiltIn) or target.learner.full_matrix
    return Replay(
        outcome,
        target.statement,
        target.learner_name,
        target.label(game),
        about_program,
        **findings,
    )


def _outside(target: Target, reason: str) -> InputError:
    name = target.claim.id if target.claim else "the statement"
    return InputError(f"the game lies outside {name}: {reason}")


def _sides(case: Case | None, arithmetic: Arithmetic) -> dict[str, Any]:
    if case is None:
        return {}
    certified = isinstance(arithmetic, Arb)
    with arithmetic.precision(), np.errstate(all="ignore"):
        left, right = arithmetic.number(case.left), arithmetic.number(case.right)
        ratio = float(left / right) if right > 0 else math.nan
        digits = DIGITS if certified else FLOAT_DIGITS
        while (
            certified
            and (left < right or left > right)
            and _text(left, digits) == _text(right, digits)
        ):
            digits *= 2
        return {
            "certified": certified,
            "bits": arithmetic.bits,
            "comparison": case.comparison,
            "where": {name: _plain(value) for name, value in case.where.items()},
            "left": _text(left, digits),
            "right": _text(right, digits),
            "ratio": ratio if math.isfinite(ratio) else None,
        }


def _text(number: Number, digits: int) -> str:
    ball = flint.arb(number)
    parts = (part.man_exp()[1] for part in (ball.mid(), ball.rad()))
    if ball.is_finite() and all(abs(exponent) < LARGEST_EXPONENT for exponent in parts):
        return certain_digits(number, digits)
    return str(ball.str(digits))  # With a radius, and without writing out a number like exp(1e30).


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(coordinate) for coordinate in value]
    return value if isinstance(value, int) else _text(value, FLOAT_DIGITS)


def _place(name: str, value: Any) -> str:
    if isinstance(value, list):
        return f"{name} = ({', '.join(value[:8])}{', ...' * (len(value) > 8)})"
    return f"{name} {value}" if len(name) > 2 else f"{name} = {value}"
