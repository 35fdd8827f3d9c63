"""Adaptive Gradient Methods with Dynamic Bound of Learning Rate

AdaBound, of Luo et al. (2019), as Savarese restates it in "On the Convergence of AdaBound and its
Connection to SGD". He reported that Theorem 4 is false, and which step of its proof is. The paper
of Luo et al. was not opened.

    regretcheck verify examples/casebook/adabound.py
"""

from regretcheck.notation import *

CONSTANT = (
    "β₁ₜ is β₁, and the bounds η_l and η_u are constant during the game. They can meet after it, "
    "so this is a case of the theorem, which allows any monotone bounds with one limit."
)

adabound = Algorithm("adabound")
alpha, beta1, beta2, lower, upper = adabound.parameters(
    alpha=D / 10, beta1=0.9, beta2=0.999, lower=D / (100 * G), upper=D / G
)
adabound.requires(0 < alpha, 0 <= beta1, beta1 < 1, 0 < beta2, beta2 < 1, beta1 < sqrt(beta2))
adabound.requires(0 < lower, 0 < upper, lower <= upper)

m, v, eta_hat, eta = adabound.vectors("m v eta_hat eta")
adabound.define(m(t), beta1 * m(t - 1) + (1 - beta1) * g(t))
adabound.define(v(t), beta2 * v(t - 1) + (1 - beta2) * g(t) ** 2)
# This is Clip(α/√v, η_l, η_u), written so that v = 0 gives η_u.
adabound.define(eta_hat(t), maximum(alpha / maximum(sqrt(v(t)), alpha / upper), lower))
adabound.define(eta(t), eta_hat(t) / sqrt(t))
adabound.define(x(t + 1), project(x(t) - eta(t) * m(t), 1 / eta(t)))

EVERY = alpha, beta1, beta2, lower, upper

THEOREM = adabound.claim(
    "theorem-4",
    regret(best)
    <= D_inf**2 * sqrt(T) / (2 * (1 - beta1)) * over_coordinates(1 / eta_hat(T))
    + D_inf**2 / (2 * (1 - beta1)) * over_rounds(lambda t: over_coordinates(beta1 / eta(t)))
    + (2 * sqrt(T) - 1) * upper * G**2 / (1 - beta1),
    over=EVERY,
    title="AdaBound's regret bound",
    reading=CONSTANT,
)

adabound.claim(
    "steps-shrink",
    steps(lambda t: 1 / eta(t) <= 1 / eta(t + 1)),
    over=EVERY,
    title="1/η never falls",
    serves=THEOREM,
    reading=CONSTANT,
)
