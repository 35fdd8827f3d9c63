"""The rules of inference. Each maps proved formulas, and then terms, to a new formula."""

from collections.abc import Callable
from types import MappingProxyType
from typing import NamedTuple

from regretcheck.proofs.kernel.terms import (
    INT,
    PROP,
    REAL,
    Term,
    abstract,
    apply,
    coerce,
    equal,
    forall,
    fresh,
    implies,
    require,
    total,
    within,
)


def _parts(op: str, term: Term) -> tuple[Term, ...]:
    require(term.op == op, f"expected {op}, found {term.op}")
    return term.args


def specialise(general: Term, value: Term) -> Term:
    """From ∀a. P(a), infer P(value)."""
    return apply(_parts("forall", general)[0], value)


def witness(instance: Term, predicate: Term, value: Term) -> Term:
    """From P(value), infer ∃a. P(a)."""
    require(instance is apply(predicate, value), "that is not an instance of the predicate")
    return Term("exists", predicate)


def obtain(existence: Term, consequence: Term) -> Term:
    """From ∃a. P(a) and ∀a. P(a) ⟹ Q, infer Q, if Q does not speak of a."""
    (predicate,) = _parts("exists", existence)
    a = fresh(predicate.sort[0])
    instance, conclusion = _parts("implies", specialise(consequence, a))
    require(instance is predicate(a) and a not in conclusion.free, "that does not follow from it")
    return conclusion


def detach(implication: Term, premise: Term) -> Term:
    """From P ⟹ Q and P, infer Q."""
    wanted, conclusion = _parts("implies", implication)
    require(premise is wanted, "that is not the implication's premise")
    return conclusion


def both(first: Term, second: Term) -> Term:
    """From P and Q, infer P ∧ Q."""
    return first & second


def left(conjunction: Term) -> Term:
    """From P ∧ Q, infer P."""
    return _parts("and", conjunction)[0]


def right(conjunction: Term) -> Term:
    """From P ∧ Q, infer Q."""
    return _parts("and", conjunction)[1]


def rewrite(equation: Term, instance: Term, predicate: Term) -> Term:
    """From a = b and P(a), infer P(b)."""
    a, b = _parts("eq", equation)
    require(instance is apply(predicate, a), "that is not an instance of the predicate")
    return apply(predicate, b)


def cases(first: Term, second: Term) -> Term:
    """From a ≤ b ⟹ P and b < a ⟹ P, infer P."""
    case, conclusion = _parts("implies", first)
    a, b = _parts("le", case)
    require(second is implies(b < a, conclusion), "the cases are not exhaustive, or differ")
    return conclusion


def absurd(contradiction: Term, goal: Term) -> Term:
    """From 0 < 0, infer anything."""
    require(contradiction is (coerce(0) < 0), "that is no contradiction")
    return goal


def induction(base: Term, step: Term, predicate: Term, start: Term) -> Term:
    """From P(start) and ∀n ≥ start. P(n) ⟹ P(n + 1), infer ∀n ≥ start. P(n)."""
    require(predicate.sort == (INT, PROP), "induction is over the integers")
    require(base is apply(predicate, start), "that is not the base of the induction")
    wanted = forall(INT, lambda n: implies(start <= n, predicate(n), predicate(n + 1)))
    require(step is wanted, "that is not the step of the induction")
    return forall(INT, lambda n: implies(start <= n, predicate(n)))


def monotone(termwise: Term) -> Term:
    """From a(n) ≤ b(n) for each n of a range, infer Σa ≤ Σb over it. Likewise with =."""
    n = fresh(INT)
    guard, comparison = _parts("implies", specialise(termwise, n))
    lower, upper = _parts("and", guard)
    low, high = _parts("le", lower)[0], _parts("le", upper)[1]
    require(guard is within(low, n, high) and n not in low.free | high.free, "that is no range")
    require(comparison.op in ("le", "eq"), "only ≤ and = survive an empty sum")
    sums = (Term("sum", low, high, abstract(n, side)) for side in comparison.args)
    return Term(comparison.op, *sums)


def linear(summation: Term) -> Term:
    """Σ distributes over + and −, and factors that are free of its index come out."""
    low, high, summand = _parts("sum", summation)
    n = fresh(INT)

    def spread(term: Term) -> Term:
        if n not in term.free:
            return term * total(low, high, lambda _: 1)
        if term.op in ("add", "sub", "neg") and term.sort == REAL:
            return Term(term.op, *map(spread, term.args))
        if term.op == "mul" and not all(n in factor.free for factor in term.args):
            return Term("mul", *(spread(x) if n in x.free else x for x in term.args))
        return Term("sum", low, high, abstract(n, term))

    return equal(summation, spread(summand(n)))


class Rule(NamedTuple):
    infer: Callable[..., Term]
    lines: int  # counted apart from the terms, so that no term can pose as a proved line
    terms: int


RULES = MappingProxyType(
    {
        rule.infer.__name__: rule
        for rule in (
            Rule(specialise, 1, 1),
            Rule(witness, 1, 2),
            Rule(obtain, 2, 0),
            Rule(detach, 2, 0),
            Rule(both, 2, 0),
            Rule(left, 1, 0),
            Rule(right, 1, 0),
            Rule(rewrite, 2, 1),
            Rule(cases, 2, 0),
            Rule(absurd, 1, 1),
            Rule(induction, 2, 2),
            Rule(monotone, 1, 0),
            Rule(linear, 0, 1),
        )
    }
)
