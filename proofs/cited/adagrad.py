"""Diagonal AdaGrad, for convex losses.

A coordinate with v = 0 has g = 0, so it does not move, whatever 1/0 may be.
"""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.cited.squares import adaptive
from regretcheck.proofs.notation import (
    over_coordinates,
    points,
    sqrt,
    t,
)
from regretcheck.proofs.setting import (
    D,
    T,
    g,
    regret,
    squares,
    x,
)

adagrad = Algorithm("adagrad", "Diagonal AdaGrad", base=adaptive)
(step,) = adagrad.parameters(step=D / sqrt(2))
adagrad.requires(step > 0)
adagrad.define(x(t + 1), project(x(t) - step * g(t) / sqrt(squares(t)), sqrt(squares(t))))

BOUND = adagrad.claim(
    "adagrad-bound",
    points(lambda u: regret(u) <= sqrt(2) * D * over_coordinates(sqrt(squares(T)))),
    title="R ≤ √2·D·Σ‖g_{1:T,j}‖ for adagrad",
    kind="cited",
)
BOUND.find_proof()
