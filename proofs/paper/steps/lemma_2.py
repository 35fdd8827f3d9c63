"""The paper's proof of Lemma 2. The matrices are diagonal, so each line is one per coordinate."""

from collections.abc import Callable

from regretcheck.proofs.kernel.terms import Term, equal
from regretcheck.proofs.notation import coordinates, experts
from regretcheck.proofs.paper.algorithm import (
    A,
    accumulator,
    alpha,
    empty_accumulator,
    eta,
    expert_rounds,
    grad_s,
    v,
)
from regretcheck.proofs.paper.grid import G_s
from regretcheck.proofs.paper.invariants import coordinate_below_norm, surrogate_gradient_bound
from regretcheck.proofs.paper.quantities import mu
from regretcheck.proofs.paper.statements import LEMMA_2
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.setting import delta
from regretcheck.proofs.tactics import Fact, qed

first, second = Argument(LEMMA_2), Argument(LEMMA_2)


def entries(body: Callable[[Term, Term, Term], Term]) -> Term:
    return expert_rounds(lambda i, t: coordinates(lambda j: body(i, t, j)))


def first_entries(body: Callable[[Term, Term], Term]) -> Term:
    return experts(lambda i: coordinates(lambda j: body(i, j)))


def room(i: Term) -> Term:
    return 2 * alpha(i) * mu(i)


def _unrolled(i: Term, t: Term, j: Term) -> Term:
    square = grad_s(i, t, j) ** 2
    middle = v(i, t - 1, j) + square + delta
    return equal(A(i, t, j), middle) & equal(middle, A(i, t - 1, j) + square)


def _with_G_s(i: Term) -> Term:
    return G_s(i) ** 2 - 2 * (1 / (4 * eta(i) ** 2)) * (2 * eta(i) ** 2 * G_s(i) ** 2)


@first.step("lemma-2.1", "A_t = A_{t−1} + ∇s⊙∇s", entries(_unrolled)).proof
def _(i: Term, t: Term, j: Term) -> Fact:
    return qed(accumulator(i, t, j))


@first.step(
    "lemma-2.2",
    "A_t ≤ A_{t−1} + (Gˢ)²",
    entries(lambda i, t, j: A(i, t, j) <= A(i, t - 1, j) + G_s(i) ** 2),
    reading="The paper never says what Gˢ is. It is read as ηG(1 + 2ηGD), which bounds ‖∇s‖.",
).proof
def growth(i: Term, t: Term, j: Term) -> Fact:
    return qed(accumulator(i, t, j), coordinate_below_norm(i, t, j), surrogate_gradient_bound(i, t))


@first.step(
    "lemma-2.3",
    "Rearranged, with 2αμ taken from both sides",
    entries(
        lambda i, t, j: (
            (A(i, t, j) - A(i, t - 1, j) <= G_s(i) ** 2)
            & (A(i, t, j) - A(i, t - 1, j) - room(i) <= G_s(i) ** 2 - room(i))
        )
    ),
).proof
def _(i: Term, t: Term, j: Term) -> Fact:
    return qed(growth(i, t, j))


first.challenge(
    "lemma-2.4",
    "G is replaced by Gˢ inside μ",
    experts(lambda i: G_s(i) ** 2 - room(i) <= _with_G_s(i)),
    "two-rounds",
    reading="Gˢ is read as ηG(1 + 2ηGD), which bounds ‖∇s‖.",
)


@first.step("lemma-2.5", "What is left is 0", experts(lambda i: equal(_with_G_s(i), 0))).proof
def _(i: Term) -> Fact:
    return qed()


@second.step(
    "lemma-2.6",
    "A_1 ≤ (Gˢ)² + δ",
    first_entries(lambda i, j: A(i, 1, j) <= G_s(i) ** 2 + delta),
    misprint="The text has A_1 = s + s + diag(δ). It is read as ∇s⊙∇s + diag(δ).",
).proof
def start(i: Term, j: Term) -> Fact:
    return qed(growth(i, 1, j), empty_accumulator(i, j))


@second.step(
    "lemma-2.7",
    "2αμ is taken from both sides",
    first_entries(lambda i, j: A(i, 1, j) - room(i) <= G_s(i) ** 2 - room(i) + delta),
).proof
def _(i: Term, j: Term) -> Fact:
    return qed(start(i, j))


second.challenge(
    "lemma-2.8",
    "(Gˢ)² − 2αμ is dropped as if it were at most 0",
    experts(lambda i: G_s(i) ** 2 - room(i) + delta <= delta),
    "two-rounds",
    reading="The second inequality has its own derivation, which repeats the slip of lemma-2.4.",
)

STEPS = (*first.steps, *second.steps)
