"""The ledger: each claim's verdict, computed from its evidence at every call."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from regretcheck.adversaries.certification import Certificate, certify, stored_witness
from regretcheck.core.errors import InputError, Undecided
from regretcheck.core.run import Progress
from regretcheck.counterexample import Counterexample
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.kernel.replay import Kernel, Replay
from regretcheck.proofs.kernel.terms import Rejected
from regretcheck.proofs.tactics import Stuck, Theory

if TYPE_CHECKING:
    from regretcheck.property_tests.exercising import Exercise

Verdict = Literal["proved", "refuted", "undecided", "informal"]


@dataclass(frozen=True)
class Finding:
    """`failed` means that the claim came with evidence, and that the evidence did not check."""

    claim: Claim
    verdict: Verdict
    reason: str
    failed: bool = False
    replay: Replay | None = field(default=None, repr=False)
    certificate: Certificate | None = field(default=None, repr=False)
    exercise: "Exercise | None" = field(default=None, repr=False)

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def counterexample(self) -> Counterexample | None:
        return Counterexample.of(self.claim, self.certificate) if self.certificate else None

    def rests_on(self, kind: str) -> list[str]:
        """The names of the axioms, the hypotheses or the lemmas under the proof, at any depth."""
        cited = self.replay.rests_on if self.replay else ()
        return sorted(name for its_kind, name in cited if its_kind == kind)

    def to_json(self) -> dict[str, Any]:
        claim = self.claim
        entry: dict[str, Any] = {
            "id": claim.id,
            "verdict": self.verdict,
            "reason": self.reason,
            "failed": self.failed,
            "title": claim.title,
            "kind": claim.kind,
            "learner": claim.learner,
            "statement": None if claim.statement is None else str(claim.statement),
            "serves": claim.serves,
            "repairs": list(claim.repairs),
            "reading": claim.reading,
            "misprint": claim.misprint,
        }
        if self.replay:
            entry["axioms"], entry["hypotheses"] = map(self.rests_on, ("axiom", "hypothesis"))
            entry["lemmas"] = self.rests_on("lemma")
        if self.counterexample:
            entry["counterexample"] = asdict(self.counterexample)
        if tested := self.exercise:
            ratio = tested.ratio if tested.ratio != float("inf") else "inf"
            entry["tests"] = {"games": tested.tried, "applicable": tested.met, "ratio": ratio}
            entry["tests"]["violated"] = tested.violation is not None
        return entry

    def _repr_markdown_(self) -> str:
        statement = self.claim._repr_latex_() or ""
        return f"**{self.id}** is **{self.verdict}**: {self.reason}\n\n{statement}"


class Ledger:
    """Checks evidence. A lemma that several claims share is replayed once."""

    def __init__(self) -> None:
        self._kernels: dict[Theory, Kernel] = {}

    def kernel(self, theory: Theory) -> Kernel:
        return self._kernels.setdefault(theory, theory.kernel())

    def settle_all(
        self, claims: Iterable[Claim], progress: Progress | None = None
    ) -> Iterator[Finding]:
        """In the bar, a slow witness outweighs all the other claims together."""
        shares = {claim: 1000 if claim.slow else 1 for claim in claims}
        total, done = sum(shares.values()), 0

        for claim, share in shares.items():

            def within_claim(rounds: int, horizon: int, start: int = done, of: int = share) -> None:
                if progress:
                    progress(start + of * rounds // horizon, total)

            yield self.settle(claim, within_claim)
            within_claim(1, 1)
            done += share

    def settle(self, claim: Claim, progress: Progress | None = None) -> Finding:
        if claim.statement is None:
            return Finding(claim, "informal", f"{claim.title} (not exact)")
        if claim.witness is not None:
            return _refute(claim, claim.witness, progress)
        if claim.id in claim.theory.lemmas:
            return self._prove(claim)
        return _undecided(claim)

    def _prove(self, claim: Claim) -> Finding:
        try:
            replay = self.kernel(claim.theory).check(claim.id, claim.formula)
        except (Rejected, Stuck) as complaint:
            first_line = str(complaint).partition("\n")[0]
            return Finding(claim, "undecided", f"its proof failed: {first_line}", failed=True)
        return Finding(claim, "proved", claim.title, replay=replay)


def _undecided(claim: Claim) -> Finding:
    """With no evidence either way, say how near a short search comes. That decides nothing."""
    if claim.kind != "cited":
        return Finding(claim, "undecided", "it has no proof and no witness")
    from regretcheck.adversaries.search.driver import quick_search

    search = quick_search(claim)
    found = f"{search.games:,} games searched: {search.outcome.replace('-', ' ')}"
    ratio = "" if search.ratio is None else f", tightest ratio {search.ratio:.3g}"
    return Finding(claim, "undecided", f"no proof; {found}{ratio}")


def _refute(claim: Claim, witness: str, progress: Progress | None) -> Finding:
    try:
        game = stored_witness(witness)
        certificate = certify(claim.formula, game, claim.learner or "repaired", progress)
    except Undecided as doubt:
        return Finding(claim, "undecided", f"{witness}.json is not certified: {doubt}")
    except (InputError, OSError) as fault:
        return Finding(claim, "undecided", f"its witness failed: {fault}", failed=True)
    assessment = certificate.assessment
    if assessment.outcome == "undecided":
        return Finding(claim, "undecided", f"{witness}.json is a tie at {certificate.bits} bits")
    if assessment.case is None or not certificate.violated:
        cause = assessment.reason or "the claim holds on it"
        return Finding(claim, "undecided", f"{witness}.json refutes nothing: {cause}", failed=True)
    reason = f"{Counterexample.of(claim, certificate, 8).sides} in game {witness}"
    return Finding(claim, "refuted", reason, certificate=certificate)
