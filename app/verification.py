"""`verify`: the verdicts on a set of claims, and the table that shows them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from regretcheck.core.learners.loading import load_claim
from regretcheck.core.runs.run import Progress
from regretcheck.ledger import Finding, Ledger
from regretcheck.proofs.catalogue import CITED, PAPER
from regretcheck.proofs.claims import Claim


@dataclass(frozen=True)
class Verification:
    """`postponed` are the claims that were left out because their witnesses are long."""

    findings: tuple[Finding, ...]
    postponed: tuple[Claim, ...]
    ledger: Ledger = field(repr=False, compare=False)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __getitem__(self, id: str) -> Finding:
        return {finding.id: finding for finding in self.findings}[id]

    @property
    def failed(self) -> bool:
        return any(finding.failed for finding in self.findings)

    @property
    def tally(self) -> str:
        counts = Counter(finding.verdict for finding in self.findings)
        return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())

    def to_json(self) -> dict[str, Any]:
        return {
            "claims": [finding.to_json() for finding in self.findings],
            "postponed": [claim.id for claim in self.postponed],
        }

    def __str__(self) -> str:
        ids = {finding.id for finding in self.findings}
        labels = ["  " * (f.claim.kind == "step" and f.claim.serves in ids) + f.id for f in self]
        width = max(map(len, labels), default=0) + 2
        lines = []
        for label, finding in zip(labels, self.findings, strict=True):
            misprint = (
                " [misprint]" if finding.claim.misprint and finding.claim.kind == "step" else ""
            )
            lines.append(f"{label:{width}}{finding.verdict:11}{finding.reason}{misprint}")
            lines.extend(" " * (width + 11) + note for note in _notes(finding))
        lines.append(f"{self.tally}. For the evidence: regretcheck explain CLAIM")
        lines.extend(
            f"A long game, so on request: regretcheck verify {c.id}" for c in self.postponed
        )
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        return "\n\n".join(finding._repr_markdown_() for finding in self.findings)


def _notes(finding: Finding) -> Iterator[str]:
    if finding.fit:
        yield finding.headline
    if finding.counterexample and finding.claim.kind == "step":
        yield finding.claim.title
    if finding.verdict == "refuted" and finding.claim.repairs:
        yield f"repair: {', '.join(finding.claim.repairs)}"
    if finding.claim.kind == "cited" and finding.verdict == "undecided":
        yield finding.claim.reading
    if tested := finding.exercise:
        ratio = "" if tested.ratio is None else f", tightest ratio {tested.ratio:.4g}"
        broken = ", broken" if tested.violation else ""
        yield f"{tested.tried} games tried, {tested.met} applicable{ratio}{broken}"


def verify(
    *claims: str | Claim,
    steps: bool = False,
    cited: bool = False,
    test: int = 0,
    seed: int = 0,
    progress: Progress | None = None,
) -> Verification:
    """Check the evidence for these claims, or else for all of the paper's statements.

    `steps` adds the displayed lines of their proofs, and `cited` the bounds of other learners.
    `test` also tries each claim on that many generated games, which is no proof.
    """
    named = [*map(load_claim, claims)]
    chosen: dict[Claim, None] = {}
    for claim in named or [claim for claim in PAPER.statements if not claim.slow]:
        chosen |= dict.fromkeys(
            [claim, *(s for s in PAPER.steps_of(claim) if steps and s.serves == claim.id)]
        )
    chosen |= dict.fromkeys(CITED if cited else ())
    ledger = Ledger()
    findings = tuple(ledger.settle_all(chosen, progress))
    if test:
        findings = _exercised(findings, test, seed, progress)
    postponed = () if named else tuple(claim for claim in PAPER.statements if claim.slow)
    return Verification(findings, postponed, ledger)


def completed(partial: Verification, progress: Progress | None = None) -> Verification:
    """The findings so far, with those on every other statement and step that a report shows."""
    known = {finding.claim: finding for finding in partial}
    wanted = [
        claim for claim in (*PAPER.statements, *PAPER.steps) if claim in known or not claim.slow
    ]
    missing = [claim for claim in wanted if claim not in known]
    known |= zip(missing, partial.ledger.settle_all(missing, progress), strict=True)
    findings = tuple(known[claim] for claim in dict.fromkeys([*wanted, *known]))
    postponed = tuple(claim for claim in PAPER.statements if claim not in known)
    return Verification(findings, postponed, partial.ledger)


def _exercised(
    findings: tuple[Finding, ...], games: int, seed: int, progress: Progress | None
) -> tuple[Finding, ...]:
    from regretcheck.property_tests.properties import exercise_all

    claims = [finding.claim for finding in findings if finding.claim.statement is not None]
    results = exercise_all(claims, games, seed, progress)

    def with_result(finding: Finding) -> Finding:
        finding = replace(finding, exercise=results.get(finding.id))
        if finding.verdict == "proved" and finding.exercise and finding.exercise.violation:
            reason = "a certified game breaks it, so a hypothesis of its proof is not true"
            return replace(finding, verdict="undecided", reason=reason, failed=True)
        return finding

    return tuple(map(with_result, findings))
