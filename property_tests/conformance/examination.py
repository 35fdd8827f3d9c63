"""One process of the subject, taken through a list of games."""

import shlex
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

from regretcheck.core.games.game import Game
from regretcheck.core.games.kinds import KINDS, USUAL, example_of, kinds_named
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.learners.kinds import kinds_of, require_kind
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance import epsilon, jobs
from regretcheck.property_tests.conformance.checks import Played, Standard, examine, fault_of
from regretcheck.property_tests.conformance.games import Case, Catalogue
from regretcheck.property_tests.conformance.jobs import Transcript
from regretcheck.property_tests.conformance.report import CHECKS, Held, Outcome, Tally
from regretcheck.property_tests.conformance.sandbox import OutOfTime, Worker
from regretcheck.property_tests.conformance.subjects import Subject


@dataclass(frozen=True)
class Options:
    precision: str = "float64"
    seed: int = 0
    timeout: float = 15  # seconds for one answer
    time_limit: float = 300  # seconds for all games
    boxes_only: bool = False
    domain: str | None = None  # the kinds that the subject takes, with commas between them
    strict: bool = False  # whether AdaGrad's ε counts as a fault
    fail_fast: bool = False
    game: Game | str | Path | None = None  # play this in place of the suite
    rounds: int | None = None  # and only so many of its rounds
    out: str | Path | None = None  # the folder for a failing game
    progress: Callable[[int, int], None] | None = None

    def __post_init__(self) -> None:
        for name, seconds in ("timeout", self.timeout), ("time limit", self.time_limit):
            if not seconds > 0:
                raise InputError(f"the {name} must be a positive number of seconds, not {seconds}")
        if self.rounds is not None and (self.game is None or self.rounds < 1):
            raise InputError("rounds is a count from 1 up, and needs a game")

    def command(self, subject: list[str], learner: str) -> str:
        """The command line that runs with these options."""
        words = ["regretcheck", "test", *subject, "--as", learner]
        shown = replace(self, out=None, progress=None)
        for option in fields(self):
            if (value := getattr(shown, option.name)) != option.default:
                words += [f"--{option.name.replace('_', '-')}", str(value)][: 2 - (value is True)]
        return shlex.join(words)


class Examination:
    """`only` is a game to play in place of the suite. A `settled` standard keeps its ε."""

    def __init__(
        self,
        subject: Subject,
        standard: Standard,
        options: Options,
        only: Case | None = None,
        settled: bool = False,
    ) -> None:
        self.standard, self.options, self._only, self._settled = standard, options, only, settled
        self.worker = Worker(subject, options.timeout, time.monotonic() + options.time_limit)
        self.catalogue = Catalogue(options.seed, standard.learner.needs_curvature)
        self.tally = Tally()
        self.lost = False  # whether the subject broke down for good
        self._case: Case | None = None

    def __enter__(self) -> Self:
        for kind in KINDS.values():  # compiled before the fork, and off the subject's clock
            example_of(kind).project([1, 1])
        self.worker.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.worker.__exit__()

    def conduct(self, cases: Callable[[Catalogue], list[Case]] = Catalogue.suite) -> Tally:
        """Play the games that `cases` picks, once it is known what the subject can take."""
        try:
            self.get_acquainted()
            self._play_all([self._only] if self._only else cases(self.catalogue))
        except Misbehaved as misbehaviour:
            self.lost = misbehaviour.fatal
            self.tally.add(self._case, {"runs": fault_of(misbehaviour)})
            self.tally.stopped = "not finished, because the subject broke down"
        except OutOfTime:
            self.tally.stopped = f"not finished in the time limit of {self.options.time_limit:g} s"
        return self.tally

    def get_acquainted(self) -> None:
        """Learn which kinds of domain the subject takes, and what ε it has."""
        told = self.options.domain or "box" * self.options.boxes_only
        own = kinds_named(told.split(",")) if told else self.worker.run(jobs.kinds_of_the_class)
        self._case = self._only or replace(self.catalogue, kinds=own or USUAL).first()
        if not own:  # A program can tell only in its first answer.
            probe = self._case if type(self._case.game.domain) in USUAL else self.catalogue.first()
            own = self.worker.run(jobs.kinds_of_an_instance, probe.game.problem) or USUAL
        theirs = kinds_of(self.standard.learner)
        shared = tuple(kind for kind in own if kind in theirs)
        require_kind(
            "the subject",
            own,
            type(self._only.game.domain) if self._only else (shared or theirs)[0],
        )
        self.catalogue = replace(self.catalogue, kinds=shared)
        if self.standard.learner.name == "adagrad" and not self._settled:
            probed = [self.play(case) for case in epsilon.probes(shared)]
            self.standard = epsilon.settle(self.standard, probed, self.options.strict)

    def play(self, case: Case) -> Played:
        self._case = case
        return Played(self.standard, case, self._begin(case)(), self.worker)

    def _begin(self, case: Case) -> Callable[[], Transcript]:
        with_experts = self.standard.learner.master
        return self.worker.begin(jobs.play, case.game.problem, case.losses, with_experts)

    def _play_ahead(self, cases: list[Case]) -> Iterator[Played]:
        """The subject plays the next game while this one is checked, unless the checks need it."""
        begun = None
        for case, following in zip(cases, [*cases[1:], None], strict=True):
            self._case = case
            transcript = (begun or self._begin(case))()
            begun = self._begin(following) if following and not case.varied else None
            yield Played(self.standard, case, transcript, self.worker)

    def outcomes(self, case: Case, names: Collection[str]) -> dict[str, Outcome]:
        """Play one more game, outside the tally."""
        try:
            return examine(self.play(case), names)
        except Misbehaved as misbehaviour:
            if misbehaviour.fatal:
                raise
            return {"runs": fault_of(misbehaviour)}

    def _play_all(self, cases: list[Case]) -> None:
        tally, total, varied = self.tally, sum(case.rounds for case in cases), []
        for played in self._play_ahead(cases):
            case, rounds = played.case, len(played.transcript.plays)
            tally.games, tally.rounds = tally.games + 1, tally.rounds + rounds
            tally.add(case, {"runs": Held(rounds), **examine(played, self._open(CHECKS))})
            varied += [played] * case.varied
            if self.options.progress:
                self.options.progress(tally.rounds, total)
            if self.options.fail_fast and tally.faults:
                tally.stopped = "not finished, because another check failed first"
                return
        for played in varied:  # what the games in between have left behind shows now
            self._case = played.case
            tally.add(played.case, examine(played, self._open(["repeats"])))
        self._case = None
        try:
            self.worker.run(jobs.end_input)
        except Misbehaved:
            raise Misbehaved(0, "went on running after the end of its input", fatal=True) from None

    def _open(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.tally.faults]
