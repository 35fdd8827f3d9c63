"""The steps that a reader takes for granted: index ranges, signs, and t + 1 − 1 = t."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.certificates import Polynomials, atoms
from regretcheck.proofs.kernel.replay import Step
from regretcheck.proofs.kernel.terms import (
    COMPARISONS,
    INT,
    Term,
    coerce,
    equal,
    fresh,
    function,
)
from regretcheck.proofs.notation import match, replace, subterms
from regretcheck.proofs.tactics.combination import Stuck
from regretcheck.proofs.tactics.draft import Draft

ZERO = coerce(0)
MOST_RANGE_FACTS = 3


class Citation(NamedTuple):
    kind: str  # axiom, hypothesis or lemma
    name: str
    formula: Term


class Routine(Draft):
    """A draft that discharges side conditions itself, from what is known and the background."""

    def __init__(self, background: Sequence[Citation]) -> None:
        super().__init__()
        self._background = background
        for citation in background:
            if citation.formula.op != "forall":
                self.cite(citation)

    def cite(self, citation: Citation) -> int:
        return self.write(Step(citation.kind, name=citation.name), citation.formula)

    def instance(self, citation: Citation, values: Sequence[Term]) -> int:
        """The citation at these values, with each premise discharged."""
        line = self.cite(citation)
        for value in values:
            line = self.infer("specialise", [self.discharge(line)], value)
        return self.discharge(line)

    def axiom(self, name: str, *values: Term) -> int:
        return self.instance(Citation("axiom", name, AXIOMS[name]), values)

    def discharge(self, line: int) -> int:
        while (formula := self.formulas[line]).op == "implies":
            line = self.infer("detach", [line, self.evident(formula.args[0])])
        return line

    def assume(self, line: int) -> int:
        """Note what an assumption m < n means for integers."""
        formula = self.formulas[line]
        if formula.op == "lt" and formula.args[0].sort == INT:
            self.axiom("integer-gap", *formula.args)
        return line

    def evident(self, goal: Term) -> int:
        if goal in self.known:
            return self.known[goal]
        if goal.op == "and":
            return self.infer("both", [self.evident(half) for half in goal.args])
        if goal.op == "forall":
            name = fresh(goal.args[0].sort[0])
            return self.scope(name, lambda _: self.evident(goal.args[0](name)))
        if goal.op == "implies":
            return self.scope(goal.args[0], lambda _: self.evident(goal.args[1]))
        if goal.op in COMPARISONS and _linear(goal) is not None:
            return self._by_ranges(goal)
        if goal.op in ("le", "lt") and goal.args[0] is ZERO:
            sign = self.sign(goal.args[1])
            if goal.op == "le" or self.formulas[sign].op == "lt":
                return self.certify(goal, [(1, [sign])])
        return self._from_background(goal)

    def sign(self, term: Term) -> int:
        """A line that says 0 < term, or failing that 0 ≤ term."""
        if (term > ZERO) in self.known:
            return self.known[term > ZERO]
        form = term.args[0] if term.op == "real" else term
        is_linear = _linear(term) is not None
        if form.op == "mul" or (form.op == "add" and not is_linear):
            with suppress(Stuck):
                return self._sign_of_parts(term, form)
        if form.op == "mul" and form.args[0] is form.args[1]:
            return self.certify(term >= ZERO, [(form, [])])
        establish = self._by_ranges if is_linear else self._from_background
        with suppress(Stuck):
            return establish(term > ZERO)
        if (term >= ZERO) in self.known:
            return self.known[term >= ZERO]
        return establish(term >= ZERO)

    def _sign_of_parts(self, term: Term, form: Term) -> int:
        signs = [self.sign(coerce(part)) for part in form.args]
        strict = [self.formulas[sign].op == "lt" for sign in signs]
        if form.op == "mul":
            return self.certify(term > ZERO if all(strict) else term >= ZERO, [(1, signs)])
        return self.certify(term > ZERO if any(strict) else term >= ZERO, [(1, [s]) for s in signs])

    def _by_ranges(self, goal: Term) -> int:
        """Add up a few known comparisons of integers until only a constant is missing."""
        wanted = _linear(goal) or {}
        ranges = {
            line: gap
            for formula, line in self.known.items()
            if formula.op == "le" and self.steps[line].rule != "certificate"
            if (gap := _linear(formula))
        }
        sizes = range(1 if goal.op == "eq" else MOST_RANGE_FACTS + 1)
        for lines in (chosen for size in sizes for chosen in combinations(ranges, size)):
            rest = dict(wanted)
            for line in lines:
                for atom, coefficient in ranges[line].items():
                    rest[atom] = rest.get(atom, 0) - coefficient
            slack = rest.pop(None, Fraction(0))
            enough = {"le": slack >= 0, "lt": slack > 0, "eq": slack == 0}[goal.op]
            if enough and not any(rest.values()):
                summands = [(Fraction(1), [line]) for line in lines]
                return self.certify(goal, [*summands, (slack, [])] if slack else summands)
        raise Stuck(goal, "is not evident")

    def _from_background(self, goal: Term) -> int:
        for citation in self._background:
            names, conclusion = _conclusion(citation.formula)
            if (values := match(conclusion, goal)) is not None:
                with suppress(Stuck):
                    return self.instance(citation, [values[name] for name in names])
        raise Stuck(goal, "is not evident")

    def tidy(self, line: int) -> int:
        """The line with each index such as t + 1 − 1 or 0 + 1 worked out."""
        while found := untidy_index(self.formulas[line]):
            line = self.exchange(line, self.formulas[line], *found)
        return line

    def exchange(self, line: int, template: Term, index: Term, value: Term) -> int:
        """Turn the line from the template into its form with `value` for `index`, or back."""
        predicate = function(INT, lambda hole: replace(template, index, hole))
        forwards = self.formulas[line] is template
        equation = equal(index, value) if forwards else equal(value, index)
        return self.infer("rewrite", [self.certify(equation, []), line], predicate)


@cache
def _conclusion(formula: Term) -> tuple[list[Term], Term]:
    names = []
    while formula.op in ("forall", "implies"):
        if formula.op == "forall":
            names.append(fresh(formula.args[0].sort[0]))
            formula = formula.args[0](names[-1])
        else:
            formula = formula.args[1]
    return names, formula


@cache
def _linear(term: Term) -> dict[Term | None, Fraction] | None:
    """The coefficients of a term or a gap, if it is linear in integers. None keys the constant."""
    generators = atoms([term])
    polynomial = Polynomials(generators)(term)
    if not polynomial.is_linear:
        return None
    coefficients = {
        generators[powers.index(1)] if any(powers) else None: Fraction(str(coefficient))
        for powers, coefficient in polynomial.items()
    }
    return coefficients if all(a is None or a.sort == INT for a in coefficients) else None


@cache
def untidy_index(formula: Term) -> tuple[Term, Term] | None:
    """A compound index in the formula that is just a number or a name, and that value."""
    for part in subterms(formula):
        if part.sort == INT and part.op in ("add", "sub") and not part.loose:
            match [*(_linear(part) or {}).items()]:
                case [] if _linear(part) is not None:
                    return part, coerce(0, INT)
                case [(None, constant)]:
                    return part, coerce(constant, INT)
                case [(Term() as name, 1)]:
                    return part, name
    return None
