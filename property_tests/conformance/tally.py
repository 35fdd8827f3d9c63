"""What a check says about one game, and what those outcomes add up to."""

from collections import Counter
from dataclasses import dataclass, field

from regretcheck.property_tests.conformance.cases import Case
from regretcheck.property_tests.conformance.report import (
    CHECKS,
    Check,
    Fault,
    Report,
    Verdict,
    counted,
)

# With fewer rounds than this compared, agreement is no evidence.
FEWEST_COMPARED = 8


@dataclass(frozen=True)
class Held:
    rounds: int
    claims: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    reason: str


Outcome = Held | Skipped | Fault


@dataclass
class Tally:
    games: int = 0
    rounds: int = 0
    faults: dict[str, tuple[Case | None, Fault]] = field(default_factory=dict)
    stopped: str | None = None  # why some games were not played
    _held: dict[str, list[Held]] = field(default_factory=dict)
    _skipped: dict[str, Counter[str]] = field(default_factory=dict)

    def add(self, case: Case | None, outcomes: dict[str, Outcome]) -> None:
        for name, outcome in outcomes.items():
            match outcome:
                case Fault():
                    self.faults.setdefault(name, (case, outcome))
                case Held():
                    self._held.setdefault(name, []).append(outcome)
                case Skipped(reason):
                    self._skipped.setdefault(name, Counter())[reason] += 1

    def held_rounds(self, name: str) -> int:
        return sum(held.rounds for held in self._held.get(name, []))

    @property
    def first_failed(self) -> str | None:
        """The most basic of the checks that failed."""
        return next((name for name in CHECKS if name in self.faults), None)

    @property
    def verdict(self) -> Verdict:
        if self.faults:
            return "failed"
        return "passed" if self._check("agrees").status == "passed" else "undecided"

    def report(self, subject: str, learner: str, precision: str, seed: int) -> Report:
        checks = tuple(map(self._check, CHECKS))
        counts = self.games, self.rounds, self.held_rounds("agrees")
        return Report(subject, learner, precision, seed, self.verdict, checks, *counts)

    def _check(self, name: str) -> Check:
        if name in self.faults:
            case, fault = self.faults[name]
            where = f"game {case.name}: " if case else ""
            return Check(name, CHECKS[name], "failed", where + fault.message)
        if reason := self._reason_to_skip(name):
            return Check(name, CHECKS[name], "skipped", reason)
        held = self._held[name]
        detail = f"{counted(self.held_rounds(name), 'round')} of {counted(len(held), 'game')}"
        if name in ("agrees", "experts") and (rest := self.rounds - self.held_rounds(name)):
            detail += f"; {rest:,} more were too sensitive to rounding to compare"
        if claims := sorted({claim for one in held for claim in one.claims}):
            detail += f": {', '.join(claims)}"
        return Check(name, CHECKS[name], "passed", detail)

    def _reason_to_skip(self, name: str) -> str | None:
        if name not in self._held and name in self._skipped:
            return self._skipped[name].most_common(1)[0][0]
        if self.stopped or name not in self._held:
            return self.stopped or "no game got this far"
        compared = self.held_rounds(name)
        if name in ("agrees", "experts") and compared < min(FEWEST_COMPARED, self.rounds):
            return f"only {counted(compared, 'round')} could be compared before rounding took over"
        return None
