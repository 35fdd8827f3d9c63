"""A paper as a value: its algorithms, its claims, and the words of its report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import subterms


@dataclass(frozen=True)
class Paper:
    """`repair` says how to mend it, and `repaired` is what then holds. `notation` explains its
    indices, and `common` names the abbreviations that nearly every statement has. `checks` has
    the proved bounds that an implementation is held to, beside those on its regret, and
    `misreadings` the equations that one might have in place of the paper's.
    """

    title: str
    source: str = ""
    learners: tuple[Algorithm, ...] = ()
    statements: tuple[Claim, ...] = ()
    steps: tuple[Claim, ...] = ()
    repair: str = ""
    repaired: Claim | None = None
    notation: str = ""
    common: tuple[str, ...] = ()
    checks: Mapping[str, tuple[Claim, ...]] = field(default_factory=dict)
    misreadings: Mapping[str, tuple[Term, Any]] = field(default_factory=dict)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return *self.statements, *self.steps

    def steps_of(self, claim: Claim) -> list[Claim]:
        """The lines of the proof of a statement, or of the one that it is a case of."""
        served = {claim.id, claim.serves} if claim in self.statements else set()
        return [step for step in self.steps if step.serves in served]

    def cited_by(self, step: Claim) -> list[Claim]:
        """The statements that are premises of the step."""
        parts = subterms(step.statement) if step.statement is not None else ()
        premises = {part.args[0] for part in parts if part.op == "implies"}
        return [claim for claim in self.statements if claim.statement in premises]
