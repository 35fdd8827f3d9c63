"""Proofs that the kernel must reject, many beside a valid twin that shows the difference."""

from fractions import Fraction

import pytest

from regretcheck.proofs.catalogue import CLAIMS
from regretcheck.proofs.kernel.replay import Checked, Kernel, Proof, Step
from regretcheck.proofs.kernel.terms import (
    INT,
    REAL,
    VECTOR,
    Rejected,
    Term,
    abstract,
    coerce,
    equal,
    forall,
    fresh,
    function,
    implies,
    total,
    variable,
    within,
)
from regretcheck.proofs.notation import every, exp, integers, ln, reals, symbol
from regretcheck.proofs.paper.algorithm import PAPER, REPAIRED

a, b = symbol("test_a", REAL), symbol("test_b", REAL)
y = symbol("test_y", VECTOR)
c, n, m = variable("c", REAL), variable("n", INT), variable("m", INT)
ZERO, ONE = coerce(0), coerce(1)


def certificate(goal, *summands):
    data = tuple((coerce(multiplier), tuple(lines)) for multiplier, *lines in summands)
    return Step("certificate", terms=(goal,), summands=data)


def rule(name, *arguments):
    lines = tuple(x for x in arguments if isinstance(x, int))
    return Step(name, lines, tuple(x for x in arguments if not isinstance(x, int)))


def axiom(name):
    return Step("axiom", name=name)


def given(position):
    return Step("hypothesis", name=str(position))


def check(statement, *steps, hypotheses=()):
    named = {str(position): formula for position, formula in enumerate(hypotheses)}
    return Kernel(named, lambda _: Proof(statement, steps)).check("it", statement)


def rejects(reason, statement, *steps, hypotheses=()):
    with pytest.raises(Rejected, match=reason):
        check(statement, *steps, hypotheses=hypotheses)


def test_a_negative_multiplier():
    check(2 * a <= 2 * b, given(0), certificate(2 * a <= 2 * b, (2, 0)), hypotheses=[a <= b])
    rejects("multiplier", b <= a, given(0), certificate(b <= a, (-1, 0)), hypotheses=[a <= b])


@pytest.mark.parametrize("multiplier", [a, a * b, a * a * b, coerce(-1) * (a * a), -(a * a), 1 / a])
def test_a_multiplier_of_unknown_sign(multiplier):
    rejects("multiplier", multiplier >= 0, certificate(multiplier >= 0, (multiplier,)))


def test_a_square_is_not_positive():
    check(a * a >= 0, certificate(a * a >= 0, (a * a,)))
    rejects("strict", a * a > 0, certificate(a * a > 0, (a * a,)))
    rejects("strict", ZERO < 0, certificate(ZERO < 0))
    rejects("multiplier", ZERO < 0, certificate(ZERO < 0, (0,)))


def test_a_strict_fact_times_a_weak_one_is_weak():
    steps = given(0), given(1), certificate(a * b > 0, (1, 0, 1))
    check(a * b > 0, *steps, hypotheses=[a > 0, b > 0])
    rejects("strict", a * b > 0, *steps, hypotheses=[a > 0, b >= 0])


def test_an_equation_from_an_inequality():
    steps = given(0), certificate(equal(a, b), (1, 0))
    rejects("equations only", equal(a, b), *steps, hypotheses=[a <= b])


def test_a_certificate_that_is_almost_an_identity():
    goal = a * a + Fraction(1, 10**40) <= a * a
    rejects("not an identity", goal, certificate(goal))


@pytest.mark.parametrize("goal", [equal(a / a, 1), equal(exp(ln(a)), a), equal(1 / (1 / a), a)])
def test_cancelling_without_a_guard(goal):
    rejects("not an identity", goal, certificate(goal))


@pytest.mark.parametrize(
    ("name", "goal"), [("inverse", equal(a * (1 / a), 1)), ("ln", equal(exp(ln(a)), a))]
)
def test_division_by_a_possible_zero_and_ln_of_a_possible_negative(name, goal):
    steps = axiom(name), rule("specialise", 0, a), given(0), rule("detach", 1, 2)
    check(goal, *steps, hypotheses=[a > 0])
    rejects("premise", goal, *steps, hypotheses=[a >= 0])


def test_a_fixed_variable_escaping_its_scope():
    steps = rule("fix", c), certificate(c <= c), rule("close", 1)
    check(reals(lambda r: r <= r), *steps)
    rejects("out of its scope", c <= c, *steps, certificate(c <= c))
    rejects("cannot be used", ONE <= 1, *steps, rule("both", 1, 1))


def test_a_bound_index_escaping():
    loose = Term("bound", label=(0, REAL))
    rejects("out of its scope", loose <= loose, certificate(loose <= loose))


def test_a_substituted_variable_is_not_captured():
    some_larger = integers(lambda p: Term("exists", function(INT, lambda q: p < q)))
    replay = check(
        some_larger,
        given(0),
        rule("fix", n),
        rule("specialise", 0, n),
        rule("close", 2),
        hypotheses=[some_larger],
    )
    assert replay.formulas[2] is Term("exists", abstract(m, n < m))


def test_a_variable_named_like_the_kernels_next_one_is_not_captured():
    def sum_of(summand):
        return Term("sum", coerce(1, INT), coerce(2, INT), abstract(m, coerce(summand)))

    guess = variable(f"#{int(fresh(INT).label[0].removeprefix('#')) + 1}", INT)
    wrong = Term("forall", abstract(guess, equal(sum_of(guess), sum_of(m))))
    steps = rule("fix", guess), rule("linear", sum_of(guess)), rule("close", 1)
    rejects("ends elsewhere", wrong, *steps)


def test_an_index_as_a_factor_does_not_leave_its_sum():
    summation = total(1, 3, lambda j: j * y(j))
    replay = check(equal(summation, summation), rule("linear", summation))
    assert replay.formulas[0].args[1].op == "sum"


def test_a_range_that_depends_on_its_own_index():
    termwise = forall(INT, lambda j: implies(within(j, j, j), y(j) <= 0))
    rejects("no range", ONE <= 1, given(0), rule("monotone", 0), hypotheses=[termwise])


def test_a_strict_inequality_summed_over_a_range_that_may_be_empty():
    goal = total(1, 0, lambda _: 0) < total(1, 0, y)
    termwise = every(1, 0, lambda j: y(j) > 0)
    rejects("empty sum", goal, given(0), rule("monotone", 0), hypotheses=[termwise])


def test_a_last_summand_of_a_reversed_range():
    low, high = coerce(1, INT), coerce(-1, INT)
    instance = [axiom("last-summand")]
    instance += [rule("specialise", line, value) for line, value in enumerate((low, high, y))]
    rejects(
        "multiplier", ONE <= 1, *instance, certificate(low <= high, (-2,)), rule("detach", 3, 4)
    )


def induction_on(predicate, start=0):
    return rule("induction", 0, 1, function(INT, predicate), coerce(start, INT))


def test_induction_without_its_base():
    goal = integers(lambda p: implies(p >= 0, y(p) >= 0))
    step = integers(lambda p: implies(p >= 0, y(p) >= 0, y(p + 1) >= 0))
    steps = given(0), given(1), induction_on(lambda p: y(p) >= 0)
    check(goal, *steps, hypotheses=[y(0) >= 0, step])
    rejects("not the base", goal, *steps, hypotheses=[y(1) >= 0, step])
    no_base = Step(
        "induction", (0,), (y(0) >= 0, function(INT, lambda p: y(p) >= 0), coerce(0, INT))
    )
    rejects("no rule takes", goal, given(0), no_base, hypotheses=[step])


def test_induction_whose_step_holds_only_for_a_variable_in_a_hypothesis():
    last = symbol("test_last", INT)
    step = implies(last >= 0, y(last) >= 0, y(last + 1) >= 0)
    steps = given(0), given(1), induction_on(lambda p: y(p) >= 0)
    rejects("not the step", ONE <= 1, *steps, hypotheses=[y(0) >= 0, step])


def test_generalising_a_variable_that_is_free_in_an_assumption():
    steps = rule("fix", c), rule("assume", c > 0), rule("fix", c), rule("close", 1)
    rejects("already fixed", ONE <= 1, *steps)
    rejects("free variable", c > 0, given(0), hypotheses=[c > 0])
    rejects("no rule takes", ONE <= 1, given(0), rule("fix", a), hypotheses=[a > 0])


def test_an_assumption_that_is_never_discharged():
    rejects("scope open", ONE < 0, rule("assume", ONE < 0))
    steps = rule("assume", ONE < 0), rule("close", 0), rule("detach", 1, 0)
    rejects("cannot be used", ONE < 0, *steps)


@pytest.mark.parametrize("line", [-1, 0, 1])
def test_a_line_that_is_not_yet_written(line):
    rejects("cannot be used", ONE < 0, rule("left", line))


def test_a_term_posing_as_a_proved_line():
    rejects("no rule takes", ONE < 0, rule("left", (ONE < 0) & (ONE < 0)))


def test_an_existential_witness_escaping():
    exists = Term("exists", function(REAL, lambda r: r > 0))
    steps = given(0), given(1), rule("obtain", 0, 1)
    check(a > 0, *steps, hypotheses=[exists, reals(lambda r: implies(r > 0, a > 0))])
    rejects(
        "not follow", a > 0, *steps, hypotheses=[exists, reals(lambda r: implies(r > 0, r > 0))]
    )


def test_cases_that_miss_equality():
    steps = given(0), given(1), rule("cases", 0, 1)
    rejects(
        "expected le",
        ONE < 0,
        *steps,
        hypotheses=[implies(a < b, ONE < 0), implies(b < a, ONE < 0)],
    )
    rejects("exhaustive", a > 0, *steps, hypotheses=[implies(a <= b, a > 0), implies(b < a, b > 0)])


def test_anything_from_no_contradiction():
    rejects("no contradiction", ONE < 0, certificate(ZERO <= 0), rule("absurd", 0, ONE < 0))


def test_the_integer_gap_between_reals():
    rejects(
        "ill-formed", ONE <= 1, axiom("integer-gap"), rule("specialise", 0, coerce(Fraction(1, 2)))
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda: coerce(0.2),
        lambda: a + True,
        lambda: Term("number", label=(0.2, REAL)),
        lambda: Term("number", label=(Fraction(1, 2), INT)),
        lambda: Term("add", a, n),
        lambda: Term("lambda", Term("bound", label=(0, REAL)), label=INT),
        lambda: Term("sum", a, b, y),
        lambda: Term("add", a, "a"),
    ],
)
def test_a_float_constant_or_an_ill_sorted_term(build):
    with pytest.raises(Rejected):
        build()


def test_a_term_cannot_be_changed_or_chained():
    with pytest.raises(AttributeError):
        a.op = "variable"
    with pytest.raises(TypeError):
        _ = 0 <= a <= 1


def test_a_forged_theorem():
    false = ONE < 0
    rejects("no axiom", false, axiom("wishful"))
    rejects("no hypothesis", false, given(0))
    rejects("circular", false, Step("lemma", name="it"))
    rejects("cannot be used", false)
    rejects("ends elsewhere", false, certificate(ZERO <= 0))
    forged = Checked(false, (false,), frozenset())
    rejects("not a term", false, certificate(ZERO <= 0), rule("absurd", 0, forged))


def test_a_lemma_is_replayed_before_it_is_believed():
    false = ONE < 0
    library = {
        "it": Proof(false, (Step("lemma", name="lie"),)),
        "lie": Proof(false, (certificate(false),)),
    }
    with pytest.raises(Rejected, match="lie, line 0"):
        Kernel({}, library.__getitem__).check("it", false)


def test_a_proof_of_another_statement():
    with pytest.raises(Rejected, match="another statement"):
        PAPER.kernel().check("lemma-5-corrected", CLAIMS["lemma-5"].statement)


def test_a_proof_about_the_other_learner():
    repaired = CLAIMS["lemma-2-repaired"]
    with pytest.raises(Rejected, match="no hypothesis unit-alpha"):
        Kernel(PAPER.hypotheses, REPAIRED.proof).check(repaired.id, repaired.statement)


eta, G, G_s, V, A, lam = (
    symbol(f"test_{name}", REAL) for name in ("eta", "G", "Gs", "V", "A", "lam")
)


@pytest.mark.parametrize(
    ("wrong", "summands", "right"),
    [
        pytest.param(
            equal(2 * eta**2 * G**2, 2 * eta**2 * G_s**2),
            [],
            equal(2 * eta**2 * G**2, 2 * (eta * G) ** 2),
            id="G replaced by Gs",
        ),
        pytest.param(
            equal(lam * (a**2 - b**2) / 2, lam * a * (a - b) - lam * (a - b) ** 2),
            [],
            equal(lam * (a**2 - b**2) / 2, lam * a * (a - b) - lam * (a - b) ** 2 / 2),
            id="mu for mu/2",
        ),
        pytest.param(
            A**2 + V**2 <= 2 * A * V,
            [((A - V) ** 2,)],
            2 * A * V <= A**2 + V**2,
            id="AM-GM reversed",
        ),
        pytest.param(
            equal(3 * (3 * G**2) / 2, G**2),
            [],
            equal(3 * (3 * G**2) / 2, 9 * G**2 / 2),
            id="9/2 lost",
        ),
        pytest.param(
            equal((a + b) / eta, a / eta + b),
            [],
            equal((a + b) / eta, a / eta + b / eta),
            id="1/eta lost",
        ),
    ],
)
def test_the_papers_own_slips(wrong, summands, right):
    check(right, certificate(right, *summands))
    rejects("not an identity", wrong, certificate(wrong, *summands))
