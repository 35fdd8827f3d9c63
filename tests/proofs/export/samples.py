"""Small proofs to export: a user's theory, and bare data that uses each rule and each axiom."""

from fractions import Fraction

from regretcheck.proofs.analysis import NUMBERS
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.export.theorems import Library, Theorem
from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.replay import Proof, Step
from regretcheck.proofs.kernel.rules import RULES
from regretcheck.proofs.kernel.terms import (
    INT,
    REAL,
    VECTOR,
    Term,
    coerce,
    equal,
    fresh,
    function,
    implies,
    total,
    within,
)
from regretcheck.proofs.notation import exp
from regretcheck.proofs.tactics import Theory, axiom, qed
from regretcheck.proofs.tactics.draft import Draft


def constant(name, sort=REAL):
    """A symbol that is not declared to the printers, so that no other test can meet it."""
    return Term("symbol", label=(name, sort))


step, N, y = constant("step"), constant("N", INT), constant("y", VECTOR)

SMALL = Theory(NUMBERS, learner="small")
small = SMALL.hypothesis("small-step", step <= Fraction(1, 2))
SMALL.hypothesis("unused", N >= 1)
LARGE = Theory(NUMBERS, learner="large")
large = LARGE.hypothesis("large-step", step >= 2)

DOUBLED = Claim("doubled", "Twice the step is at most 1", SMALL, 2 * step <= 1)
GROWTH = Claim("growth", "exp(step) is at least 3", LARGE, exp(step) >= 3, kind="cited")
POSITIVE = Claim("positive", "exp(step) is positive", SMALL, exp(step) > 0, kind="step")
UNPROVED = Claim("unproved", "The step is 0", SMALL, equal(step, 0))
DOUBLED.proof(lambda: qed(small()))
GROWTH.proof(lambda: qed(large(), axiom("exp-tangent")(step)))
POSITIVE.proof(lambda: qed(exp(step)))
OWN_CLAIMS = [DOUBLED, GROWTH, POSITIVE]


def theorem(name, proof, hypotheses=None, title="A sample"):
    library = Library(hypotheses or {}, lambda _: proof, {})
    derivation = library.check(name, proof.statement)
    return Theorem(name, title, "statement", None, (), library.hypotheses, derivation)


def cited(kind, name, formula):
    return Proof(formula, (Step(kind, name=name),))


def inference(rule, premises, *terms):
    """The rule, used once on assumed premises."""
    steps = [Step("assume", terms=(premise,)) for premise in premises]
    steps.append(Step(rule, tuple(range(len(premises))), terms))
    steps += [Step("close", (len(steps) - 1 + n,)) for n in range(len(premises))]
    return Proof(implies(*premises, RULES[rule].infer(*premises, *terms)), tuple(steps))


def certificate(goal, *summands):
    """The goal from assumed facts. A summand is a multiplier and then its facts."""
    facts = [*dict.fromkeys(fact for _, *used in summands for fact in used)]
    data = tuple(
        (m if isinstance(m, Term) else coerce(m), tuple(map(facts.index, used)))
        for m, *used in summands
    )
    steps = [Step("assume", terms=(fact,)) for fact in facts]
    steps.append(Step("certificate", terms=(goal,), summands=data))
    steps += [Step("close", (len(steps) - 1 + n,)) for n in range(len(facts))]
    return Proof(implies(*facts, goal), tuple(steps))


def for_all(body, sort=INT):
    return Term("forall", function(sort, body))


def _generalisation():
    draft, n = Draft(), fresh(INT)
    return draft.finish(draft.scope(n, lambda _: draft.certify(n * n >= 0, [(coerce(n) ** 2, [])])))


def every_rule():
    P, Q = step <= 1, y(N) > 0
    above = function(INT, lambda n: y(n) > 0)
    climbs = for_all(lambda n: implies(n >= 1, above(n), above(n + 1)))
    spread = total(N, N + 3, lambda n: -(step * y(n)) + (n - y(n) * y(n)) / 3 - step)
    proofs = [
        inference("specialise", [Term("forall", above)], N),
        inference("witness", [Q], above, N),
        inference("obtain", [Term("exists", above), for_all(lambda n: implies(above(n), P))]),
        inference("detach", [implies(P, Q), P]),
        inference("both", [P | Q, Q]),
        inference("left", [(N >= 0) & (N <= 1)]),
        inference("right", [P & Q]),
        inference("rewrite", [equal(N, 2), Q], above),
        inference("cases", [implies(P, Q), implies(step > 1, Q)]),
        inference("cases", [implies(N <= 1, Q), implies(N > 1, Q)]),
        inference("absurd", [coerce(0) < 0], Q),
        inference("induction", [above(1), climbs], above, coerce(1, INT)),
        inference("monotone", [for_all(lambda n: implies(within(1, n, N), y(n) <= n))]),
        inference("monotone", [for_all(lambda n: implies(within(1, n, N), equal(y(n), 2)))]),
        inference("linear", [], spread),
        inference("linear", [], Term("sum", N, N, y)),
        certificate(equal(step / 3 * 3, step)),
        certificate(step <= step),
        certificate(2 * (N * N) >= 0, (2 * (N * N),)),
        certificate(N - 1 < 2 * N, (1, N >= 0), (1,)),
        certificate(equal(-N, -2), (-1, equal(N, 2))),
        certificate(N * step <= N, (1, P, N >= 0)),
        certificate(1 / step * step <= 2, (1, equal(1 / step * step, 1)), (1,)),
        certificate(step**2 * step <= step**2, (Fraction(1, 3) * step**2 * 3, P)),
        certificate(step > 0, (Fraction(2, 3), step * Fraction(3, 2) > 0)),
        _generalisation(),
        *(cited("axiom", name, formula) for name, formula in AXIOMS.items()),
    ]
    samples = [theorem(f"sample-{number}", proof) for number, proof in enumerate(proofs)]
    return [*samples, theorem("assumed", cited("hypothesis", "given", P), {"given": P})]


def awkward_names():
    """Names that Coq reserves, that the export uses, or that are alike once made legal."""
    names = [
        *("fun", "at", "mod", "Prop", "R", "Z", "O", "S", "I", "sum", "exp", "IZR", "run", "a0"),
        *("line0", "certificate0", "Sign", "Admitted", "Rsqr", "a-b", "a.b", "2", "", "λ", "名"),
        *("x. Qed.", "m", "n", "l", "Statements", "first_terms"),
    ]
    samples = []
    for name in names:
        a = constant(name)
        sign = total(1, N, lambda n, a=a: a * n) >= 0
        proof = certificate(a * a + 1 > 0, (a * a,), (1,))
        samples.append(theorem(name, proof, {name: sign}, title=f'(x*) *) (*) " {name}\nAbort.'))
    return [*samples, theorem("retyped", certificate(constant("R", INT) <= constant("R", INT)))]
