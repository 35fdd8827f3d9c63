"""The ledger: each claim's verdict, computed from its evidence at every call."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from regretcheck.adversaries.certification import certify
from regretcheck.adversaries.replaying import Replay
from regretcheck.adversaries.stored import stored_witness, stored_witnesses
from regretcheck.adversaries.target import Target
from regretcheck.core.games.game import Game
from regretcheck.core.games.gamefile import game_to_text, load_game
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.output import write_anew
from regretcheck.core.progress import Progress
from regretcheck.findings import Finding
from regretcheck.lessons import lesson_from
from regretcheck.proofs.catalogue import LEARNERS, algorithm_of, hand_written, is_listed, is_open
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.errors import BadDefinition, InputError, Undecided
from regretcheck.proofs.finder.claims import is_promising, left_to_the_finder
from regretcheck.proofs.finder.clock import Clock, TimeIsUp
from regretcheck.proofs.kernel.replay import Checked, Kernel
from regretcheck.proofs.kernel.terms import Rejected
from regretcheck.proofs.tactics import Stuck, Theory

DEFAULT_BUDGET = 20.0
FOR_A_SCRIPT = 10.0  # seconds that its calls of the finder get at least
CERTIFYING_SHARE = 0.15  # of the budget, kept for a late hit


@dataclass
class Ledger:
    """Checks evidence. A claim is settled once, and a lemma that several share is replayed once.

    A user's claim with no evidence gets `budget` seconds, for a proof or a counterexample. A new
    witness is saved in the folder `out`, or else the reason why not is added to `unsaved`.
    """

    budget: float = DEFAULT_BUDGET
    out: Path | None = None
    seed: int = 0
    announce: Callable[[Claim], None] | None = None
    unsaved: list[str] = field(default_factory=list)
    _kernels: dict[Theory, Kernel] = field(default_factory=dict)
    _findings: dict[Claim, Finding] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 < self.budget < float("inf"):
            raise InputError(f"the budget must be a positive number of seconds, not {self.budget}")
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")

    def kernel(self, theory: Theory) -> Kernel:
        return self._kernels.setdefault(theory, theory.kernel())

    def settle_all(
        self, claims: Iterable[Claim], progress: Progress | None = None
    ) -> Iterator[Finding]:
        """In the bar, a slow witness or a search outweighs all the other claims together."""
        shares = {it: 1000 if it.slow or is_open(it) else 1 for it in claims}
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
            if self.announce:
                self.announce(claim)
            self._findings[claim] = self._settle(claim, progress)
        return self._findings[claim]

    def _settle(self, claim: Claim, progress: Progress | None) -> Finding:
        if claim.statement is None:
            return Finding(claim, "informal", f"{claim.title} (not exact)")
        if is_open(claim):
            finding = self._look_both_ways(claim, progress)
        elif claim.witness is None:
            return self._prove(claim) if claim.has_proof else _undecided(claim)
        else:
            finding = _on_its_witness(claim, progress)
        if finding.verdict != "refuted":
            return finding
        if claim.has_proof and self._prove(claim).verdict == "proved":
            return Finding(claim, "undecided", "its proof and its witness disagree", failed=True)
        return self._under_every_reading(finding)

    def _prove(self, claim: Claim) -> Finding:
        try:
            with Clock(math.inf if is_listed(claim) else max(self.budget, FOR_A_SCRIPT)).running():
                replay = self.kernel(claim.theory).check(claim.lemma, claim.formula)
        except TimeIsUp:
            reason = "its proof failed: the finder ran out of time"
            return Finding(claim, "undecided", reason, failed=True)
        except (Rejected, Stuck) as complaint:
            failure = Finding(claim, "undecided", f"its proof failed: {complaint}", failed=True)
            return self._taught(failure, complaint, CERTIFYING_SHARE * self.budget)
        return self._proved(claim, replay)

    def find_proof(self, claim: Claim) -> Finding:
        """Raises `Stuck` if the finder has none."""
        found = left_to_the_finder(claim)
        try:
            replay = self.kernel(found.theory).check(claim.lemma, claim.formula)
        except Rejected as complaint:
            raise Stuck("the kernel rejected the proof that was found:", complaint) from None
        finding = replace(self._proved(claim, replay), found=found)
        return replace(finding, reason=finding.reason or "a proof was found and checked")

    def _proved(self, claim: Claim, replay: Checked) -> Finding:
        algorithm = algorithm_of(claim.theory)
        proved = Finding(claim, "proved", claim.title, replay=replay)
        is_own = algorithm is not None and not hand_written(claim.theory)
        if algorithm and is_own and (algorithm in LEARNERS.values() or not algorithm.conditions):
            return proved
        from regretcheck.adversaries.fitting import fit

        stands, account = fit(claim)
        if stands:
            return proved if is_own else replace(proved, fit=account)
        return Finding(claim, "undecided", f"it follows from its hypotheses, but {account}")

    def _look_both_ways(self, claim: Claim, progress: Progress | None) -> Finding:
        """The finder starts. If it is slow, it pauses for the search, and goes on after that."""
        clock, searched = Clock(self.budget), list[Finding]()

        def search() -> Finding:
            searched[:] = searched or [self._search(claim, clock.left, progress)]
            return searched[0]

        def pause() -> None:
            if (result := search().search) and result.outcome != "nothing-found":
                raise TimeIsUp

        try:
            if not is_promising(claim):
                pause()
            clock.pause = pause
            with clock.running():
                return self.find_proof(claim)
        except TimeIsUp:
            return replace(
                search(), reason=search().reason.replace("no proof;", "no proof in time;")
            )
        except Stuck as stuck:
            clock.pause, finding = None, search()
            stands = finding.search is None or finding.search.outcome == "nothing-found"
            return self._taught(finding, stuck, clock.left) if stands else finding

    def _taught(self, finding: Finding, complaint: Exception, seconds: float) -> Finding:
        if not isinstance(complaint, Stuck) or is_listed(finding.claim):
            return finding
        return replace(finding, lesson=lesson_from(complaint, finding.claim, seconds, self.seed))

    def _search(self, claim: Claim, seconds: float, progress: Progress | None) -> Finding:
        from regretcheck.adversaries.search.dispatch import Budget
        from regretcheck.adversaries.search.driver import run_search

        grace = CERTIFYING_SHARE * self.budget
        try:
            result = run_search(
                Target.of(claim),
                Budget(max(seconds - grace, self.budget / 2), grace=grace),
                seed=self.seed,
                progress=progress and (lambda status: progress(int(999 * status.done), 1000)),
            )
        except BadDefinition:
            raise
        except (InputError, Undecided) as obstacle:
            return Finding(claim, "undecided", f"no proof, and no search: {obstacle}")
        found = result.also if result.also and result.also.violated else result.best
        if result.outcome == "nothing-found":
            return Finding(claim, "undecided", f"no proof; {result.summary}", search=result)
        path = self._save(found)
        where = f" in game {path}" * bool(path)
        finding = Finding(claim, "undecided", found.reason + where, search=result, witness=path)
        if not found.violated:
            return finding
        reason = found.sides(6) + (where or f" in a game with T = {found.game.horizon}")
        return replace(finding, verdict="refuted", reason=reason, counterexample=found)

    def _save(self, found: Replay) -> str | None:
        if self.out is None:
            return None
        try:
            return str(write_anew(self.out / f"{found.file_stem}.json", game_to_text(found.game)))
        except InputError as error:
            self.unsaved.append(str(error))
            return None

    def _under_every_reading(self, refuted: Finding) -> Finding:
        others = [self.settle(other) for other in refuted.claim.other_readings]
        if proved := [other.id for other in others if other.verdict == "proved"]:
            reason = f"as read here, {refuted.reason}; read as {proved[0]}, it is proved"
            return replace(refuted, verdict="ambiguous", reason=reason)
        if left_open := [other for other in others if other.verdict != "refuted"]:
            reason = f"as read here it fails, but its reading {left_open[0].id} is not settled"
            doubt = Finding(refuted.claim, "undecided", reason, failed=left_open[0].failed)
            return replace(doubt, witness=refuted.witness)
        return refuted


def _undecided(claim: Claim) -> Finding:
    """For a built-in claim with no evidence, say how near a short search comes."""
    from regretcheck.adversaries.search.driver import quick_search

    search = quick_search(claim)
    return Finding(claim, "undecided", f"no proof; {search.summary}", search=search)


def _on_its_witness(claim: Claim, progress: Progress | None) -> Finding:
    name = str(claim.witness)
    try:
        game = stored_witness(name) if name in stored_witnesses() else load_game(name)
    except InputError as fault:
        return Finding(claim, "undecided", f"its witness failed: {fault}", failed=True)
    finding = on_game(claim, game, name, progress)
    example = finding.counterexample
    is_same = bool(example and game.definition and game.definition == example.game.definition)
    return replace(finding, is_in_its_witness=is_same)


def on_game(claim: Claim, game: Game, witness: str, progress: Progress | None = None) -> Finding:
    """Refuted, or else undecided. It has `failed` if the game is certainly no counterexample."""
    try:
        found = certify(Target.of(claim), game, progress)
    except Undecided as doubt:
        return Finding(claim, "undecided", f"the game {witness} is not certified: {doubt}")
    except (InputError, Misbehaved) as fault:
        return Finding(claim, "undecided", f"its witness failed: {fault}", failed=True)
    if found.outcome == "undecided":
        return Finding(claim, "undecided", f"on the game {witness}, {found.reason}")
    if not (found.violated and found.comparison):
        reason = f"the game {witness} refutes nothing: {found.reason or 'the claim holds on it'}"
        return Finding(claim, "undecided", reason, failed=True)
    return Finding(claim, "refuted", f"{found.sides(6)} in game {witness}", counterexample=found)
