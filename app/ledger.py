"""The ledger: each claim's verdict, computed from its evidence at every call."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from regretcheck.adversaries.certification import certify
from regretcheck.adversaries.replaying import Replay
from regretcheck.adversaries.stored import stored_witness, stored_witnesses
from regretcheck.adversaries.target import Target
from regretcheck.core.games.gamefile import game_to_json, load_game
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.runs.run import Progress
from regretcheck.proofs.catalogue import CLAIMS, LEARNERS, algorithm_of, hand_written
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import InputError, Undecided
from regretcheck.proofs.kernel.replay import Checked, Kernel
from regretcheck.proofs.kernel.terms import Rejected
from regretcheck.proofs.tactics import Stuck, Theory

if TYPE_CHECKING:
    from regretcheck.property_tests.properties import Exercise

Verdict = Literal["proved", "refuted", "ambiguous", "undecided", "informal"]


@dataclass(frozen=True)
class Finding:
    """`failed` means that the claim came with evidence, and that the evidence did not check.

    For a proof from hypotheses that are not a learner's own, `fit` says whether runs meet them.
    """

    claim: Claim
    verdict: Verdict
    reason: str
    failed: bool = False
    replay: Checked | None = field(default=None, repr=False)
    counterexample: Replay | None = field(default=None, repr=False)
    exercise: "Exercise | None" = field(default=None, repr=False)
    fit: str = ""

    @property
    def headline(self) -> str:
        """The verdict, and what it is about."""
        if self.fit and self.verdict == "proved":
            return f"proved from these hypotheses; {self.fit}"
        learner = self.counterexample.learner if self.counterexample else self.claim.learner
        return self.verdict + (f", for the learner {learner}" if learner else "")

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def account(self) -> str:
        """The counterexample in words."""
        example = self.counterexample
        assert example is not None
        at = ", ".join(f"{role} = {value}" for role, value in example.place.items())
        return (
            f"The game {self.claim.witness} has T = {example.game.horizon} and meets Assumptions "
            f"1-3. The regret is {example.regret}. {f'At {at} the' if at else 'The'} two sides are "
            f"{example.sides()}, certified in ball arithmetic at {example.bits} bits."
            + " That is about the float64 program."
            * example.about_program
        )

    @property
    def command(self) -> str:
        """How to replay the counterexample. The command line knows only the catalogue's claims."""
        claim = self.claim
        if claim.id in CLAIMS and CLAIMS[claim.id].statement is claim.statement:
            return shlex.join(["regretcheck", "replay", str(claim.witness), "--claim", claim.id])
        return f"regretcheck.replay({str(claim.witness)!r}, claim)"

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
            "headline": self.headline,
            "failed": self.failed,
            "title": claim.title,
            "kind": claim.kind,
            "learner": claim.learner,
            "statement": None if claim.statement is None else str(claim.statement),
            "serves": claim.serves,
            "repairs": list(claim.repairs),
            "reading": claim.reading,
            "other_readings": [other.id for other in claim.other_readings],
            "misprint": claim.misprint,
        }
        if self.replay:
            entry["axioms"], entry["hypotheses"] = map(self.rests_on, ("axiom", "hypothesis"))
            entry["lemmas"] = self.rests_on("lemma")
        if example := self.counterexample:
            entry["counterexample"] = {
                "witness": str(claim.witness),
                "game": game_to_json(example.game),
                "rounds": example.game.horizon,
                "where": example.place,
                "about_a_program": example.about_program,
                "command": self.command,
            } | {
                it: getattr(example, it) for it in ("regret", "comparison", "left", "right", "bits")
            }
        if tested := self.exercise:
            ratio = tested.ratio if tested.ratio != float("inf") else "inf"
            entry["tests"] = {"games": tested.tried, "applicable": tested.met, "ratio": ratio}
            entry["tests"]["violated"] = tested.violation is not None
        return entry

    def _repr_markdown_(self) -> str:
        statement = self.claim._repr_latex_() or ""
        about = self.headline.removeprefix(self.verdict) if self.fit else ""
        return f"**{self.id}** is **{self.verdict}**{about}: {self.reason}\n\n{statement}"


class Ledger:
    """Checks evidence. A claim is settled once, and a lemma that several share is replayed once."""

    def __init__(self) -> None:
        self._kernels: dict[Theory, Kernel] = {}
        self._findings: dict[Claim, Finding] = {}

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
        if claim not in self._findings:
            self._findings[claim] = self._settle(claim, progress)
        return self._findings[claim]

    def _settle(self, claim: Claim, progress: Progress | None) -> Finding:
        if claim.statement is None:
            return Finding(claim, "informal", f"{claim.title} (not exact)")
        if claim.witness is None:
            return self._prove(claim) if claim.has_proof else _undecided(claim)
        finding = _refute(claim, claim.witness, progress)
        if finding.verdict != "refuted":
            return finding
        if claim.has_proof and self._prove(claim).verdict == "proved":
            return Finding(claim, "undecided", "its proof and its witness disagree", failed=True)
        return self._under_every_reading(finding)

    def _prove(self, claim: Claim) -> Finding:
        try:
            replay = self.kernel(claim.theory).check(claim.id, claim.formula)
        except (Rejected, Stuck) as complaint:
            first_line = str(complaint).partition("\n")[0]
            return Finding(claim, "undecided", f"its proof failed: {first_line}", failed=True)
        algorithm, proved = (
            algorithm_of(claim.theory),
            Finding(claim, "proved", claim.title, replay=replay),
        )
        is_own = algorithm is not None and not hand_written(claim.theory)
        if algorithm and is_own and (algorithm in LEARNERS.values() or not algorithm.conditions):
            return proved
        from regretcheck.adversaries.fitting import fit

        stands, account = fit(claim)
        if stands:
            return proved if is_own else replace(proved, fit=account)
        return Finding(claim, "undecided", f"it follows from its hypotheses, but {account}")

    def _under_every_reading(self, refuted: Finding) -> Finding:
        others = [self.settle(other) for other in refuted.claim.other_readings]
        if proved := [other.id for other in others if other.verdict == "proved"]:
            reason = f"as read here, {refuted.reason}; read as {proved[0]}, it is proved"
            return replace(refuted, verdict="ambiguous", reason=reason)
        if left_open := [other for other in others if other.verdict != "refuted"]:
            reason = f"as read here it fails, but its reading {left_open[0].id} is not settled"
            return Finding(refuted.claim, "undecided", reason, failed=left_open[0].failed)
        return refuted


def _undecided(claim: Claim) -> Finding:
    """With no evidence either way, say how near a short search comes. That decides nothing."""
    if claim.kind != "cited":
        return Finding(claim, "undecided", "it has no proof and no witness")
    from regretcheck.adversaries.search.driver import quick_search

    search = quick_search(claim)
    found = f"{search.games:,} games searched: {search.outcome.replace('-', ' ')}"
    ratio = "" if search.ratio is None else f", tightest ratio {search.ratio:.3g}"
    return Finding(claim, "undecided", f"no proof; {found}{ratio}")


def _refute(claim: Claim, witness: str | PathLike[str], progress: Progress | None) -> Finding:
    try:
        game = stored_witness(str(witness)) if witness in stored_witnesses() else load_game(witness)
        found = certify(Target.of(claim), game, progress)
    except Undecided as doubt:
        return Finding(claim, "undecided", f"the game {witness} is not certified: {doubt}")
    except (InputError, OSError, Misbehaved) as fault:
        return Finding(claim, "undecided", f"its witness failed: {fault}", failed=True)
    if found.outcome == "undecided":
        return Finding(claim, "undecided", f"on the game {witness}, {found.reason}")
    if not (found.violated and found.comparison):
        reason = f"the game {witness} refutes nothing: {found.reason or 'the claim holds on it'}"
        return Finding(claim, "undecided", reason, failed=True)
    return Finding(claim, "refuted", f"{found.sides(6)} in game {witness}", counterexample=found)
