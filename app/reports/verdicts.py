"""The page of `verify --html`."""

from markupsafe import Markup

from regretcheck.adversaries.replaying import Replay
from regretcheck.adversaries.target import Target
from regretcheck.core.compiler.evaluation.assessment import profile
from regretcheck.explanation import Passage, first_failing, passage
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.papers import Paper
from regretcheck.proofs.printing import Printer
from regretcheck.reports import graph
from regretcheck.reports.charts import two_sides
from regretcheck.reports.layout import lay_out
from regretcheck.reports.page import algorithms_of, render
from regretcheck.verification import Verification, completed


def verdicts_page(verification: Verification) -> str:
    """Statements and steps that the verification left out are checked now."""
    verification, printer = completed(verification), Printer(latex=True)
    findings = {finding.id: finding for finding in verification}
    proofs, paper = _passages(verification, printer), verification.paper
    return render(
        "verdicts",
        paper=paper,
        verification=verification,
        findings=findings,
        statements=[f for f in verification if f.claim.kind == "statement"],
        cited=[f for f in verification if f.claim.kind == "cited"],
        steps=lambda f: [
            findings[step.id] for step in paper.steps_of(f.claim) if not f.claim.serves
        ],
        first_failing=lambda f: first_failing(f, paper),
        latex={f.id: printer(f.claim.formula) for f in verification if f.verdict != "informal"},
        proofs=proofs,
        lemmas=[proof for name, proof in proofs.items() if name not in findings],
        charts={f.id: _chart(f.claim, f.counterexample) for f in verification if f.counterexample},
        notation=lambda f: _own_notation(f.claim, paper) if f.claim.kind == "statement" else [],
        errors=lay_out(graph.errors(verification)),
        repairs=lay_out(graph.repairs(verification)),
        axioms={name: printer(axiom) for name, axiom in AXIOMS.items()},
        hypotheses={n: printer(h) for n, h in _hypotheses(paper).items()},
        algorithms=algorithms_of(paper, printer),
        definitions=printer.definitions(),
    )


def _passages(verification: Verification, printer: Printer) -> dict[str, Passage]:
    passages: dict[str, Passage] = {}
    for finding in verification:
        theory, needed = finding.theory, {finding.claim.lemma, *finding.rests_on("lemma")}
        for name in theory.lemmas if finding.replay else ():
            if name in needed and name not in passages:
                passages[name] = passage(name, theory, verification.ledger.kernel(theory), printer)
    return passages


def _hypotheses(paper: Paper) -> dict[str, Term]:
    return {n: h for claim in paper.statements for n, h in claim.theory.hypotheses.items()}


def _chart(claim: Claim, example: Replay) -> Markup:
    assert example.run is not None
    return two_sides(*profile(claim.formula, Target.of(claim).model(example.run)))


def _own_notation(claim: Claim, paper: Paper) -> list[str]:
    """What sets its learner apart, and its abbreviations, so that it can be read by itself."""
    printer, hypotheses = Printer(latex=True), claim.theory.hypotheses
    printer(claim.formula)
    theories = [it.theory.hypotheses for it in paper.statements]
    is_common = {name: all(name in it for it in theories) for name in hypotheses}
    own = [printer(h) for name, h in hypotheses.items() if paper.notation and not is_common[name]]
    return [
        *own,
        *(line for name, line in printer.definitions().items() if name not in paper.common),
    ]
