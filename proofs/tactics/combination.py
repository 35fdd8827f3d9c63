"""Finding a certificate: which multiple of each hint makes up the goal?

Equations that define an atom, and the equations q·(1/q) = 1, eliminate that atom everywhere.
What is left is a linear system in the hints' coefficients.
"""

from collections.abc import Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import Any, NamedTuple

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from regretcheck.proofs.kernel.certificates import Polynomials, atoms
from regretcheck.proofs.kernel.terms import Term, coerce


class Stuck(Exception):
    """A tactic could not do what its script asked. Most are caught, so terms are printed late."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


class Summand(NamedTuple):
    multiplier: Term
    facts: tuple[Term, ...]

    @property
    def vanishes(self) -> bool:
        return any(fact.op == "eq" for fact in self.facts)


ONE = coerce(1)


def combine(goal: Term, hints: Sequence[Summand], inverses: dict[Term, Term]) -> list[Summand]:
    """A certificate for the goal. `inverses` maps each atom 1/q to its equation."""
    definitions, hints = _definitions(hints, inverses)
    hints = sorted(hints, key=lambda hint: not hint.vanishes)
    if goal.op != "eq":
        hints.append(Summand(ONE, ()))
    parts = [goal, *definitions.values(), *(x for m, facts in hints for x in (m, *facts))]
    generators = atoms(parts)
    read = Polynomials(generators)
    columns = [read(m) * prod(map(read, facts)) for m, facts in hints]

    reduced = [read(goal), *columns]
    for atom in definitions:
        reduced, _ = _eliminate(reduced, atom, definitions[atom], read)
    weights = _weights(goal, reduced[0], reduced[1:], hints, generators)
    used = [(w, hint, col) for w, hint, col in zip(weights, hints, columns, strict=True) if w]
    summands = [Summand(_fraction(w) * hint.multiplier, hint.facts) for w, hint, _ in used]

    rest, scale = read(goal) - sum(column * w for w, _, column in used), read.ring.one
    for atom, equation in definitions.items():
        (smaller,), factor = _eliminate([rest], atom, equation, read)
        if cofactor := (rest - factor * smaller).exquo(read(equation)):
            summands.append(Summand(_as_term(scale * cofactor, generators), (equation,)))
        rest, scale = smaller, scale * factor
    return summands


def _definitions(
    hints: Sequence[Summand], inverses: dict[Term, Term]
) -> tuple[dict[Term, Term], list[Summand]]:
    """The equations that eliminate an atom, each before those it mentions, and the other hints."""
    equations = dict(inverses)
    mentions = {atom: atoms(atom.args) for atom in inverses}
    others = []
    for hint in hints:
        if hint.vanishes and hint.multiplier is ONE and len(hint.facts) == 1:
            name, value = hint.facts[0].args
            if atoms([name]) == [name] and name not in equations:
                extended = {**mentions, name: atoms([value])}
                try:
                    TopologicalSorter(extended).prepare()
                except CycleError:
                    pass
                else:
                    equations[name], mentions = hint.facts[0], extended
                    continue
        others.append(hint)
    order = reversed([*TopologicalSorter(mentions).static_order()])
    return {atom: equations[atom] for atom in order if atom in equations}, others


def _eliminate(
    polynomials: list[Any], atom: Term, equation: Term, read: Polynomials
) -> tuple[list[Any], Any]:
    """Polynomials free of the atom that, times one common factor, equal the given ones."""
    z = read(atom)
    degree = max(0, *(polynomial.degree(z) for polynomial in polynomials))
    if equation.args[0] is atom:
        powers = [read(equation.args[1]) ** n if n else 1 for n in range(degree + 1)]
        factor = read.ring.one
    else:
        powers = [read(atom.args[0]) ** (degree - n) for n in range(degree + 1)]
        factor = z**degree
    if degree == 0:
        return polynomials, factor
    return [sum(p.coeff_wrt(z, n) * x for n, x in enumerate(powers)) for p in polynomials], factor


def _weights(
    goal: Term, target: Any, columns: list[Any], hints: list[Summand], generators: list[Term]
) -> list[Any]:
    weights = [QQ(0)] * len(columns)
    if goal.op == "lt" and not target:
        # A contradiction has no scale of its own, so the first inequality sets one.
        first = [hint.vanishes for hint in hints].index(False)
        weights[first], target = QQ(1), -columns[first]
        columns = [*columns[:first], target * 0, *columns[first + 1 :]]
    table = [*columns, target]
    rows = [[p.get(monomial, QQ(0)) for p in table] for monomial in set().union(*table)]
    echelon, pivots = DomainMatrix(rows, (len(rows), len(table)), QQ).rref()
    if len(columns) in pivots:
        legend = ", ".join(f"a{n} = {atom}" for n, atom in enumerate(generators))
        offered = "".join(f"\n  {column}" for column in columns)
        raise Stuck(f"{goal}\nneeds\n  {target}\nas a combination of{offered}\nwhere {legend}")
    for row, pivot in zip(echelon.to_list(), pivots, strict=False):
        weights[pivot] = row[-1]
    for weight, hint in zip(weights, hints, strict=True):
        if weight < 0 and not hint.vanishes:
            facts = " times ".join(map(str, hint.facts)) or "a constant or a square"
            raise Stuck(f"{goal}\nwould need {weight} times {facts}")
    return weights


def _fraction(rational: Any) -> Fraction:
    return Fraction(int(rational.numerator), int(rational.denominator))


def _as_term(polynomial: Any, generators: list[Term]) -> Term:
    def monomial(powers: tuple[int, ...], coefficient: Any) -> Term:
        factors = (atom**n for atom, n in zip(generators, powers, strict=False) if n)
        return prod(factors, start=coerce(_fraction(coefficient)))

    def balanced(terms: list[Term]) -> Term:
        half = len(terms) // 2
        return balanced(terms[:half]) + balanced(terms[half:]) if half else terms[0]

    return balanced([monomial(*pair) for pair in polynomial.terms()])
