"""What all projected gradient methods share: plays that stay in C, and the price of one step."""

from collections.abc import Callable

from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.kernel.terms import Term, equal, implies
from regretcheck.proofs.notation import (
    Vector,
    coordinates,
    dot,
    every,
    in_C,
    minus,
    norm2,
    points,
    reals,
    vectors,
)
from regretcheck.proofs.setting import (
    GAME,
    G,
    T,
    distance2,
    f,
    feasible_rounds,
    g,
    gradient_bound,
    lam,
    linearisation,
    linearised,
    projects,
    rounds,
    x,
)
from regretcheck.proofs.tactics import Fact, Hint, Theory, by_induction, goal, qed, square, termwise


def descends(theory: Theory, projection: Callable[[Term], Term]) -> Callable[..., Fact]:
    """Assume a start in C and this projection in each round. Returns the latter, to cite."""
    start = theory.hypothesis(f"{theory.learner}-start", in_C(x(1)))
    return staying_in_C(
        theory, start, theory.hypothesis(f"{theory.learner}-update", rounds(projection))
    )


def projected_update(algorithm: Algorithm) -> Callable[..., Fact]:
    """The hypothesis of an algorithm whose next play is a projection, to cite."""
    theory = algorithm.theory
    return staying_in_C(theory, theory.cite("x-start"), theory.cite("x-update"))


def staying_in_C(
    theory: Theory, start: Callable[..., Fact], update: Callable[..., Fact]
) -> Callable[..., Fact]:
    feasible = every(1, T + 1, lambda t: in_C(x(t)))

    @theory.lemma(feasible, f"{theory.learner}-feasible", evident=True)
    def _(t: Term) -> Fact:
        return by_induction(feasible, start, lambda n, _: update(n).left)(t)

    return update


def gradient_step(t: Term, size: Term) -> Term:
    """x_{t+1} = Π(x_t − size·g_t)."""
    return projects(lambda j: x(t, j) - size * g(t, j), None, x(t + 1))


def weighted_step(t: Term, weights: Vector, size: Term) -> Term:
    """x_{t+1} = Π(x_t − size·g_t/weights), in the norm of the weights."""
    return projects(lambda j: x(t, j) - size * g(t, j) / weights(j), weights, x(t + 1))


def excess_loss(t: Term, u: Term) -> Term:
    return f(t, x(t)) - f(t, u)


def _price(t: Term, u: Term, size: Term) -> Term:
    drop = (distance2(x(t), u) - distance2(x(t + 1), u)) / (2 * size)
    bound = excess_loss(t, u) <= drop + size / 2 * G**2 - lam / 2 * distance2(x(t), u)
    return implies(gradient_step(t, size), size > 0, bound)


@GAME.lemma(feasible_rounds(lambda t: points(lambda u: reals(lambda size: _price(t, u, size)))))
def gradient_step_price(t: Term, _: Fact, u: Term, size: Term, step: Fact, __: Fact) -> Fact:
    obtuse = step.right(u)
    drop = distance2(x(t), u) - distance2(x(t + 1), u)
    pythagoras = termwise(
        2 * size * linearised(t, u) <= drop + size**2 * norm2(g(t)) + 2 * obtuse.formula.args[0],
        lambda j: square(x(t, j) - size * g(t, j) - x(t + 1, j)),
    )
    return qed(linearisation(t, u), pythagoras / size, obtuse / size, gradient_bound(t) * size)


def _weighted_price(t: Term, u: Term, weights: Term, size: Term) -> Term:
    drop = norm2(minus(x(t), u), weights) - norm2(minus(x(t + 1), u), weights)
    cost = dot(g(t), lambda j: g(t, j) / weights(j))
    return implies(
        weighted_step(t, weights, size),
        coordinates(
            lambda j: (weights(j) >= 0) & equal(weights(j) * (g(t, j) / weights(j)), g(t, j))
        ),
        size > 0,
        linearised(t, u) <= drop / (2 * size) + size / 2 * cost,
    )


@GAME.lemma(
    rounds(
        lambda t: points(
            lambda u: vectors(
                lambda weights: reals(lambda size: _weighted_price(t, u, weights, size))
            )
        )
    )
)
def weighted_step_price(
    t: Term, u: Term, weights: Term, size: Term, step: Fact, usable: Fact, _: Fact
) -> Fact:
    """A weight may be 0 where the gradient is, so 1/weight is never cancelled on its own."""
    obtuse, (progress, bound) = step.right(u), goal().args

    def one_coordinate(j: Term) -> list[Hint]:
        move = size * g(t, j) / weights(j)
        moved = square(x(t, j) - move - x(t + 1, j)) * usable(j).left / size
        return [moved, usable(j).right * (x(t, j) - u(j) - move / 2)]

    return qed(
        termwise(progress <= bound + obtuse.formula.args[0] / size, one_coordinate), obtuse / size
    )
