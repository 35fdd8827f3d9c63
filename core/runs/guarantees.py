"""The best regret bound that the catalogue's proofs give a learner, evaluated on a run."""

from dataclasses import dataclass

from regretcheck.core.compiler.evaluation import Model, assess, needs_record
from regretcheck.core.numbers.arithmetic import Number
from regretcheck.core.runs.run import Run
from regretcheck.proofs.catalogue import CLAIMS
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import binding
from regretcheck.proofs.setting import regret


@dataclass(frozen=True)
class Guarantee:
    """A bound with the id of its claim, or the reason why there is none."""

    bound: Number | None
    claim: str | None = None
    reason: str = ""


def guarantee(run: Run) -> Guarantee:
    """Only claims with a proof script count. `verify` is what replays those."""
    model, bounds, reason = Model.of(run), [], "no proved bound"
    for claim in filter(_bounds_regret, CLAIMS.values()):
        if claim.learner == run.learner:
            assessment = assess(claim.formula, model)
            if assessment.case:
                bounds.append((assessment.case.right, claim.id))
            else:
                reason = f"no proved bound applies: {claim.id}: {assessment.reason}"
    return Guarantee(*min(bounds)) if bounds else Guarantee(None, reason=reason)


def _bounds_regret(claim: Claim) -> bool:
    if claim.kind == "step" or not claim.has_proof or not claim.learner:
        return False
    if needs_record(claim.formula, claim.learner):
        return False
    conclusion = _conclusion(claim.formula)
    return conclusion.op == "le" and regret.arguments(conclusion.args[0]) is not None


def _conclusion(formula: Term) -> Term:
    if formula.op == "forall":
        return _conclusion(binding(formula).body)
    return _conclusion(formula.args[1]) if formula.op == "implies" else formula
