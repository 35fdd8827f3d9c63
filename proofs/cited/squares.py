"""The sums of squared gradients that both kinds of AdaGrad keep."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.notation import t
from regretcheck.proofs.setting import g

adaptive = Algorithm("adaptive")
(squares,) = adaptive.vectors("squares")
adaptive.define(squares(0), 0, "no-squares")
adaptive.define(squares(t), squares(t - 1) + g(t) ** 2, "next-squares")
adaptive.shows(v=squares(t))
