"""The erratum of `verify --latex`: what is false, why, and what holds in its place."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from regretcheck.core.games.gamefile import game_to_line
from regretcheck.explanation import HOW_TO_READ, Passage, first_failing, passage
from regretcheck.findings import Finding
from regretcheck.proofs.printing import Printer
from regretcheck.reports.latex import escaped
from regretcheck.reports.page import algorithms_of, versions
from regretcheck.verification import Verification, completed


def erratum(verification: Verification) -> str:
    """Statements and steps that the verification left out are checked now."""
    verification, printer = completed(verification), Printer(latex=True)
    findings = {finding.id: finding for finding in verification}
    refuted = [f for f in verification if f.verdict == "refuted" and f.claim.kind != "cited"]
    ambiguous = [f for f in verification if f.verdict == "ambiguous"]
    shown = {id for finding in refuted for id in (finding.id, *finding.claim.repairs)}
    shown |= {claim.id for f in ambiguous for claim in (f.claim, *f.claim.other_readings)}
    environment = Environment(
        "<%", "%>", "<<", ">>", "<#", "#>",
        loader=PackageLoader("regretcheck.reports"),
        undefined=StrictUndefined,
        trim_blocks=True,
    )  # fmt: skip
    environment.filters["text"] = lambda value: escaped(str(value))
    environment.filters["game"] = game_to_line
    return environment.get_template("erratum.tex.jinja").render(
        paper=verification.paper,
        verification=verification,
        findings=findings,
        refuted=refuted,
        ambiguous=ambiguous,
        latex={id: printer(findings[id].claim.formula) for id in findings if id in shown},
        found={
            it.id: (printer(it.claim.formula), _proof(it, verification, printer))
            for it in verification
            if it.found and it.replay
        },
        algorithms=algorithms_of(verification.paper, printer),
        definitions=printer.definitions(),
        first_failing=lambda f: first_failing(f, verification.paper),
        how_to_read=HOW_TO_READ,
        versions=versions(),
    )


def _proof(finding: Finding, verification: Verification, printer: Printer) -> Passage:
    return passage(
        finding.claim.lemma, finding.theory, verification.ledger.kernel(finding.theory), printer
    )
