"""RMSProp, Adam and AMSGrad, with the step of their analyses. No guarantee is claimed for them."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.primitives import project
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import maximum, sqrt, t
from regretcheck.proofs.setting import D, g, x


def _scaling(name: str, summary: str, beta2: float) -> tuple[Algorithm, Term, Term]:
    """An algorithm that keeps v, the moving average of the squared gradients."""
    algorithm = Algorithm(name, summary)
    step, decay, eps = algorithm.parameters(step=D / 2, beta2=beta2, eps=0)
    algorithm.requires(step > 0, decay > 0, decay < 1, eps >= 0)
    (v,) = algorithm.vectors("v")
    algorithm.define(v(0), 0)
    algorithm.define(v(t), decay * v(t - 1) + (1 - decay) * g(t) ** 2)
    return algorithm, v, decay


def _momentum(algorithm: Algorithm) -> tuple[Term, Term]:
    beta1, nu = algorithm.parameters(beta1=0.9, nu=1)
    algorithm.requires(beta1 >= 0, beta1 < 1, nu >= 0, nu <= 1)
    (m,), beta = algorithm.vectors("m"), beta1 * nu ** (t - 1)
    algorithm.define(m(t), beta * m(t - 1) + (1 - beta) * g(t))
    return m, beta1


def _move(algorithm: Algorithm, direction: Term, square: Term) -> None:
    step, eps = (algorithm.parameter_names[name] for name in ("step", "eps"))
    metric = sqrt(square) + eps
    algorithm.define(x(t + 1), project(x(t) - step / sqrt(t) * direction / metric, metric))


rmsprop, v, _ = _scaling("rmsprop", "RMSProp", beta2=0.9)
_move(rmsprop, g(t), v(t))

adam, v, beta2 = _scaling("adam", "Adam, with its bias corrections", beta2=0.999)
m, beta1 = _momentum(adam)
_move(adam, m(t) / (1 - beta1**t), v(t) / (1 - beta2**t))

amsgrad, v, _ = _scaling("amsgrad", "Adam with the largest v so far, and no corrections", 0.999)
(m, _), (peak,) = _momentum(amsgrad), amsgrad.vectors("peak")
amsgrad.define(peak(t), maximum(peak(t - 1), v(t)))
_move(amsgrad, m(t), peak(t))
