"""A certified counterexample, in the words and digits that every report uses."""

import shlex
from dataclasses import dataclass
from typing import Any

from regretcheck.adversaries.certification import Certificate
from regretcheck.core.games.game import Game
from regretcheck.core.games.gamefile import game_to_json
from regretcheck.core.numbers.digits import certain_digits, telling_digits
from regretcheck.proofs.catalogue import CLAIMS
from regretcheck.proofs.claims import Claim


@dataclass(frozen=True)
class Counterexample:
    """Numbers are decimal strings, in which every digit is certain."""

    witness: str
    game: dict[str, Any]
    rounds: int
    regret: str
    where: dict[str, int | str]
    comparison: str
    left: str
    right: str
    bits: int
    about_a_program: bool  # the learner ran in float64, and its plays were then taken as exact
    command: str

    @staticmethod
    def of(claim: Claim, certificate: Certificate, digits: int = 10) -> "Counterexample":
        run, case = certificate.run, certificate.assessment.case
        assert case is not None and claim.witness is not None and isinstance(run.game, Game)
        return Counterexample(
            str(claim.witness),
            game_to_json(run.game),
            run.game.horizon,
            certain_digits(run.regret, digits),
            {role: _written(value) for role, value in case.where.items()},
            case.comparison,
            *telling_digits(case.left, case.right, digits),
            certificate.bits,
            run.transcript,
            _command(claim),
        )

    @property
    def sides(self) -> str:
        """The two sides, with the relation that really holds between them."""
        return f"{self.left} {'≠' if ' = ' in self.comparison else '>'} {self.right}"

    @property
    def account(self) -> str:
        at = ", ".join(f"{role} = {value}" for role, value in self.where.items())
        program = " That is about the float64 program." * self.about_a_program
        return (
            f"The game {self.witness} has T = {self.rounds} and meets Assumptions 1-3. "
            f"The regret is {self.regret}. {f'At {at} the' if at else 'The'} two sides are "
            f"{self.sides}, certified in ball arithmetic at {self.bits} bits.{program}"
        )


def _command(claim: Claim) -> str:
    """The command line knows only the catalogue's claims."""
    if claim.id in CLAIMS and CLAIMS[claim.id].statement is claim.statement:
        return shlex.join(["regretcheck", "replay", str(claim.witness), "--claim", claim.id])
    return f"regretcheck.replay({str(claim.witness)!r}, claim)"


def _written(value: Any) -> int | str:
    if isinstance(value, list):
        return f"({', '.join(certain_digits(entry, 6) for entry in value)})"
    return value if isinstance(value, int) else certain_digits(value, 6)
