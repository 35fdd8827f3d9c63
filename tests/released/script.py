import regretcheck
from regretcheck.proofs.analysis import sqrt_increment, sqrt_monotone, sqrt_of_zero
from regretcheck.proofs.cited.descent import (
    descends,
    excess_loss,
    gradient_step,
    gradient_step_price,
)
from regretcheck.proofs.kernel.terms import INT, coerce
from regretcheck.proofs.notation import points, sqrt
from regretcheck.proofs.setting import GAME, D, G, T, assumption_2, distance2, lam, regret, x
from regretcheck.proofs.sums import telescope
from regretcheck.proofs.tactics import Theory, qed

# The algorithm, on top of Assumptions 1-3: x[t+1] is the projection of x[t] - D/(G√t)·g[t].
theory = Theory(GAME, learner="ogd")
update = descends(theory, lambda t: gradient_step(t, D / (G * sqrt(t))))

statement = points(lambda u: regret(u) <= 3 * G * D * sqrt(T) / 2)
claim = regretcheck.Claim("my-bound", "R ≤ (3/2)GD√T", theory, statement)


@claim.proof
def _(u):
    def potential(t):
        return G * sqrt(t) * (3 * D**2 - distance2(x(t + 1), u)) / (2 * D)

    def one_round(t):  # why round t costs at most potential(t) - potential(t - 1)
        return [
            gradient_step_price(t, u, D / (G * sqrt(t)), update(t)),
            lam * distance2(x(t), u),
            assumption_2(x(t), u) * sqrt_monotone(t - 1, t) * (G / D),
            sqrt_increment(t - 1, t) * (G * D),
        ]

    telescoped = telescope(lambda t: excess_loss(t, u), potential, T, one_round)
    return qed(telescoped, sqrt_of_zero(coerce(0, INT)), G * sqrt(T) * distance2(x(T + 1), u) / D)


assert regretcheck.verify(claim)["my-bound"].verdict == "proved"
