"""One statement on one game, as a result that people and programs can read."""

import math
import re
import shlex
import textwrap
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from os import PathLike
from typing import Any, Literal

import numpy as np

from regretcheck.adversaries.certification import certify
from regretcheck.adversaries.prefixes import Curve, curve
from regretcheck.adversaries.target import Target
from regretcheck.core.compiler.evaluation import Assessment, Case
from regretcheck.core.games.game import Game
from regretcheck.core.games.gamefile import game_to_json
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.learners.loading import file_of, is_built_in
from regretcheck.core.numbers.arithmetic import FLOAT64, Arb, Arithmetic
from regretcheck.core.numbers.digits import certain_digits, telling_digits
from regretcheck.core.runs.run import Progress
from regretcheck.proofs.catalogue import LEARNERS, STAND_IN
from regretcheck.proofs.errors import InputError, Undecided
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.rationals import approximately

DIGITS = 10
FLOAT_DIGITS = 6


@dataclass(frozen=True)
class Replay:
    """`comparison` is the part of the statement that decides it, at the expert, round or point
    in `where`. If `certified`, its sides `left` and `right` show only digits that ball arithmetic
    of `bits` bits has established. Otherwise they come from float64, and decide nothing.

    With `about_program`, the result is about a float64 program's plays, and not about an
    algorithm over the reals. `tried` has the points at which an undecided ∀ was found true.
    `reading` is that of the claim, if its text allows others.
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
    tried: tuple[Any, ...] = field(default=(), repr=False)
    reading: str = ""
    curve: Curve = field(default=Curve(), repr=False)

    @property
    def subject(self) -> str:
        """The claim's id, or else the statement."""
        bound = self.game.bound and f"R ≤ {self.game.bound}"
        return self.game.claim or bound or str(self.statement)

    @property
    def file_stem(self) -> str:
        name = (self.game.claim or self.learner).rpartition(".py:")[2]
        return re.sub(r"[^\w.]+", "-", name).strip(".-")[:80] or "game"

    def command(self, path: str | PathLike[str]) -> str:
        """The command that replays the game from this file."""
        game, words = self.game, ["regretcheck", "replay", str(path)]
        words += ["--claim", str(game.claim)] * bool(file_of(game.claim))
        words += (
            ["--learner", game.learner] if game.learner and not is_built_in(game.learner) else []
        )
        return shlex.join(words)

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
            rows["tried"] = _listed([_point(point) for point in self.tried])
            rows["digits"] = (
                f"certified in ball arithmetic at {self.bits} bits"
                + ", for this program's float plays" * self.about_program
                if self.certified
                else "float64, not certified"
            )
        rows["reading"] = self.reading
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
        certificate = certify(target, game, progress)
    except Misbehaved as misbehaviour:
        if unmet := why_outside(target, game):
            raise _outside(target, unmet) from None
        return _replay(target, game, "misbehaved", reason=str(misbehaviour))
    assessment, run = certificate.assessment, certificate.run
    outcome, reason = assessment.outcome, assessment.reason
    if outcome == "inapplicable":
        raise _outside(target, reason)
    if outcome == "undecided" and target.proved and not target.hypotheses.unmet(target.model(run)):
        outcome, reason = "holds", "the run alone leaves it open, but the kernel accepts its proof"
    elif outcome == "undecided":
        reason = certificate.doubt
    sides = _sides(assessment.case, run.arithmetic)
    tried = tuple(map(_plain, assessment.tried)) if outcome == "undecided" else ()
    plot = curve(target, game)
    return _replay(target, game, outcome, reason=reason, tried=tried, curve=plot, **sides)


def estimate_game(target: Target, game: Game, reason: str = "") -> Replay:
    """The same in float64, where nothing counts as violated, and no sample as all points."""
    assessment = Assessment("undecided", math.nan)
    with suppress(Undecided, Misbehaved):
        assessment = target.assess(game)
    holds = assessment.outcome == "holds" and not (reason or assessment.sampled)
    sides = _sides(assessment.case, FLOAT64)
    outcome = "holds" if holds else "undecided"
    return _replay(target, game, outcome, reason=reason, curve=curve(target, game), **sides)


def why_outside(target: Target, game: Game) -> str:
    """Why the game lies outside the target whoever plays it, if it does. This spares a learner
    that has failed from blame on such a game.
    """
    stand_in = Target(target.conditional, LEARNERS[STAND_IN])
    with suppress(InputError, Undecided):
        if (assessment := stand_in.assess(game)).outcome == "inapplicable":
            return assessment.reason
    return ""


def _replay(target: Target, game: Game, outcome: Any, **findings: Any) -> Replay:
    about_program = target.algorithm is None or target.algorithm.full_matrix
    return Replay(
        outcome,
        target.statement,
        target.learner_name,
        target.label(game),
        about_program,
        reading=target.claim.reading if target.claim and target.claim.other_readings else "",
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
        shown = certain_digits(left, FLOAT_DIGITS), certain_digits(right, FLOAT_DIGITS)
        shown = telling_digits(left, right, DIGITS) if certified else shown
        return {
            "certified": certified,
            "bits": arithmetic.bits,
            "comparison": case.comparison,
            "where": {name: _plain(value) for name, value in case.where.items()},
            "left": shown[0],
            "right": shown[1],
            "ratio": ratio if math.isfinite(ratio) else None,
        }


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(coordinate) for coordinate in value]
    return value if isinstance(value, int) else certain_digits(value, FLOAT_DIGITS)


def _place(name: str, value: Any) -> str:
    return f"{name} {value}" if len(name) > 2 else f"{name} = {_point(value)}"


def _point(value: Any) -> str:
    return f"({_listed(value)})" if isinstance(value, list) else str(value)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:8]) + ", ..." * (len(items) > 8)
