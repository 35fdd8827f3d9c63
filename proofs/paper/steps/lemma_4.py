"""The paper's proof of Lemma 4."""

from collections.abc import Callable

from regretcheck.proofs.kernel.terms import Term, equal
from regretcheck.proofs.notation import dot, minus, norm2
from regretcheck.proofs.paper.algorithm import A, alpha, expert, expert_rounds, grad_s
from regretcheck.proofs.paper.expert_regret import before_projection, projection_contracts
from regretcheck.proofs.paper.quantities import progress, remoteness, step_cost
from regretcheck.proofs.paper.statements import LEMMA_4, lemma_4_at
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.setting import best
from regretcheck.proofs.tactics import Fact, goal, qed, termwise

proof = Argument(LEMMA_4)


def direction(i: Term, t: Term) -> Callable[[Term], Term]:
    return lambda j: grad_s(i, t, j) / A(i, t, j)


def step_length(i: Term, t: Term) -> Term:
    return norm2(direction(i, t), lambda j: A(i, t, j))


def _expanded(i: Term, t: Term) -> Term:
    cross = dot(minus(expert(i, t), best), lambda j: A(i, t, j) * direction(i, t)(j))
    square = remoteness(i, t, t, best) + alpha(i) ** 2 * step_length(i, t) - 2 * alpha(i) * cross
    return equal(before_projection(i, t, best), square)


def _rearranged(i: Term, t: Term) -> Term:
    drop = remoteness(i, t, t, best) - remoteness(i, t + 1, t, best)
    return 2 * alpha(i) * progress(i, t, best) <= drop + alpha(i) ** 2 * step_length(i, t)


@proof.step(
    "lemma-4.1",
    "Projection brings the point no further from x*",
    expert_rounds(lambda i, t: remoteness(i, t + 1, t, best) <= before_projection(i, t, best)),
    misprint="The first norm lacks its square, and x* stands inside the projection. "
    "It is read as ‖Π(x − αA⁻¹∇s) − x*‖².",
).proof
def contracts(i: Term, t: Term) -> Fact:
    return projection_contracts(i, t, best)


@proof.step("lemma-4.2", "The square is expanded", expert_rounds(_expanded)).proof
def _(i: Term, t: Term) -> Fact:
    return termwise(goal())


@proof.step(
    "lemma-4.3",
    "The cross term moves to the left",
    expert_rounds(_rearranged),
    misprint="Here and in the next line ‖x_{t+1} − x*‖ lacks its square.",
).proof
def rearranged(i: Term, t: Term) -> Fact:
    rest = alpha(i) ** 2 * step_length(i, t) - 2 * alpha(i) * progress(i, t, best)
    expanded = termwise(equal(before_projection(i, t, best), remoteness(i, t, t, best) + rest))
    return qed(contracts(i, t), expanded)


@proof.step(
    "lemma-4.4", "Both sides are divided by 2α", expert_rounds(lambda i, t: lemma_4_at(i, t, best))
).proof
def _(i: Term, t: Term) -> Fact:
    return qed(rearranged(i, t) / alpha(i), termwise(equal(step_length(i, t), step_cost(i, t))))


STEPS = tuple(proof.steps)
