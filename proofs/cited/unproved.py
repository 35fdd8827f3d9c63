"""Bounds that are quoted for the full-matrix learners. No proof of them has been written here."""

from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.terms import Term, implies
from regretcheck.proofs.notation import d, ln, points, sqrt
from regretcheck.proofs.paper.quantities import M
from regretcheck.proofs.setting import GAME, D, G, T, lam, regret
from regretcheck.proofs.tactics import Theory

ONS, MALER = Theory(GAME, learner="ons"), Theory(GAME, learner="maler")
UNOPENED = "The original paper was not opened, so these constants are not attributed to it."


def _at_most(bound: Term) -> Term:
    return points(lambda u: regret(u) <= bound)


BOUNDS = (
    Claim(
        "ons-bound",
        "R ≤ 4(G²/λ + GD)(d ln T + 1) for ons",
        ONS,
        implies(lam > 0, T >= 2, _at_most(4 * (G**2 / lam + G * D) * (d * ln(T) + 1))),
        kind="cited",
        reading=UNOPENED,
    ),
    Claim(
        "ons-bound-as-quoted",
        "R ≤ 5(G²/λ + GD)·d ln T for ons",
        ONS,
        implies(lam > 0, _at_most(5 * (G**2 / lam + G * D) * d * ln(T))),
        kind="cited",
        repairs=("ons-bound",),
        witness="one-round",
        reading=f"The usual quotation, which has no condition on T. {UNOPENED}",
    ),
    Claim(
        "maler-convex-bound",
        "R ≤ 2(1 + ln 3)GD√T for maler",
        MALER,
        _at_most(2 * (1 + ln(3)) * G * D * sqrt(T)),
        kind="cited",
        reading=UNOPENED,
    ),
    Claim(
        "maler-bound",
        "R ≤ (10GD + 9G²/(2λ))(M + 1 + ln T) for maler",
        MALER,
        implies(lam > 0, _at_most((10 * G * D + 9 * G**2 / (2 * lam)) * (M() + 1 + ln(T)))),
        kind="cited",
        reading=UNOPENED,
    ),
)
