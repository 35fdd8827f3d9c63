"""Eliminating generators, each of which spares the linear program an equation."""

from collections.abc import Sequence

from regretcheck.proofs.finder.ring import Monomial, Polynomial, Ring


def eliminated(
    ring: Ring, identities: Sequence[Polynomial], others: Sequence[Polynomial]
) -> dict[Monomial, Polynomial]:
    """Solve the identities for generators that no multiplier needs as they are."""
    values: dict[Monomial, Polynomial] = {}
    monomials = (m for p in (*identities, *others) for m in p)
    inverted = {it for m in monomials for it, n in ring.powers(m).items() if n < 0}
    for identity in identities:
        if found := _solved(ring, ring.substituted(identity, values), inverted):
            values = {it: ring.substituted(p, found) for it, p in values.items()} | found
    return values


def _solved(ring: Ring, p: Polynomial, inverted: set[Monomial]) -> dict[Monomial, Polynomial]:
    """Solve p = 0 for a state or a root that divides nothing, or for the square of a root."""
    if any(ring[it].spread for m in p for it in ring.powers(m)):
        return {}
    for z in reversed(p):
        if ring.powers(z) != {z: 1} or sum(z in ring.powers(m) for m in p) > 1:
            continue
        value = {m: -c / p[z] for m, c in p.items() if m != z}
        is_state = ring[z].term.op in ("apply", "sum", "max", "sqrt") and z not in inverted
        is_square = any(
            ring[root].term.op == "sqrt" and value == {2 * root: 1}
            for m in value
            for root in ring.powers(m)
        )
        is_inner = any(ring.traits(m).inner for m in value)
        if (is_state or is_square) and (ring[z].inner or not is_inner):
            return {z: value}
    return {}
