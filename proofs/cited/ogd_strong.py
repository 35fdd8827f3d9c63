"""Online gradient descent, for λ-strongly convex losses."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.analysis import ln_concave, ln_nonnegative
from regretcheck.proofs.cited.descent import (
    excess_loss,
    gradient_step_price,
    projected_update,
)
from regretcheck.proofs.kernel.terms import INT, Term, coerce, implies, total
from regretcheck.proofs.notation import every, ln, points, t
from regretcheck.proofs.setting import G, T, distance2, g, lam, regret, x
from regretcheck.proofs.sums import empty_sum, last_summand
from regretcheck.proofs.tactics import Fact, Hint, by_induction, qed

ogd_strong = Algorithm("ogd-strong", "Gradient descent with the step 1/(λt)")
ogd_strong.requires(lam > 0)
ogd_strong.define(x(t + 1), project(x(t) - 1 / (lam * t) * g(t)))
update = projected_update(ogd_strong)

BOUND = ogd_strong.claim(
    "ogd-strong-bound",
    implies(lam > 0, points(lambda u: regret(u) <= G**2 / (2 * lam) * (1 + ln(T)))),
    title="R ≤ G²(1 + ln T)/(2λ) for ogd-strong",
    kind="cited",
)


@BOUND.proof
def _(_: Fact, u: Term) -> Fact:
    def excess(t: Term) -> Term:
        return excess_loss(t, u)

    def so_far(n: Term) -> Term:
        left = lam * n / 2 * distance2(x(n + 1), u)
        return total(1, n, excess) + left <= G**2 / (2 * lam) * (1 + ln(n))

    def played(t: Term) -> list[Hint]:
        return [last_summand(1, t, excess), gradient_step_price(t, u, 1 / (lam * t), update(t))]

    one, scale = coerce(1, INT), G**2 / lam
    bound = by_induction(
        every(1, T, so_far),
        lambda: [played(one), empty_sum(1, 0, excess), ln_nonnegative(one) * scale],
        lambda n, before: [played(n + 1), before, ln_concave(n, n + 1) * scale],
    )
    return qed(bound(T), lam * T * distance2(x(T + 1), u))
