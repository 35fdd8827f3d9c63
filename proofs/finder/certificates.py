"""A certificate says which multiples of the ingredients add up to a goal's gap."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from regretcheck.proofs.finder.columns import SURPLUS, Effort, Multiple, multiples
from regretcheck.proofs.finder.ingredients import ingredients
from regretcheck.proofs.finder.ring import SUMMED, Polynomial
from regretcheck.proofs.finder.stock import Stock
from regretcheck.proofs.finder.weights import Column, Entries, weighed
from regretcheck.proofs.kernel.terms import INT, Term, coerce
from regretcheck.proofs.tactics.combination import Summand
from regretcheck.proofs.tactics.reasoning import DRAFT, Fact

Certificate = list[tuple[Fraction, Multiple]]
SMALL_EFFORT = Effort(2, 300)
_STRICT = "strict"  # the row that adds up the weights of the strict summands


def certificate(stock: Stock, goal: Term, effort: Effort) -> Certificate | None:
    """Look for the goal's certificate. The script's assumptions are always among the columns."""
    gap = stock.spread(stock.folded(goal))
    assumed = [it for it in DRAFT.get().opened if it in stock.facts and it.args[0].sort != INT]
    given = [it for it in stock.ingredients if it.facts and it.facts[0] in (*assumed, *stock.terms)]
    unknown = [it.polynomial for it in given]
    offered = multiples(stock.ring, ingredients(stock, [gap], effort.wide), gap, unknown, effort)
    seeds = [Multiple(it, 0) for it in (*given, SURPLUS)]
    return _weighed(stock, gap, goal.op == "lt", [*dict.fromkeys([*seeds, *offered])])


def prove_small(stock: Stock, goal: Term) -> Fact | None:
    """Prove a small inequality in the scope of the stock, with no sum, product or square."""
    ring = stock.ring
    gap = ring.shifted(stock.folded(goal), SUMMED * (stock.j in goal.free))
    plain = [
        it for it in stock.ingredients if not any(ring.traits(m).summed for m in it.polynomial)
    ]
    found = _weighed(stock, gap, False, multiples(ring, plain, gap, [], SMALL_EFFORT))
    return None if found is None else stock.read.certify(goal, summands(stock, found))


def column(stock: Stock, multiple: Multiple) -> Column:
    """The multiple as a column, whose cost makes the linear program prefer few facts."""
    ingredient, factor = multiple
    cost = 0.1 if ingredient is SURPLUS else 1 + len(ingredient.facts + ingredient.squared) / 2
    return Column(stock.ring.shifted(ingredient.polynomial, factor), cost, ingredient.op == "eq")


def summands(stock: Stock, found: Certificate) -> Iterator[Summand]:
    """The certificate in the form that the kernel takes. Call it in the scope of the stock."""
    ring = stock.ring
    for weight, (ingredient, factor) in found:
        multiplier, facts = coerce(weight), ingredient.facts
        if ingredient.op == "eq":
            yield from [Summand(multiplier * ring.product(factor), facts)] * bool(facts)
            continue
        unsigned = ring.traits(factor).unsigned
        for root in *ingredient.squared, *[{unsigned // 2: Fraction(1)}] * bool(unsigned):
            multiplier *= ring.term(root) ** 2
        sign = Fact.at(DRAFT.get().sign(ring.product(factor - unsigned)))
        yield Summand(multiplier, (*facts, sign.formula))


def _weighed(
    stock: Stock, gap: Polynomial, is_strict: bool, offered: Sequence[Multiple]
) -> Certificate | None:
    """Solve for the weights. A strict goal also needs a positive weight on a strict summand."""
    columns = [column(stock, it) for it in offered]
    target: Entries = dict(gap)
    if is_strict:
        for its, (ingredient, factor) in zip(columns, offered, strict=True):
            if ingredient.op == "lt" and stock.ring.traits(factor).positive:
                its.entries[_STRICT] = Fraction(1)
        columns += [Column({m: -c for m, c in gap.items()}, 0), Column({_STRICT: Fraction(-1)}, 0)]
        target[_STRICT] = Fraction(1)
    if (weights := weighed(columns, target)) is None:
        return None
    scale = 1 + weights.get(len(offered), 0)
    return [(weight / scale, offered[n]) for n, weight in weights.items() if n < len(offered)]
