"""The proved bounds, evaluated on a subject's own plays. The statements are those of the proofs."""

from regretcheck.core.compiler.evaluation.assessment import assess
from regretcheck.core.compiler.evaluation.model import Model
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.core.runs.guarantees import regret_bounds
from regretcheck.core.runs.run import Run
from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.catalogue import PAPER
from regretcheck.proofs.claims import Claim
from regretcheck.property_tests.conformance.report import Fault
from regretcheck.property_tests.conformance.tally import Held, Outcome, Skipped

CHECKS = "regret-bound", *PAPER.checks


def proved_bounds(check: str, learner: Algorithm) -> tuple[Claim, ...]:
    if check == "regret-bound":
        return regret_bounds(learner)
    return tuple(it for it in PAPER.checks[check] if it.theory.algorithm == learner)


def evaluate(claims: tuple[Claim, ...], run: Run, experts: Array | None, slack: float) -> Outcome:
    """`slack` is how far a bound may fail, relative to the size of its terms."""
    game, held = run.script.frame, []
    for claim in claims:
        assessment = assess(claim.formula, Model.of(run, claim.theory.algorithm, experts), slack)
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
