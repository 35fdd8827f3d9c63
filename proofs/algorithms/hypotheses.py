"""An algorithm's equations as the hypotheses of a proof."""

from collections.abc import Iterable

from regretcheck.proofs.algorithms.equations import Equation
from regretcheck.proofs.algorithms.plan import NEAREST_TO_ZERO
from regretcheck.proofs.algorithms.primitives import (
    CONVEXITY,
    MEANINGS,
    averaged,
    nearest,
    nearest_in,
    newton,
)
from regretcheck.proofs.kernel.terms import Term, abstract, equal
from regretcheck.proofs.notation import coordinates, experts, i, in_C, j, spine, symbols, t
from regretcheck.proofs.setting import projects, rounds


def hypotheses_of(equations: Iterable[Equation]) -> dict[str, Term]:
    """Unless they have names, a recurrence is NAME-update and a first value NAME-start."""
    found: dict[str, Term] = {}
    for equation in equations:
        if newton not in symbols(equation.right):
            found[_name(equation, found)] = _closed(equation)
        if averaged(equation.right):
            found["convexity"] = CONVEXITY
    return found


def meanings_in(*formulas: Term) -> dict[str, Term]:
    used = frozenset().union(*map(symbols, formulas))
    return {f"meaning-of-{it.label[0]}": meaning for it, meaning in MEANINGS.items() if it in used}


def _name(equation: Equation, taken: dict[str, Term]) -> str:
    sequence, time = equation.sequence, equation.time
    role = "-update" if time.relative else "-start" * sequence.timed
    name = equation.name or sequence.name + role
    return f"{name}-{time.offset}" if name in taken else name


def _closed(equation: Equation) -> Term:
    sequence, time, (head, arguments) = equation.sequence, equation.time, spine(equation.right)
    if equation.right is NEAREST_TO_ZERO:  # Then the proof holds for any start in C.
        formula = in_C(sequence.whole(time))
    elif head in (nearest, nearest_in) and arguments[-1] is j:
        weights = arguments[1] if head is nearest_in else None
        formula = projects(arguments[0], weights, sequence.whole(time))
    else:
        formula = equal(sequence.entry(time), equation.right)
        formula = coordinates(abstract(j, formula)) if sequence.vector else formula
    formula = rounds(abstract(t, formula)) if time.relative else formula
    return experts(abstract(i, formula)) if sequence.per_expert else formula
