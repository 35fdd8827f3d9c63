"""The result of testing a subject, as plain data. Any string may hold the subject's own text."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

CHECKS = {
    "runs": "It answers in time and in the right form",
    "finite": "Its plays are finite",
    "feasible": "Its plays lie in the domain",
    "agrees": "Its plays are the reference's",
    "experts": "Its experts are the reference's",
    "regret-bound": "The proved regret bounds hold",
    "meta-bound": "The proved bounds of the master hold",
    "expert-bound": "The proved bounds of the experts hold",
    "repeats": "The same game gives the same plays",
    "isolated": "Two instances share nothing",
    "arrays": "The caller's arrays are neither changed nor kept",
    "pickles": "A pickled learner resumes",
}

Status = Literal["passed", "failed", "skipped"]
Verdict = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Check:
    name: str
    requirement: str
    status: Status
    detail: str  # what was covered, what went wrong, or why it could not run


@dataclass(frozen=True)
class Fault:
    """Where a check failed. Rounds and coordinates count from 1, and experts from 0."""

    message: str
    round: int | None = None
    coordinate: int | None = None
    expert: int | None = None
    expected: float | None = None
    actual: float | None = None
    tolerance: float | None = None
    traceback: str = ""


@dataclass(frozen=True)
class Failure:
    """The first check that failed, on the smallest game found to fail it."""

    check: str
    fault: Fault
    found_in: str | None = None  # the name of the game before it was shrunk
    game: dict[str, Any] | None = None  # as a game file holds it
    rounds: int | None = None  # how many of the game's rounds are played
    file: str | None = None
    command: str | None = None


@dataclass(frozen=True)
class Convention:
    """A departure from the definition that libraries make on purpose."""

    description: str
    epsilon: float
    matters_below: float  # the size of gradient at which it changes a step by 1%


@dataclass(frozen=True)
class Report:
    subject: str
    learner: str
    precision: str
    seed: int
    verdict: Verdict
    checks: tuple[Check, ...]
    games: int
    rounds: int
    compared: int  # the rounds in which the plays were held against the reference
    failure: Failure | None = None
    diagnosis: tuple[str, ...] = ()
    convention: Convention | None = None
    notes: tuple[str, ...] = ()
    output: str = ""  # the end of what the subject printed

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    def check(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        table = [f"  {c.status:8}{c.name:14}{c.detail}" for c in self.checks]
        lines = [self.headline(), "", *table, "", *self.findings()]
        return "\n".join(map(_printable, lines)).rstrip()

    def headline(self) -> str:
        extent = f"{counted(self.games, 'game')}, {counted(self.rounds, 'round')}, {self.precision}"
        return f"{self.verdict.upper()}: {self.subject} as `{self.learner}` ({extent})"

    def findings(self) -> list[str]:
        """What a reader needs beside the table of checks, a line each."""
        lines = []
        if failure := self.failure:
            lines += [f"Smallest failure ({failure.check}): {failure.fault.message}"]
            lines += failure.fault.traceback.splitlines()
            lines += [f"Game: {failure.file}"] * bool(failure.file)
            lines += [f"Reproduce: {failure.command}"] * bool(failure.command)
        lines += [f"Diagnosis: {line}" for line in self.diagnosis]
        if self.convention:
            lines += [f"Convention: {self.convention.description}"]
        lines += [f"Note: {note}" for note in self.notes]
        if self.output:
            lines += ["Its last output:", *(f"  | {x}" for x in self.output.splitlines()[-12:])]
        return lines


def _printable(line: str) -> str:
    """A subject's text must not drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
