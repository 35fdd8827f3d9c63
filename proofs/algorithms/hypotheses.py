"""An algorithm's equations as the hypotheses of a proof."""

from collections.abc import Collection, Iterable, Iterator

from regretcheck.proofs.algorithms.equations import (
    FIRST,
    NO_GRADIENT_YET,
    PLAY,
    Equation,
    Sequence,
    Time,
    looks_back,
)
from regretcheck.proofs.algorithms.plan import NEAREST_TO_ZERO
from regretcheck.proofs.algorithms.primitives import (
    CONVEXITY,
    MEANINGS,
    SEGMENTS,
    averaged,
    centre,
    nearest,
    nearest_in,
    newton,
)
from regretcheck.proofs.kernel.terms import Term, abstract, equal
from regretcheck.proofs.notation import (
    as_vector,
    coordinates,
    experts,
    i,
    in_C,
    j,
    k,
    spine,
    subterms,
    symbols,
    t,
)
from regretcheck.proofs.setting import g, projects, rounds, x


def hypotheses_of(
    equations: Iterable[Equation], early: Collection[Sequence] = ()
) -> Iterator[tuple[str, Term]]:
    """The resolved equations by name, by default NAME-update, or NAME-start for a first value.

    The equation of a sequence that is computed a round `early` also holds at t + 1, as NAME-next.
    """
    taken: set[str] = set()
    for equation in equations:
        sequence, time = equation.defines
        # A Newton step depends on earlier rounds, so it is no function of its arguments.
        if newton not in symbols(equation.right) or spine(equation.right)[0] is newton:
            taken.add(name := _name(equation, taken))
            yield name, _closed(equation)
            if sequence in early and time == Time(True, 0):
                yield f"{sequence.name}-next", _closed(equation.at(Time(True, 1)))
        if equation.defines == (PLAY, FIRST) and equation.right is NEAREST_TO_ZERO:
            yield "x-nearest-to-zero", projects(as_vector(0), None, x(1))
        if averaged(equation.right):
            yield "convexity", CONVEXITY
        elif sequence == PLAY and k in symbols(equation.right):  # A mix that is no `average`.
            yield "convexity", CONVEXITY
            yield "segments", SEGMENTS


def meanings_in(*formulas: Term) -> dict[str, Term]:
    used = symbols(*formulas)
    found = {f"meaning-of-{it.label[0]}": meaning for it, meaning in MEANINGS.items() if it in used}
    parts = subterms(*formulas)
    if any(it.op == "apply" and it.args[0] is g and looks_back(it.args[1]) for it in parts):
        found["no-gradient-yet"] = _closed(NO_GRADIENT_YET)
    return found


def _name(equation: Equation, taken: set[str]) -> str:
    sequence, time = equation.sequence, equation.time
    role = "-update" if time.relative else "-start" * sequence.timed
    name = equation.name or sequence.name + role
    return f"{name}-{time.offset}" if name in taken else name


def _closed(equation: Equation) -> Term:
    sequence, time, (head, arguments) = equation.sequence, equation.time, spine(equation.right)
    is_start = not time.relative and equation.right in (NEAREST_TO_ZERO, centre(j))
    if is_start or head is newton:  # Most proofs hold for any first point of C.
        formula = in_C(sequence.whole(time))
    elif head in (nearest, nearest_in):
        weights = arguments[1] if head is nearest_in else None
        formula = projects(arguments[0], weights, sequence.whole(time))
    else:
        formula = equal(sequence.entry(time), equation.right)
        formula = coordinates(abstract(j, formula)) if sequence.vector else formula
    formula = rounds(abstract(t, formula)) if time.relative else formula
    return experts(abstract(i, formula)) if sequence.per_expert else formula
