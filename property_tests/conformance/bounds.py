"""The proved bounds, evaluated on a subject's own plays. The statements are those of the proofs."""

from collections.abc import Callable
from functools import cache

from regretcheck.core.compiler.evaluation.assessment import assess
from regretcheck.core.compiler.evaluation.model import Model
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.core.runs.run import Run
from regretcheck.proofs.catalogue import CLAIMS
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import INT, VECTOR, Term, fresh
from regretcheck.proofs.notation import binding, match
from regretcheck.proofs.paper.quantities import expert_regret, meta_regret
from regretcheck.proofs.setting import regret
from regretcheck.property_tests.conformance.report import Fault
from regretcheck.property_tests.conformance.tally import Held, Outcome, Skipped

# What each check's claims put a bound on.
BOUNDED: dict[str, Callable[[], Term]] = {
    "regret-bound": lambda: regret(fresh(VECTOR)),
    "meta-bound": lambda: meta_regret(fresh(INT)),
    "expert-bound": lambda: expert_regret(fresh(INT), fresh(VECTOR)),
}


@cache
def proved_bounds(check: str, learner: str) -> tuple[Claim, ...]:
    return tuple(
        claim
        for claim in CLAIMS.values()
        if claim.learner == learner and claim.kind != "step" and claim.has_proof
        if match(BOUNDED[check](), _bounded_side(claim.formula)) is not None
    )


def _bounded_side(formula: Term) -> Term:
    """The left side of a statement's conclusion."""
    while formula.op in ("forall", "implies"):
        formula = binding(formula).body if formula.op == "forall" else formula.args[1]
    return formula.args[0]


def evaluate(claims: tuple[Claim, ...], run: Run, experts: Array | None, slack: float) -> Outcome:
    """`slack` is how far a bound may fail, relative to the size of its terms."""
    game, held = run.game, []
    for claim in claims:
        assessment = assess(claim.formula, Model.of(run, claim.theory, experts), slack)
        if assessment.outcome == "violated" and (case := assessment.case):
            left, right, expert = float(case.left), float(case.right), case.where.get("expert")
            whose = "" if expert is None else f" for expert {expert}"
            message = f"{claim.id} fails{whose}: {left:.6g} is above the bound {right:.6g}"
            expert = None if expert is None else int(expert)
            return Fault(message, game.horizon, expert=expert, expected=right, actual=left)
        held += [claim.id] * (assessment.outcome == "holds")
    if not held:
        return Skipped(f"the premises of {', '.join(claim.id for claim in claims)} are not met")
    return Held(game.horizon, tuple(held))
