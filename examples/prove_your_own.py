"""Prove a regret bound of your own: gradient descent with a constant step has R ≤ GD√T."""

import regretcheck
from regretcheck.proofs.analysis import sqrt_squared
from regretcheck.proofs.cited.descent import (
    descends,
    excess_loss,
    gradient_step,
    gradient_step_price,
)
from regretcheck.proofs.notation import points, sqrt
from regretcheck.proofs.setting import GAME, D, G, T, assumption_2, distance2, lam, regret, x
from regretcheck.proofs.sums import telescope
from regretcheck.proofs.tactics import Theory, qed

# The algorithm, as a hypothesis on top of Assumptions 1-3.
eta = D / (G * sqrt(T))
theory = Theory(GAME, learner="constant-step")
update = descends(theory, lambda t: gradient_step(t, eta))

claim = regretcheck.Claim(
    "constant-step-bound", "R ≤ GD√T", theory, points(lambda u: regret(u) <= G * D * sqrt(T))
)


@claim.proof
def _(u):
    def potential(t):
        return eta * G**2 * t / 2 - distance2(x(t + 1), u) / (2 * eta)

    def one_round(t):
        return [gradient_step_price(t, u, eta, update(t)), lam * distance2(x(t), u)]

    return qed(
        telescope(lambda t: excess_loss(t, u), potential, T, one_round),
        assumption_2(x(1), u) / eta,
        distance2(x(T + 1), u) / eta,
        sqrt_squared(T) * (G * D / sqrt(T)),
    )


if __name__ == "__main__":
    print(regretcheck.explain(claim))
