"""False statements, to show that the properties can fail."""

from fractions import Fraction

from regretcheck.proofs.kernel.terms import COMPARISONS, Term, abstract, coerce, fresh
from regretcheck.proofs.notation import maximum


def tightened(formula: Term, share: Fraction) -> Term:
    """Each bound that the formula concludes, cut to this share of itself. Premises stay."""
    if formula.op in COMPARISONS:
        left, right = _two_sided(*map(coerce, formula.args))
        return Term(formula.op, left, right - (1 - share) * maximum(right, -right))
    if formula.op in ("forall", "exists"):
        name = fresh(formula.args[0].label)
        body = formula.args[0](name)
        if formula.op == "exists":  # its range comes first
            return Term("exists", abstract(name, body.args[0] & tightened(body.args[1], share)))
        return Term("forall", abstract(name, tightened(body, share)))
    if formula.op == "implies":
        return Term("implies", formula.args[0], tightened(formula.args[1], share))
    if formula.op in ("and", "or"):
        return Term(formula.op, *(tightened(part, share) for part in formula.args))
    return formula


def _two_sided(left: Term, right: Term) -> tuple[Term, Term]:
    """a − b ≤ 0 as a ≤ b, since no share of 0 is tighter."""
    return (
        (left.args[0], left.args[1]) if right is coerce(0) and left.op == "sub" else (left, right)
    )
