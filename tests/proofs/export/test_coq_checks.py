"""Coq accepts what the kernel proves, and rejects what it should not have."""

import random
import re
import subprocess
from dataclasses import replace
from fractions import Fraction

import pytest

from regretcheck import export_coq
from regretcheck.proofs.catalogue import CLAIMS
from regretcheck.proofs.export.coq_terms import CoqPrinter, Names
from regretcheck.proofs.export.theorems import Library, select
from regretcheck.proofs.kernel import certificates, replay, rules
from regretcheck.proofs.kernel.replay import Proof
from regretcheck.proofs.kernel.terms import (
    INT,
    PROP,
    REAL,
    SIGNATURES,
    VECTOR,
    Rejected,
    Term,
    abstract,
    coerce,
    equal,
    fresh,
)
from regretcheck.proofs.notation import replace as substituted
from regretcheck.proofs.notation import subterms
from tests.proofs.export import samples
from tests.proofs.export.samples import N, certificate, inference, step, theorem, y

pytestmark = pytest.mark.outside

# What Coq's own real numbers rest on.
LIBRARY_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}


def run(directory, *command):
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=1200)


def make(directory, claims=None):
    export_coq(directory, claims)
    return run(directory, "make", "--silent")


def assumptions(result):
    assert result.returncode == 0, result.stderr
    return set(re.findall(r"^(\S+)", result.stdout, re.MULTILINE)) - {"Axioms:"}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("coq")


def test_coq_checks_the_whole_catalogue_from_the_axioms_of_its_reals(tmp_path):
    result = make(tmp_path)
    assert assumptions(result) == LIBRARY_AXIOMS
    assert not result.stderr
    theorems = (tmp_path / "Theorems.v").read_text()
    assert "Theorem theorem_corrected : Statements.theorem_corrected." in theorems
    proved = [claim for claim in CLAIMS.values() if claim.id in claim.theory.lemmas]
    assert theorems.count("\nTheorem ") == len(proved)


def test_coq_checks_each_rule_and_axiom_and_a_users_theory_whatever_its_names(directory):
    claims = [*samples.OWN_CLAIMS, *samples.every_rule(), *samples.awkward_names()]
    assert assumptions(make(directory, claims)) <= LIBRARY_AXIOMS


def test_coq_checks_a_theory_without_symbols(directory):
    claim = theorem("plain", certificate(coerce(0) < 1, (1,)))
    assert assumptions(make(directory, claim)) <= LIBRARY_AXIOMS


def test_an_admitted_lemma_would_show_among_the_assumptions(tmp_path):
    export_coq(tmp_path, samples.DOUBLED)
    proofs = tmp_path / "Proofs.v"
    proofs.write_text(proofs.read_text().replace("Qed.", "Admitted.", 1))
    assert assumptions(run(tmp_path, "make", "--silent")) - LIBRARY_AXIOMS == {
        "Proofs.certificate0"
    }


def lemma_4(lemma, change):
    """The paper's Lemma 4, with the proof of one lemma changed."""
    claim = CLAIMS["lemma-4"]
    (honest,) = select(claim)

    def proofs(name):
        return change(claim.theory.proof(name)) if name == lemma else claim.theory.proof(name)

    library = Library(claim.theory.hypotheses, proofs, {})
    return replace(honest, derivation=library.check(claim.id, proofs(claim.id).statement))


def negated(proof):
    parts = subterms(proof.statement)
    conclusion = next(part for part in parts if part.op == "le" and part.args[0].op == "sum")
    opposite = Term("lt", *reversed(conclusion.args))
    return Proof(substituted(proof.statement, conclusion, opposite), proof.steps)


def with_a_multiplier_doubled(proof):
    steps = [*proof.steps]
    line = max(n for n, step in enumerate(steps) if step.summands)
    (multiplier, facts), *others = steps[line].summands
    steps[line] = replace(steps[line], summands=((multiplier * 2, facts), *others))
    return Proof(proof.statement, tuple(steps))


FORGERIES = {
    "false statement": lambda: lemma_4("lemma-4", negated),
    "corrupted certificate": lambda: lemma_4("projected-step", with_a_multiplier_doubled),
    "negative multiplier": lambda: theorem("x", certificate(step >= 1, (-1, step <= 1))),
    "strict from weak": lambda: theorem("x", certificate(step < 1, (1, step <= 1))),
    "equal from weak": lambda: theorem("x", certificate(equal(step, 1), (1, step <= 1))),
    "cancelled division": lambda: theorem("x", certificate(equal(step / step, 1))),
    "wrong premise": lambda: theorem(
        "x", inference("detach", [Term("implies", step < 1, N < 0), step <= 1])
    ),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_with_the_kernel_bypassed_coq_rejects(forgery, directory, monkeypatch):
    select("lemma-4")  # The tactics need the rules' checks, so the honest proof is built first.
    with pytest.raises(Rejected):
        FORGERIES[forgery]()
    for module in (certificates, replay, rules):
        monkeypatch.setattr(module, "require", lambda condition, complaint: None)
    result = make(directory, FORGERIES[forgery]())
    assert result.returncode != 0
    assert 'File "./Proofs.v"' in result.stderr
    assert re.search("expected to have type|not a valid \\w+ equation|Cannot solve", result.stderr)


def test_a_statement_edited_after_the_export_is_rejected(tmp_path):
    export_coq(tmp_path, samples.DOUBLED)
    statements = tmp_path / "Statements.v"
    statements.write_text(statements.read_text().replace("2 * step <= 1.", "3 * step <= 1."))
    result = run(tmp_path, "make", "--silent")
    assert result.returncode != 0 and 'File "./Theorems.v"' in result.stderr


def random_term(rng, sort, depth, variables):
    def part(wanted, *more):
        return random_term(rng, wanted, depth - 1, [*variables, *more])

    if sort == VECTOR or (sort == PROP and depth > 0 and rng.random() < 0.2):
        name = fresh(INT if sort == VECTOR else rng.choice([INT, REAL, VECTOR]))
        function = abstract(name, part(REAL if sort == VECTOR else PROP, name))
        return function if sort == VECTOR else Term(rng.choice(["forall", "exists"]), function)
    if sort != PROP and depth <= 0:
        number = Fraction(rng.randint(-2, 3), rng.randint(1, 3) if sort == REAL else 1)
        return rng.choice([coerce(number, sort), *(v for v in variables if v.sort == sort)])
    if sort == REAL and rng.random() < 0.15:
        return rng.choice([v for v in variables if v.sort == VECTOR])(part(INT))
    options = [(op, s[:-1]) for op, every in SIGNATURES.items() for s in every if s[-1] == sort]
    op, sorts = rng.choice([(op, s) for op, s in options if depth > 0 or PROP not in s])
    args = [*map(part, sorts)]
    return Term(op, *([args[0]] * 2 if len(args) == 2 and rng.random() < 0.2 else args))


def bare(term, depth=0):
    """The term in prefix form, with no notation, scope or precedence to get wrong."""
    args = [bare(arg, depth + (term.op == "lambda")) for arg in term.args]
    whole = bool(term.args) and term.args[0].sort == INT
    match term.op:
        case "number":
            top, bottom = (f"({n})%Z" for n in term.label[0].as_integer_ratio())
            if term.sort == INT or term.label[0].denominator == 1:
                return top if term.sort == INT else f"(IZR {top})"
            inverse = f"(Rinv (IZR {bottom}))"
            return inverse if term.label[0].numerator == 1 else f"(Rmult (IZR {top}) {inverse})"
        case "symbol":
            return term.label[0]
        case "bound":
            return f"v{depth - 1 - term.label[0]}"
        case "lambda":
            sort = {INT: "Z", REAL: "R", VECTOR: "Z -> R"}[term.label]
            return f"(fun v{depth} : {sort} => {args[0]})"
    heads = {
        "add": "Z.add" if whole else "Rplus",
        "sub": "Z.sub" if whole else "Rminus",
        "mul": "Z.mul" if whole else "Rmult",
        "neg": "Z.opp" if whole else "Ropp",
        "le": "Z.le" if whole else "Rle",
        "lt": "Z.lt" if whole else "Rlt",
        "inv": "Rinv",
        "real": "IZR",
        "max": "Rmax",
        "min": "Rmin",
        "apply": "",
        "implies": "Basics.impl",
        "forall": "all",
        "exists": "ex",
    }
    return f"({heads.get(term.op, term.op)} {' '.join(args)})"


def test_coq_reads_a_printed_term_as_that_term(tmp_path):
    export_coq(tmp_path, samples.DOUBLED)
    rng, printer = random.Random(0), CoqPrinter(Names({step: "step", N: "N", y: "y"}))
    terms = [random_term(rng, PROP, rng.randint(2, 6), [step, N, y]) for _ in range(300)]
    lines = [
        "From Coq Require Import Reals. From Regretcheck Require Import Statements.",
        "Open Scope R_scope. Section Terms. Context (step : R) (N : Z) (y : Z -> R).",
        "Arguments y _%Z.",
        "Ltac plain t := eval cbv beta delta [Rsqr Rdiv all Basics.impl] in t.",
        "Ltac same a b := let a := plain a in let b := plain b in constr_eq a b.",
        *(f"Goal True. same ({printer(term)}) {bare(term)}. Abort." for term in terms),
        "End Terms.",
    ]
    (tmp_path / "Terms.v").write_text("\n".join(lines), encoding="utf-8")
    result = run(tmp_path, "make", "--silent", "Statements.vo", "Terms.vo")
    assert result.returncode == 0, result.stderr
