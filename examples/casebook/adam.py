"""Adam: A Method for Stochastic Optimization

Kingma and Ba, ICLR 2015, as read in public transcriptions of that version. Reddi, Kale and Kumar
(ICLR 2018) showed that Adam can have linear regret. The paper's λ is called `decay` here.

    regretcheck verify examples/casebook/adam.py
"""

from regretcheck.notation import *

PROJECTED = (
    "The paper has no projection, and assumes that D and D∞ bound the distances between the "
    "iterates. Here they are projected onto C in the norm of √v̂, and ε is 0, as in the proof."
)

adam = Algorithm("adam")
alpha, beta1, beta2, decay = adam.parameters(alpha=D / 2, beta1=0.9, beta2=0.999, decay=0.99)
gamma = beta1**2 / sqrt(beta2)
adam.requires(0 < alpha, 0 <= beta1, beta1 < 1, 0 < beta2, beta2 < 1, gamma < 1)
adam.requires(0 < decay, decay <= 1)

m, v, m_hat, v_hat = adam.vectors("m v m_hat v_hat")
momentum = beta1 * decay ** (t - 1)
adam.define(m(t), momentum * m(t - 1) + (1 - momentum) * g(t))
adam.define(v(t), beta2 * v(t - 1) + (1 - beta2) * g(t) ** 2)
adam.define(m_hat(t), m(t) / (1 - beta1**t))
adam.define(v_hat(t), v(t) / (1 - beta2**t))
adam.define(x(t + 1), project(x(t) - alpha / sqrt(t) * m_hat(t) / sqrt(v_hat(t)), sqrt(v_hat(t))))

EVERY = alpha, beta1, beta2, decay


def history(j):
    """‖g_{1:T,j}‖"""
    return sqrt(over_rounds(lambda t: g(t, j) ** 2))


BOUND = (
    D**2 / (2 * alpha * (1 - beta1)) * over_coordinates(sqrt(T * v_hat(T)))
    + alpha * (1 + beta1) * G_inf / ((1 - beta1) * sqrt(1 - beta2) * (1 - gamma) ** 2)
    * over_coordinates(history)
    + d * D_inf**2 * G_inf * sqrt(1 - beta2) / (2 * alpha * (1 - beta1) * (1 - decay) ** 2)
)  # fmt: skip
THEOREM = adam.claim(
    "theorem-4.1",
    implies(decay < 1, regret(best) <= BOUND),
    over=EVERY,
    title="Adam's regret bound",
    reading=PROJECTED,
)
adam.claim(
    "lemma-10.3",
    coordinates(lambda j: over_rounds(lambda t: sqrt(g(t, j) ** 2 / t)) <= 2 * G_inf * history(j)),
    title="The sum of |g|/√t",
    serves=THEOREM,
)


def lemma_10_4(constant):
    def steps_in(j):
        return over_rounds(lambda t: m_hat(t, j) ** 2 / sqrt(t * v_hat(t, j)))

    return coordinates(lambda j: steps_in(j) <= constant / sqrt(1 - beta2) * history(j))


# The lemma's proof takes β₁ to be constant, and ends at another factor than the lemma states.
steady, STATED, DERIVED = adam.using(decay=1), 2 / (1 - gamma), 2 * G_inf / (1 - gamma) ** 2
READINGS = (
    steady.claim("lemma-10.4-as-derived", lemma_10_4(DERIVED), EVERY[:3], serves=THEOREM),
    adam.claim("lemma-10.4-with-decay", lemma_10_4(STATED), EVERY, serves=THEOREM),
)
steady.claim("lemma-10.4", lemma_10_4(STATED), EVERY[:3], serves=THEOREM, other_readings=READINGS)
