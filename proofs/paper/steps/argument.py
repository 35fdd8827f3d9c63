"""A run of displayed lines, each of which may rely on those before it."""

from dataclasses import dataclass, field, replace

from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import Term, implies
from regretcheck.proofs.paper.algorithm import PAPER


@dataclass
class Argument:
    """`premises` starts with the cited lemmas that do not always hold, and gains each challenged
    line. Every other earlier line is proved from these, so a run that meets them meets it too.
    """

    serves: Claim
    premises: list[Term] = field(default_factory=list)
    steps: list[Claim] = field(default_factory=list)

    def step(self, id: str, title: str, statement: Term | None, **notes: str) -> Claim:
        """A line to be proved. Its statement lists the premises that it needs."""
        claim = Claim(id, title, PAPER, statement, "step", self.serves.id)
        self.steps.append(replace(claim, **notes))  # type: ignore[arg-type]
        return self.steps[-1]

    def challenge(self, id: str, title: str, line: Term, witness: str, **notes: str) -> Claim:
        """A line to be refuted, on a run that meets every premise so far."""
        claim = self.step(id, title, implies(*self.premises, line), witness=witness, **notes)
        self.premises.append(line)
        return claim

    def correction(self, wrong: Claim, title: str, statement: Term) -> Claim:
        """What is true in the place of a challenged line."""
        self.repaired_by(wrong, f"{wrong.id}-corrected")
        return self.step(f"{wrong.id}-corrected", title, statement)

    def other_reading(self, challenged: Claim, title: str, statement: Term) -> Claim:
        """What the challenged line could mean as well."""
        other = self.step(f"{challenged.id}-corrected", title, statement)
        self.steps[self.steps.index(challenged)] = replace(challenged, other_readings=(other,))
        return other

    def repaired_by(self, wrong: Claim, id: str) -> None:
        self.steps[self.steps.index(wrong)] = replace(wrong, repairs=(id,))
