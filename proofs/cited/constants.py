"""Parameters that several learners share, as optimiser libraries expose them."""

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.kernel.terms import Operand, Term
from regretcheck.proofs.notation import sqrt, t


def scheduled(algorithm: Algorithm, step: Operand, decay: float) -> Term:
    """The step size step/t^decay, with these defaults."""
    size, power = algorithm.parameters(step=step, decay=decay)
    algorithm.requires(size > 0, power >= 0, power <= 1)
    return size / t**power


def damped_root(algorithm: Algorithm, squares: Term) -> Term:
    """√(squares + eps_root) + eps, where both are by default 0."""
    outside, inside = algorithm.parameters(eps=0, eps_root=0)
    algorithm.requires(outside >= 0, inside >= 0)
    return sqrt(squares + inside) + outside


def first_value(algorithm: Algorithm) -> Term:
    """The parameter v0, an accumulator's value before round 1."""
    (v0,) = algorithm.parameters(v0=0)
    algorithm.requires(v0 >= 0)
    return v0


def unless_set(algorithm: Algorithm, name: str, formula: Term) -> Term:
    """A parameter whose default, 0, stands for a formula in the other parameters."""
    (given,) = algorithm.parameters(**{name: 0})
    algorithm.requires(given >= 0)
    return given + (1 - given / given) * formula
