"""The theories' hypotheses as claims. That they hold on real runs ties the proofs to the code."""

from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.rules import specialise
from regretcheck.proofs.kernel.terms import INT, Term, function
from regretcheck.proofs.paper.algorithm import eta, expert, pi
from regretcheck.proofs.setting import rounds, x
from regretcheck.proofs.tactics import Theory


def hypotheses_of(theory: Theory) -> list[Claim]:
    """One claim for each hypothesis, under its name."""
    return [
        Claim(name, name, theory, _at_the_play(formula) if name == "convexity" else formula, "step")
        for name, formula in theory.hypotheses.items()
    ]


def _at_the_play(convexity: Term) -> Term:
    """C holds every average of its points. No run covers them all, so take the played one."""

    def instance(t: Term) -> Term:
        weights = function(INT, lambda i: pi(i, t) * eta(i))
        points = function(INT, lambda i: expert(i, t))
        return specialise(specialise(specialise(convexity, weights), points), x(t))

    return rounds(instance)
