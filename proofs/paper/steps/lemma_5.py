"""The paper's proof of Lemma 5: a chain of nine expressions, each bounded by the next."""

from regretcheck.proofs.kernel.terms import Term, equal, implies, total
from regretcheck.proofs.notation import Vector, d, every, experts, minus, norm2
from regretcheck.proofs.paper.algorithm import A, alpha, expert, s
from regretcheck.proofs.paper.expert_regret import (
    log_sum_bound,
    projected_step,
    surrogate_expansion,
)
from regretcheck.proofs.paper.quantities import (
    E,
    cumulative_loss,
    expert_regret,
    mu,
    progress,
    remoteness,
    step_cost,
)
from regretcheck.proofs.paper.statements import LEMMA_2, LEMMA_5
from regretcheck.proofs.paper.steps.argument import Argument
from regretcheck.proofs.setting import D, T, assumption_2, best, delta, over_rounds
from regretcheck.proofs.sums import empty_sum, first_summand, last_summand
from regretcheck.proofs.tactics import Fact, by_induction, goal, have, qed, termwise

proof = Argument(LEMMA_5)


def far(i: Term, t: Term | int, weights: Vector | None = None) -> Term:
    return norm2(minus(expert(i, t), best), weights)


def drop(i: Term, t: Term) -> Term:
    return (remoteness(i, t, t, best) - remoteness(i, t + 1, t, best)) / (2 * alpha(i))


def gain(i: Term, t: Term) -> Term:
    return (remoteness(i, t, t, best) - remoteness(i, t, t - 1, best)) / (2 * alpha(i))


def regrouped(i: Term, last: Term) -> Term:
    ends = remoteness(i, 1, 1, best) - remoteness(i, last + 1, last, best)
    return ends / (2 * alpha(i)) + total(2, last, lambda t: gain(i, t))


def first_net(i: Term) -> Term:
    return far(i, 1, lambda j: A(i, 1, j) - 2 * alpha(i) * mu(i)) / (2 * alpha(i))


def later_net(i: Term, t: Term) -> Term:
    return far(i, t, lambda j: A(i, t, j) - A(i, t - 1, j) - 2 * alpha(i) * mu(i)) / (2 * alpha(i))


def costs(i: Term) -> Term:
    return alpha(i) / 2 * over_rounds(lambda t: step_cost(i, t))


def zeros(i: Term) -> Term:
    return total(2, T, lambda t: 0 * far(i, t) / (2 * alpha(i)))


def linearised(i: Term, modulus: Term) -> Term:
    return over_rounds(lambda t: progress(i, t, best) - modulus * far(i, t))


def chain(i: Term) -> list[Term]:
    start = delta * far(i, 1) / (2 * alpha(i))
    return [
        expert_regret(i, best),
        linearised(i, mu(i)),
        over_rounds(lambda t: drop(i, t) + alpha(i) / 2 * step_cost(i, t) - mu(i) * far(i, t)),
        regrouped(i, T) + costs(i) - mu(i) * over_rounds(lambda t: far(i, t)),
        first_net(i) + total(2, T, lambda t: later_net(i, t)) + costs(i),
        start + zeros(i) + costs(i),
        start + costs(i),
        D**2 * d * delta / (2 * alpha(i)) + costs(i),
        E(i),
    ]


def link(n: int, relation: str = "le") -> Term:
    return experts(lambda i: Term(relation, *chain(i)[n - 1 : n + 1]))


def _defined(i: Term) -> Term:
    return equal(cumulative_loss(i, T) - over_rounds(lambda t: s(i, t, best)), chain(i)[0])


@proof.step("eq-5.3.1", "The expert's regret", experts(_defined), reading="A definition.").proof
def _(i: Term) -> Fact:
    return qed()


convexity = proof.challenge(
    "lemma-5.1",
    "Strong convexity is used with μ in place of μ/2",
    link(1),
    "two-rounds",
    misprint="The inner product has x_t. It is read as x_t^η.",
)


@proof.correction(
    convexity,
    "With μ/2 the line is an equation",
    experts(lambda i: equal(chain(i)[0], linearised(i, mu(i) / 2))),
).proof
def _(i: Term) -> Fact:
    return termwise(goal(), lambda t: surrogate_expansion(i, t, best))


@proof.step(
    "lemma-5.2",
    "Lemma 4 is applied to each round",
    link(2),
    misprint="It cites Lemma 5.3, which is read as Lemma 4.",
).proof
def _(i: Term) -> Fact:
    return termwise(goal(), lambda t: projected_step(i, t, best))


@proof.step("lemma-5.3", "The first and last terms are separated", link(3, "eq")).proof
def _(i: Term) -> Fact:
    def drops(t: Term) -> Term:
        return drop(i, t)

    def gains(t: Term) -> Term:
        return gain(i, t)

    shifted = by_induction(
        every(1, T, lambda n: equal(total(1, n, drops), regrouped(i, n))),
        lambda: [last_summand(1, 1, drops), empty_sum(1, 0, drops), empty_sum(2, 1, gains)],
        lambda n, before: [last_summand(1, n + 1, drops), last_summand(2, n + 1, gains), before],
    )
    return qed(shifted(T))


@proof.step(
    "lemma-5.4",
    "The last term is dropped, and μ moves into the norms",
    link(4),
    misprint="From here on Σ_t is missing before ⟨∇s, A⁻¹∇s⟩.",
).proof
def _(i: Term) -> Fact:
    first = termwise(
        equal(first_net(i), remoteness(i, 1, 1, best) / (2 * alpha(i)) - mu(i) * far(i, 1))
    )
    gains, distances = total(2, T, lambda t: gain(i, t)), total(2, T, lambda t: far(i, t))
    later = termwise(
        equal(total(2, T, lambda t: later_net(i, t)), gains - mu(i) * distances),
        lambda t: termwise(equal(later_net(i, t), gain(i, t) - mu(i) * far(i, t))),
    )
    apart = first_summand(lambda t: far(i, t), T)
    return qed(first, later, apart, remoteness(i, T + 1, T, best) / alpha(i))


@proof.step(
    "lemma-5.5",
    "Given Lemma 2, the norms are bounded",
    implies(LEMMA_2.formula, link(5)),
    misprint="It cites Lemma 5.1, which is read as Lemma 2.",
).proof
def _(lemma_2: Fact, i: Term) -> Fact:
    def net(value: Term, offset: Term, bound: Fact) -> list[Fact]:
        grown, room = bound.formula.args
        same = termwise(equal(value, (grown - room) / (2 * alpha(i)) + offset))
        return [have(value <= offset, same, bound / alpha(i))]

    def in_round(t: Term) -> list[Fact]:
        bound = lemma_2(i).left(t, minus(expert(i, t), best))
        return net(later_net(i, t), 0 * far(i, t), bound)

    start = delta * far(i, 1) / (2 * alpha(i))
    first = net(first_net(i), start, lemma_2(i).right(minus(expert(i, 1), best)))
    return qed(first, termwise(total(2, T, lambda t: later_net(i, t)) <= zeros(i), in_round))


@proof.step(
    "lemma-5.6", "The second term is 0", link(6), misprint="The line ends in a stray ≤."
).proof
def _(i: Term) -> Fact:
    return qed()


@proof.step(
    "lemma-5.7",
    "The start is within D of x*",
    link(7),
    misprint="It cites A1, which is read as Assumption 2.",
).proof
def _(i: Term) -> Fact:
    scale = delta / alpha(i)
    return qed(assumption_2(expert(i, 1), best) * scale, have(d >= 1) * (D**2 * scale))


@proof.step("lemma-5.8", "Lemma 1 bounds the sum", link(8)).proof
def _(i: Term) -> Fact:
    return qed(log_sum_bound(i) * alpha(i))


STEPS = tuple(proof.steps)
