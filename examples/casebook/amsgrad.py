"""On the Convergence of Adam and Beyond

AMSGrad, of Reddi, Kale and Kumar (ICLR 2018). Tran Thi Phuong and Le Trieu Phong (2019) reported
that one step in the proof of Theorem 4 is false. They fault the proof, and not the bound. The bound
is as they restate it: an early text of the paper has no α under its first term.

    regretcheck verify examples/casebook/amsgrad.py
"""

from regretcheck.notation import *

SCHEDULE = "β₁ₜ is β₁·decay^(t−1), the schedule of the paper's Corollary 1."

amsgrad = Algorithm("amsgrad")
alpha, beta1, beta2, decay = amsgrad.parameters(alpha=D / 2, beta1=0.9, beta2=0.999, decay=0.99)
gamma = beta1 / sqrt(beta2)
amsgrad.requires(0 < alpha, 0 <= beta1, beta1 < 1, 0 < beta2, beta2 < 1, gamma < 1)
amsgrad.requires(0 < decay, decay < 1)

(momentum, step), (m, v, v_hat) = amsgrad.scalars("momentum step"), amsgrad.vectors("m v v_hat")
amsgrad.define(momentum(t), beta1 * decay ** (t - 1))
amsgrad.define(step(t), alpha / sqrt(t))
amsgrad.define(m(t), momentum(t) * m(t - 1) + (1 - momentum(t)) * g(t))
amsgrad.define(v(t), beta2 * v(t - 1) + (1 - beta2) * g(t) ** 2)
amsgrad.define(v_hat(t), maximum(v_hat(t - 1), v(t)))
amsgrad.define(x(t + 1), project(x(t) - step(t) * m(t) / sqrt(v_hat(t)), sqrt(v_hat(t))))

EVERY = alpha, beta1, beta2, decay


def weight(t):
    return sqrt(v_hat(t)) / step(t)


THEOREM = amsgrad.claim(
    "theorem-4",
    regret(best)
    <= D_inf**2 * sqrt(T) / (alpha * (1 - beta1)) * over_coordinates(sqrt(v_hat(T)))
    + D_inf**2 / (2 * (1 - beta1))
    * over_rounds(lambda t: momentum(t) * over_coordinates(weight(t)))
    + alpha * sqrt(1 + ln(T)) / ((1 - beta1) ** 2 * (1 - gamma) * sqrt(1 - beta2))
    * over_coordinates(lambda j: sqrt(over_rounds(lambda t: g(t, j) ** 2))),
    over=EVERY,
    title="AMSGrad's regret bound",
    reading=SCHEDULE,
)  # fmt: skip

amsgrad.claim(
    "telescoping",
    steps(lambda t: weight(t) / (1 - momentum(t)) <= weight(t + 1) / (1 - momentum(t + 1))),
    over=EVERY,
    title="√v̂/(αₜ(1 − β₁ₜ)) never falls, which the sum needs in order to telescope",
    serves=THEOREM,
    reading=SCHEDULE,
)
