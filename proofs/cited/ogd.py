"""Online gradient descent, for convex losses."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.analysis import sqrt_increment, sqrt_monotone, sqrt_of_zero
from regretcheck.proofs.cited.descent import (
    excess_loss,
    gradient_step_price,
    projected_update,
)
from regretcheck.proofs.kernel.terms import INT, Term, coerce
from regretcheck.proofs.notation import points, sqrt, t
from regretcheck.proofs.setting import D, G, T, assumption_2, distance2, g, lam, regret, x
from regretcheck.proofs.sums import telescope
from regretcheck.proofs.tactics import Fact, Hint, qed

ogd = Algorithm("ogd", "Gradient descent with the step D/(G√t)")
ogd.define(x(t + 1), project(x(t) - D / (G * sqrt(t)) * g(t)))
update = projected_update(ogd)

BOUND = ogd.claim(
    "ogd-bound",
    points(lambda u: regret(u) <= 3 * G * D * sqrt(T) / 2),
    title="R ≤ (3/2)GD√T for ogd",
    kind="cited",
)


@BOUND.proof
def _(u: Term) -> Fact:
    def potential(t: Term) -> Term:
        return G * sqrt(t) * (3 * D**2 - distance2(x(t + 1), u)) / (2 * D)

    def one_round(t: Term) -> list[Hint | Term]:
        return [
            gradient_step_price(t, u, D / (G * sqrt(t)), update(t)),
            lam * distance2(x(t), u),
            assumption_2(x(t), u) * sqrt_monotone(t - 1, t) * (G / D),
            sqrt_increment(t - 1, t) * (G * D),
        ]

    telescoped = telescope(lambda t: excess_loss(t, u), potential, T, one_round)
    return qed(telescoped, sqrt_of_zero(coerce(0, INT)), G * sqrt(T) * distance2(x(T + 1), u) / D)
