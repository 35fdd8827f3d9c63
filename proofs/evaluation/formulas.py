"""The truth of formulas: certainly true, certainly false or neither, and by what margin.

A range of integers is covered whole. Points, vectors and reals are sampled, with the worst point
of C among the samples, so there a formula can be found false but only seems true.
"""

from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from regretcheck.core.arithmetic import Arb, Array
from regretcheck.core.errors import Undecided
from regretcheck.proofs.evaluation.model import Model
from regretcheck.proofs.evaluation.numbers import Numbers, along, index_for, instance, spanning
from regretcheck.proofs.evaluation.points import sample_points, worst_points
from regretcheck.proofs.kernel.terms import COMPARISONS, REAL, VECTOR, Term, abstract, coerce
from regretcheck.proofs.notation import Binding, binding, d, replace, spine, subterms
from regretcheck.proofs.setting import best, regret

SAMPLE_REALS = Fraction(-2), Fraction(0), Fraction(1, 3), Fraction(1), Fraction(7)


class Truth(NamedTuple):
    """`margin` is (left − right)/max(|left|, |right|) of the deciding comparison, so it is above 0
    for a violation. It is −∞ where a premise fails.
    """

    true: Array
    false: Array
    margin: Array

    @property
    def badness(self) -> Array:
        return self.margin + 8 * self.false + 4 * ~(self.true | self.false)


class Formulas:
    """`slack` is how far a comparison may fail, relative to the size of its terms."""

    def __init__(self, model: Model, slack: float | None = None) -> None:
        self.model, self.numbers = model, Numbers(model)
        self.rigorous = isinstance(model.arithmetic, Arb)
        rounding = 0 if self.rigorous else Fraction(1, 2 ** (model.arithmetic.bits * 2 // 3))
        self.slack = Fraction(rounding if slack is None else slack)
        self._truths: dict[Term, Truth] = {}
        self._opened: dict[Term, tuple[Binding, int]] = {}

    def __call__(self, formula: Term) -> Truth:
        if formula not in self._truths:
            self._truths[formula] = self._decide(formula)
        return self._truths[formula]

    def _decide(self, formula: Term) -> Truth:
        if formula.op in COMPARISONS:
            return self._compare(formula)
        if formula.op == "apply":
            return self(self.model.meaning(*spine(formula)))
        if formula.op in ("forall", "exists"):
            return self._quantify(formula)
        a = self(formula.args[0])
        if formula.op == "implies" and a.false.all():
            return Truth(a.false, a.true, np.full(a.margin.shape, -np.inf))
        b = self(formula.args[1])
        if formula.op == "implies":
            met = a.true & (not (self.rigorous and _is_sampled(formula.args[0])))
            return Truth(a.false | b.true, met & b.false, np.where(a.false, -np.inf, b.margin))
        if formula.op == "and":
            return Truth(a.true & b.true, a.false | b.false, np.maximum(a.margin, b.margin))
        return Truth(a.true | b.true, a.false & b.false, np.minimum(a.margin, b.margin))

    def _compare(self, comparison: Term) -> Truth:
        op, numbers = comparison.op, self.numbers
        left, right = (numbers(side) for side in comparison.args)
        exact = all(
            np.asarray(side).dtype.kind == "i" or type(side) is Fraction for side in (left, right)
        )
        if exact:
            left, right = (np.atleast_1d(np.asarray(side, object)) for side in (left, right))
        else:
            left, right = numbers.rounded(left), numbers.rounded(right)
        gap = abs(left - right) if op == "eq" else left - right
        allowed: Array | int = 0
        if self.slack and not exact and np.any(gap > 0):
            sizes = sum(numbers.size(coerce(side)) for side in comparison.args)
            allowed = sizes * numbers.rounded(self.slack)
        if op == "lt":
            true, false = gap < 0, gap >= allowed
        else:
            true, false = gap <= (0 if self.rigorous else allowed), gap > allowed
        if gap.dtype == float:  # an overflow decides nothing
            true, false = true & np.isfinite(gap), false & np.isfinite(gap)
        scale = np.where(abs(left) > abs(right), abs(left), abs(right))
        margin = np.nan_to_num((gap / np.where(scale > 0, scale, 1)).astype(float))
        return Truth(true, false, np.where(false, margin, np.minimum(margin, 0)))

    def _quantify(self, formula: Term) -> Truth:
        universal = formula.op == "forall"
        opened, count = self.open(formula)
        if count == 0:
            answer = np.array([universal])
            return Truth(answer, ~answer, np.where(answer, -np.inf, 2))
        parts: list[Any] = [spanning(opened.name, part, count) for part in self(opened.body)]
        true, false, margin = parts
        if not universal:
            covered = opened.bounds is not None
            return Truth(true.any(axis=0), false.all(axis=0) & covered, margin.min(axis=0))
        return Truth(true.all(axis=0), false.any(axis=0), margin.max(axis=0))

    def open(self, formula: Term) -> tuple[Binding, int]:
        """Give a quantifier's variable its values, and count them."""
        if formula not in self._opened:
            opened = _binding(formula)
            self._opened[formula] = opened, self._range_over(formula, opened)
        return self._opened[formula]

    def _range_over(self, formula: Term, opened: Binding) -> int:
        name, numbers = opened.name, self.numbers
        if opened.bounds:
            if opened.bounds[1].free:
                raise Undecided("a range that depends on another index is beyond the evaluator")
            return len(numbers.indices(name, *opened.bounds))
        if name not in opened.body.free:
            return 1
        if name.sort == REAL:
            values = along(name, self.model.arithmetic.array(SAMPLE_REALS))
        elif name.sort != VECTOR or formula.op != "forall":
            raise Undecided(f"the quantifier of {formula} is beyond the evaluator")
        elif not opened.over_C:
            axes = np.eye(numbers(d), dtype=int)
            values = along(name, numbers.rounded(np.vstack([axes, np.ones_like(axes[:1])])))
        elif (comparison := _conclusion(opened.body)).op in COMPARISONS:
            values = worst_points(numbers, name, comparison)
        else:
            values = along(name, sample_points(self.model))
        numbers.known[name] = values
        return len(values)


@cache
def _is_sampled(premise: Term) -> bool:
    """A premise that only seems true cannot carry a certified violation."""
    if premise.op in ("forall", "exists"):
        opened = binding(premise)
        return opened.bounds is None or _is_sampled(opened.body)
    return premise.op in ("and", "or", "implies") and any(map(_is_sampled, premise.args))


def _conclusion(formula: Term) -> Term:
    return _conclusion(formula.args[1]) if formula.op == "implies" else formula


@cache
def _binding(formula: Term) -> Binding:
    first = binding(formula)
    identity = first.bounds or (formula,)
    opened = binding(formula, index_for(first.name.sort, formula.free, *identity))
    if opened.over_C and formula.op == "forall":
        u, body = opened.name, opened.body
        if regret(u) in subterms(body) and u not in replace(body, regret(u), coerce(0)).free:
            # The regret is largest against the best fixed point, and the run knows it there.
            return opened._replace(body=instance(abstract(u, body), best))
    return opened
