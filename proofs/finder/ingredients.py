"""The facts that a goal may need, with their products and some squares."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from regretcheck.proofs.finder import squares
from regretcheck.proofs.finder.columns import Ingredient
from regretcheck.proofs.finder.ring import Polynomial, direction
from regretcheck.proofs.finder.stock import Stock
from regretcheck.proofs.kernel.certificates import atoms
from regretcheck.proofs.kernel.terms import INT, Term
from regretcheck.proofs.notation import ln

SELDOM_NEEDED = "stays-small", "grows-slowly", "digits", "linearised-bound"  # ends of names
MOST_SMALL_FACTS, MOST_OF_A_KIND, LONGEST_ROOT = 10, 1000, 12


def ingredients(stock: Stock, goals: Sequence[Polynomial], wide: bool) -> list[Ingredient]:
    facts = [
        it
        for it in _useful(stock, goals)
        if wide or not any(_is_seldom_needed(fact, stock) for fact in it.facts)
    ]
    distances = [*_squared(stock, squares.between_points(stock))]
    roots = [
        *squares.between_points(stock),
        *stock.orders,
        *(it.residual for it in stock.projections),
        *squares.with_moves(stock, wide),
        *squares.as_written(stock),
        *squares.completing(stock.ring, goals[0]),
        *(squares.between_monomials(stock.ring, goals) if wide else ()),
    ]
    others = _products(stock, facts, distances), _squared(stock, roots)
    return [*facts, *(it for kind in others for it in islice(kind, MOST_OF_A_KIND))]


def _useful(stock: Stock, goals: Sequence[Polynomial]) -> Iterator[Ingredient]:
    """The ingredients, less those that say nothing because an unbounded constant satisfies them."""
    ring = stock.ring
    bounded = {it for p in goals for m in p for it in ring.powers(m)}
    for ingredient in stock.ingredients:
        for m, c in ingredient.polynomial.items():
            is_upper = c > 0 and ingredient.op != "eq" and not ring.traits(m).unsigned
            bounded |= {it for it, n in ring.powers(m).items() if n < 0 or not is_upper}
    for ingredient in stock.ingredients:
        if all(ring.powers(m).keys() <= bounded for m in ingredient.polynomial):
            yield ingredient


def _is_seldom_needed(fact: Term, stock: Stock) -> bool:
    """Whether the fact is a range, a growth limit, or compares one of several logs with ln 1."""
    has_logarithms = sum(it.op == "ln" and it is not ln(1) for it in stock.met) > 1
    return (
        fact.args[0].sort == INT
        or stock.facts.get(fact, "").endswith(SELDOM_NEEDED)
        or (has_logarithms and ln(1) in atoms([fact]))
    )


def _squared(stock: Stock, roots: Sequence[Polynomial]) -> Iterator[Ingredient]:
    ring, seen = stock.ring, set()
    for p in roots:
        is_whole = not any(ring[it].spread for m in p for it in ring.powers(m))
        if 1 < len(p) <= LONGEST_ROOT and is_whole and direction(p) not in seen:
            seen.add(direction(p))
            yield Ingredient(ring.times(p, p), "le", squared=(p,))


def _products(
    stock: Stock, facts: Sequence[Ingredient], distances: Sequence[Ingredient]
) -> Iterator[Ingredient]:
    """Each small fact, times another, a bound on a vector's size, or the square of a distance."""
    ring, small, bounds = stock.ring, [], [*distances]
    for fact in (it for it in facts if it.op != "eq"):
        traits = {m: ring.traits(m) for m in fact.polynomial}
        has_vectors = any(it.summed or (it.odd and it.inner) for it in traits.values())
        if not has_vectors and len(traits) <= 3:
            small.append(fact)
        elif has_vectors and any(
            c > 0 and not traits[m].unsigned for m, c in fact.polynomial.items()
        ):
            bounds.append(fact)
    small = sorted(small, key=lambda it: it.polynomial not in stock.orders)[:MOST_SMALL_FACTS]
    for a, b in *combinations(small, 2), *product(small, bounds):
        is_inner = any(ring.traits(m).inner for m in a.polynomial)
        if not (is_inner and any(ring.traits(m).summed for m in b.polynomial)):
            yield Ingredient(
                ring.times(a.polynomial, b.polynomial),
                "lt" if a.op == b.op == "lt" else "le",
                a.facts + b.facts,
                b.squared,
                b.folded and ring.times(a.polynomial, b.folded),
            )
