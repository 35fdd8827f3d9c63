"""The sign that a term has on every game, by its form alone."""

from functools import cache

from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import d
from regretcheck.proofs.setting import D, G, T, delta, lam

_KEEP_SIGNS = "add", "max", "mul", "min", "inv", "sqrt", "real"


@cache
def evident_sign(term: Term) -> int | None:
    """1 if the term is plainly positive wherever it has a value, and 0 if plainly not negative."""
    if term.op == "number":
        return int(term.label[0] > 0) if term.label[0] >= 0 else None
    if term in (T, d, G, D, delta, lam) or term.op in ("exp", "pow2"):
        return int(term is not lam)
    if term.op in ("ln", "log2"):
        return 0 if term.args[0].op == "real" and term.args[0].args[0] in (T, d) else None
    if term.op == "sum":
        return None if evident_sign(term.args[2].args[0]) is None else 0
    signs = [sign for part in term.args if (sign := evident_sign(part)) is not None]
    if term.op in _KEEP_SIGNS and len(signs) == len(term.args):
        return (max if term.op in ("add", "max") else min)(signs)
    return 0 if term.op == "mul" and term.args[0] is term.args[1] else None
