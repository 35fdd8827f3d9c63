"""Random rules, applied to random arguments: whatever the kernel accepts must be true."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from math import prod
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regretcheck.proofs.kernel import certificates, replay, rules
from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.replay import Step
from regretcheck.proofs.kernel.terms import (
    COMPARISONS,
    INT,
    REAL,
    VECTOR,
    Rejected,
    Term,
    abstract,
    coerce,
    forall,
    function,
    implies,
    require,
    variable,
    within,
)
from regretcheck.proofs.notation import replace, subterms, symbol
from tests.proofs.semantics import meaning

SYMBOLS = [symbol("fuzz_a", REAL), symbol("fuzz_b", REAL), symbol("fuzz_n", INT)]
SEQUENCE = symbol("fuzz_y", VECTOR)
VARIABLES = [variable("p", INT), variable("q", INT), variable("r", REAL)]
IRRATIONAL = {"exp", "ln", "log2", "pow2", "sqrt"}
EXACT_AXIOMS = [a for a in AXIOMS.values() if not IRRATIONAL & {p.op for p in subterms(a)}]
MOVES = [*rules.RULES, "axiom", "assume", "fix", *["close", "certificate"] * 3]


class Monkey:
    """Proposes steps that are often nearly right, and checks each line that gets through."""

    def __init__(self, rng):
        self.rng, self.sheet, self.accepted = rng, replay._Sheet(), Counter()

    def term(self, sort, depth=2, names=()):
        rng, names = self.rng, [*names, *sorted(self.sheet.fixed, key=lambda v: v.label)]
        if sort == VECTOR:
            return function(INT, lambda j: self.term(REAL, depth, [j, j, *names]))
        leaves = [x for x in (*SYMBOLS, *names, rng.choice(VARIABLES)) if x.sort == sort]
        if depth == 0 or rng.random() < 0.3:
            number = Fraction(rng.randint(-2, 3), 1 if sort == INT else rng.randint(1, 2))
            return rng.choice([*leaves[:-1] * 3, leaves[-1], *[coerce(number, sort)] * 4])

        def part(kind=sort):
            return self.term(kind, depth - 1, names)

        shapes = [lambda op=op: Term(op, part(), part()) for op in ("add", "sub", "mul")]
        if sort == REAL:
            shapes += [
                lambda: 1 / part(),
                lambda: part() ** 2,
                lambda: coerce(part(INT)),
                lambda: SEQUENCE(part(INT)),
                lambda: Term("sum", part(INT), part(INT), part(VECTOR)),
            ]
        return rng.choice(shapes)()

    def comparison(self, names=()):
        sort = self.rng.choice([INT, REAL])
        return Term(self.rng.choice(COMPARISONS), *(self.term(sort, 1, names) for _ in range(2)))

    def line(self, *ops):
        fitting = [
            n for n in sorted(self.sheet.usable) if self.sheet.formulas[n].op in ops or not ops
        ]
        return self.rng.choice(fitting[-4:] or [0])

    def take(self, rule, lines=(), *terms, summands=()):
        self.sheet.take(Step(rule, tuple(lines), terms, summands=summands))
        if rule not in ("fix", "assume"):
            self.accepted[rule] += 1
            self.audit()
        return len(self.sheet.formulas) - 1

    def audit(self):
        formulas = self.sheet.formulas
        assumed = [formulas[start] for rule, start in self.sheet.scopes if rule == "assume"]
        for _ in range(6):
            values = {}
            if all(meaning(formula, values, self.rng) is True for formula in assumed):
                assert meaning(formulas[-1], values, self.rng) is not False, formulas[-1]

    def certify(self, names=()):
        """The identity holds by construction, so only the signs stand in the way."""
        rng, summands, gap = self.rng, [], coerce(0)
        for _ in range(rng.randint(0, 2)):
            lines = tuple(self.line(*COMPARISONS) for _ in range(rng.randint(0, 2)))
            facts = [self.sheet.line(line) for line in lines]
            multiplier = rng.choice([coerce(2), self.term(REAL, 1, names) ** rng.randint(1, 2)])
            sides = [fact.args[1] - fact.args[0] for fact in facts if fact.op in COMPARISONS]
            summands.append((multiplier, lines))
            gap += prod(sides, start=multiplier)
        left = self.term(REAL, 1, names)
        goal = Term(rng.choice(COMPARISONS), left, left + gap + rng.choice([0, 0, 0, 0, -1]))
        return self.take("certificate", (), goal, summands=tuple(summands))

    def generalised(self, line):
        """A predicate of which the line is an instance, and the value."""
        formula = self.sheet.line(line)
        parts = [p for p in subterms(formula) if p.sort in (INT, REAL) and not p.loose]
        value = self.rng.choice(parts or SYMBOLS)
        return function(value.sort, lambda hole: replace(formula, value, hole)), value

    def supposing(self, formula):
        """Assume a formula, or rarely a slightly different one."""
        if self.rng.random() < 0.3:
            number = self.rng.choice([p for p in subterms(formula) if p.sort == INT] or SYMBOLS)
            formula = replace(formula, number, number + 1)
        return self.take("assume", (), formula)

    def move(self, moves):
        rng, take = self.rng, self.take
        match rng.choice(moves):
            case "axiom":
                self.sheet.write(rng.choice(EXACT_AXIOMS))
                self.audit()
            case "assume":
                take("assume", (), self.comparison())
            case "fix":
                take("fix", (), rng.choice(VARIABLES))
            case "close":
                take("close", [self.line()])
            case "certificate":
                self.certify()
            case "specialise":
                line = self.line("forall")
                sort = self.sheet.line(line).args[0].sort
                take("specialise", [line], self.term(sort[0] if isinstance(sort, tuple) else REAL))
            case "detach":
                line = self.line("implies")
                take("detach", [line, self.supposing(self.sheet.line(line).args[0])])
            case "witness":
                line = self.line()
                predicate, value = self.generalised(line)
                take("witness", [line], predicate, rng.choice([value, self.term(value.sort)]))
            case "obtain":
                line = self.line("exists")
                predicate = self.sheet.line(line).args[0]
                follows = forall(
                    predicate.sort[0], lambda a: implies(predicate(a), self.comparison([a]))
                )
                take("obtain", [line, self.supposing(follows)])
            case "rewrite":
                line = self.line()
                predicate, value = self.generalised(line)
                equation = self.supposing(Term("eq", value, self.term(value.sort)))
                take("rewrite", [equation, line], predicate)
            case "cases":
                a, b, goal = self.term(REAL, 1), self.term(REAL, 1), self.comparison()
                take("cases", [self.supposing(implies(case, goal)) for case in (a <= b, b < a)])
            case "absurd":
                take("absurd", [self.supposing(coerce(0) < rng.choice([0, 1]))], self.comparison())
            case "induction":
                self.induct()
            case "monotone":
                name = rng.choice(VARIABLES[:2])
                guard = within(self.term(INT, 1), name, self.term(INT, 1))
                take("fix", (), name)
                take("assume", (), guard)
                take("monotone", [take("close", [take("close", [self.certify([name])])])])
            case "linear":
                take(
                    "linear", (), Term("sum", self.term(INT), self.term(INT), self.term(VECTOR, 3))
                )
            case other:
                take(other, [self.line("and") for _ in range(rules.RULES[other].lines)])

    def induct(self):
        """On the true step from n ≥ bound to n + 1 ≥ bound, from a start that may be below it."""
        take, n = self.take, variable("n", INT)
        start, bound = self.term(INT, 0), self.term(INT, 0)
        take("fix", (), n)
        take("assume", (), start <= n)
        before = take("assume", (), bound <= n)
        line = take(
            "certificate", (), bound <= n + 1, summands=((coerce(1), (before,)), (coerce(1), ()))
        )
        step = take("close", [take("close", [take("close", [line])])])
        take("induction", [self.supposing(bound <= start), step], abstract(n, bound <= n), start)


def rampage(rng, moves=MOVES):
    monkey = Monkey(rng)
    monkey.sheet.write(rng.choice(EXACT_AXIOMS))
    for _ in range(40):
        with suppress(Rejected):
            monkey.move(moves)
        # Assumptions pile up until no point meets them all, so most are closed again.
        while len(monkey.sheet.scopes) > rng.randint(0, 4):
            monkey.take("close", [max(monkey.sheet.usable)])
    return monkey.accepted


def test_whatever_the_kernel_accepts_is_true():
    accepted = Counter()

    @settings(max_examples=100, derandomize=True, database=None, deadline=None)
    @given(st.integers())
    def run(seed):
        accepted.update(rampage(Random(seed)))

    run()
    assert all(accepted[rule] >= 5 for rule in (*rules.RULES, "close", "certificate")), accepted


@pytest.mark.parametrize(
    ("dropped", "moves"),
    [
        ("multiplier is a product of squares", ["certificate"]),
        ("needs a positive summand", ["certificate"]),
        ("from equations only", ["certificate"]),
        ("not an identity", ["certificate"]),
        ("not the implication's premise", ["assume", "close", "detach"]),
        ("no contradiction", ["absurd"]),
        ("survive an empty sum", ["monotone"]),
        ("not the base", ["induction"]),
    ],
)
def test_a_kernel_without_one_of_its_checks_is_caught(monkeypatch, dropped, moves):
    for module in certificates, rules:
        monkeypatch.setattr(
            module, "require", lambda holds, why: require(holds or dropped in why, why)
        )
    with pytest.raises(AssertionError):
        for seed in range(100):
            rampage(Random(seed), moves)
