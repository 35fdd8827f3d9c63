"""Online gradient descent, for λ-strongly convex losses.

Algorithm: x_{t+1} = Π(x_t − g_t/(λt)).
Guarantee: R ≤ G²/(2λ)·(1 + ln T).
"""

from regretcheck.proofs.analysis import ln_concave, ln_nonnegative
from regretcheck.proofs.cited.descent import (
    descends,
    excess_loss,
    gradient_step,
    gradient_step_price,
)
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import INT, Term, coerce, implies, total
from regretcheck.proofs.notation import every, ln, points
from regretcheck.proofs.setting import GAME, G, T, distance2, lam, regret, x
from regretcheck.proofs.sums import empty_sum, last_summand
from regretcheck.proofs.tactics import Fact, Hint, Theory, by_induction, qed

OGD_STRONG = Theory(GAME, learner="ogd-strong")
update = descends(OGD_STRONG, lambda t: gradient_step(t, 1 / (lam * t)))

BOUND = Claim(
    "ogd-strong-bound",
    "R ≤ G²(1 + ln T)/(2λ) for ogd-strong",
    OGD_STRONG,
    implies(lam > 0, points(lambda u: regret(u) <= G**2 / (2 * lam) * (1 + ln(T)))),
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
